"""What a change of amino acid says about a mutation: its BLOSUM80 score, and whether it was at a CpG."""

from itertools import compress, product

import numpy as np
import pandas as pd
from Bio.Align import substitution_matrices

from driverlab.datasets.cache import remembered, stored
from driverlab.datasets.sites import (
    FIRST_OF_C,
    SITE_SUBSTITUTIONS,
    TO_CPG,
    coding_sequences,
    substitution_numbers,
)
from driverlab.genetic_code import RESIDUES, possible_snvs

_RESIDUES = pd.Index([*RESIDUES, "unknown"])
_CHANGES = list(product(_RESIDUES, repeat=2))
N_CHANGES = len(_CHANGES)
IS_MISSENSE = np.array([old != new and {old, new}.isdisjoint(["*", "unknown"]) for old, new in _CHANGES])
_MATRIX = substitution_matrices.load("BLOSUM80")
# By change: 0 for the mildest missense change (BLOSUM80 of 4) or an unknown one, up to 12 (BLOSUM80 of -8).
N_SEVERITIES = 13
CHANGE_SEVERITY = np.zeros(N_CHANGES, int)
CHANGE_SEVERITY[IS_MISSENSE] = [4 - _MATRIX[change] for change in compress(_CHANGES, IS_MISSENSE)]


def change_numbers(mutations: pd.DataFrame) -> np.ndarray:
    """One number below `N_CHANGES` for each pair of ref_aa and alt_aa, either of which may be missing."""
    old, new = (_RESIDUES.get_indexer(mutations[name]) % len(_RESIDUES) for name in ("ref_aa", "alt_aa"))
    return old * len(_RESIDUES) + new


@remembered
@stored
def possible_changes() -> np.ndarray:
    """By substitution and change of amino acid, the number of sites in the reference coding sequences."""
    snvs = possible_snvs("".join(cds for cds in coding_sequences().cds if len(cds) % 3 == 0))
    counts = np.zeros((len(SITE_SUBSTITUTIONS), N_CHANGES))
    np.add.at(counts, (substitution_numbers(snvs.ref, snvs.alt, snvs.cpg), change_numbers(snvs)), 1)
    return counts


def severity_shares(changes: np.ndarray) -> np.ndarray:
    """From `possible_changes`: by substitution, the share of its missense sites at each severity."""
    counts = (changes * IS_MISSENSE) @ np.eye(N_SEVERITIES)[CHANGE_SEVERITY]
    return counts / counts.sum(axis=1, keepdims=True)


def cpg_probabilities(substitution: np.ndarray, change: np.ndarray) -> np.ndarray:
    """The chance that each mutation of a C:G pair was at a CpG, judged by its change of amino acid.

    R>Q needs a CpG, and E>K seldom has one. So the changes that a substitution makes in a cohort are a
    mixture of those possible at CpGs and elsewhere, and expectation-maximisation finds the share of each.
    """
    probability = np.zeros(len(change))
    for number in range(FIRST_OF_C, FIRST_OF_C + TO_CPG):
        rows = substitution == number
        sites = possible_changes()[[number, number + TO_CPG]]
        elsewhere, at_cpg = sites / sites.sum(axis=1, keepdims=True)
        possible = sites.any(axis=0)
        seen = np.bincount(change[rows], minlength=N_CHANGES) * possible
        share = of_sites = sites[1].sum() / sites.sum()
        for _ in range(200):
            mixture = share * at_cpg + (1 - share) * elsewhere
            posterior = np.divide(share * at_cpg, mixture, out=np.full(N_CHANGES, share), where=possible)
            share = (seen @ posterior + of_sites) / (seen.sum() + 1)  # one imaginary mutation keeps it off 0
        probability[rows] = posterior[change[rows]]
    return probability
