"""How often a codon gets a missense mutation by chance, estimated with no genome at hand.

A change of amino acid gives away its context: R>Q can only be the C>T at the CpG of a CGA or CGG. So each
change gets its own rate, from how often a cohort has it and how many codons could make it.
"""

import numpy as np
import pandas as pd

from driverlab.cohort.exons import coding_lengths
from driverlab.cohort.model import Cohort
from driverlab.datasets.cache import remembered
from driverlab.datasets.sites import coding_sequences
from driverlab.features.amino_acids import amino_acid_codes
from driverlab.genetic_code import AMINO_ACIDS, CODONS, possible_snvs

PSEUDOCOUNT = 0.5  # keeps a change that a small cohort lacks from being impossible
ODDS_OF_TWO_STEPS = 0.01  # that a change took two bases of a codon, as some in melanomas and lung cancers do

_SNVS = possible_snvs("".join(CODONS))
_AMINO_ACID = amino_acid_codes(_SNVS.ref_aa[::9])
# Codons by amino acids: whether one substitution makes that missense change.
_CAN_MAKE = np.zeros((len(CODONS), 20), bool)
_MISSENSE = _SNVS[_SNVS.consequence == "missense"]
_CAN_MAKE[_MISSENSE.residue - 1, amino_acid_codes(_MISSENSE.alt_aa)] = True


def is_missense(mutations: pd.DataFrame) -> pd.Series:
    """Whether each row swaps one numbered amino acid for another."""
    named = mutations.ref_aa.isin(AMINO_ACIDS) & mutations.alt_aa.isin(AMINO_ACIDS)
    return (mutations.consequence == "missense") & named & mutations.residue.notna()


def codons_sequenced(cohort: Cohort) -> pd.Series:
    """By gene that the cohort covers, its number of codons."""
    codons = coding_lengths() // 3
    if cohort.genes is None:
        return codons
    return codons.reindex(cohort.genes, fill_value=int(codons.median()))


@remembered
def _usage() -> np.ndarray:
    """Amino acids by codons: each codon's share of the reference coding sequences."""
    codons = [cds[start : start + 3] for cds in coding_sequences().cds for start in range(0, len(cds), 3)]
    share = pd.Series(codons).value_counts(normalize=True).reindex(CODONS, fill_value=0).to_numpy()
    return (np.arange(20)[:, None] == _AMINO_ACID) * share


def change_rates(cohort: Cohort) -> pd.DataFrame:
    """From ref_aa (rows) to alt_aa: the chance per tumour of that change, at a codon that can make it.

    A change counts once however many tumours have it, so that hotspots do not raise their own background.
    """
    rows = cohort.mutations[["gene", "consequence", "residue", "ref_aa", "alt_aa"]]
    rows = rows[is_missense(rows)].drop_duplicates()
    seen = np.full((20, 20), PSEUDOCOUNT)
    np.add.at(seen, (amino_acid_codes(rows.ref_aa), amino_acid_codes(rows.alt_aa)), 1)
    codons = codons_sequenced(cohort)
    codons_in_all_tumours = codons @ cohort.tumours_sequenced(codons.index)
    chances = codons_in_all_tumours * _usage() @ _CAN_MAKE
    rates = np.divide(seen, chances, out=np.zeros((20, 20)), where=chances > 0)
    return pd.DataFrame(rates, pd.Index(AMINO_ACIDS, name="ref_aa"), pd.Index(AMINO_ACIDS, name="alt_aa"))


def codon_mutability(ref: np.ndarray, seen: np.ndarray, rates: pd.DataFrame) -> np.ndarray:
    """The chance per tumour of any missense change at sites with amino acid `ref`.

    `seen`, sites by amino acids, marks the changes known there. The result averages the codons of `ref`
    by their usage, all but ruling out one that cannot make a known change in a single step.
    """
    of_codon = (rates.to_numpy()[_AMINO_ACID] * _CAN_MAKE).sum(axis=1)
    out_of_reach = seen.astype(float) @ ~_CAN_MAKE.T
    weight = _usage()[ref] * ODDS_OF_TWO_STEPS**out_of_reach
    return weight @ of_codon / weight.sum(axis=1)
