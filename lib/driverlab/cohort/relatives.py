"""Samples that nobody declared related, but that share too many mutations to come from different tumours."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from driverlab.cohort.exons import site_numbers

FEWEST_SHARED = 3  # unrelated tumours often share two hot spots
LEAST_SHARE = 0.25  # of a sample's mutations
RARE = 10  # carriers; a mutation with more may be a hot spot or an artefact
EXCLUSIVE = (
    0.8  # the share of a mutation's carriers that must lie in one family for it to be the family's own
)
# Few tumours are cut into more than 50 regions, while a whole cohort can share an artefact.
LARGE_FAMILY, LEAST_SHARE_IF_LARGE = 50, 0.5


def variant_numbers(calls: pd.DataFrame) -> np.ndarray:
    """One number, counted from 0, for each distinct mutation."""
    allele, alleles = pd.factorize(calls.alt)
    return pd.factorize(site_numbers(calls.chrom, calls.pos) * len(alleles) + allele)[0]


def lineages(calls: pd.DataFrame, samples: pd.Index) -> pd.Series:
    """By sample, the first of the samples that it is related to, or itself."""
    variant = variant_numbers(calls)
    codes, names = pd.factorize(calls["sample"])
    sample = samples.get_indexer(names)[codes]
    burden = np.bincount(sample, minlength=len(samples))
    carriers = np.bincount(variant)[variant]

    def holding(is_wanted: np.ndarray) -> sparse.csr_array:
        columns, distinct = pd.factorize(variant[is_wanted])
        entries = np.ones(len(columns)), (sample[is_wanted], columns)
        return sparse.csr_array(entries, (len(samples), len(distinct)))

    rare = holding((carriers > 1) & (carriers <= RARE))
    families = [np.stack([group[:-1], group[1:]]) for group in _families(holding(carriers > RARE), burden)]
    # An artefact that turns up here and there also links samples. It is no evidence once outsiders have it.
    suspected = _connected([_related_pairs(rare, burden), *families], len(samples))
    exclusive = rare[:, _is_exclusive(rare, suspected)]
    lineage = _connected([_related_pairs(exclusive, burden), *families], len(samples))
    return samples.to_series().groupby(lineage).transform("first")


def _connected(links: list[np.ndarray], samples: int) -> np.ndarray:
    """By sample, a number for the group that pairs of samples link it to."""
    first, second = np.concatenate(links, axis=1)
    return connected_components(sparse.coo_array((np.ones(len(first)), (first, second)), (samples, samples)))[
        1
    ]


def _is_exclusive(holds: sparse.csr_array, group: np.ndarray) -> np.ndarray:
    """By mutation, whether nearly all its carriers lie in one group."""
    belongs = sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))))
    return (belongs @ holds).max(axis=0).toarray().ravel() >= EXCLUSIVE * holds.sum(axis=0)


def _related_pairs(holds: sparse.csr_array, burden: np.ndarray) -> np.ndarray:
    """The pairs of samples that share enough rare mutations. `holds` is sample by mutation."""
    shared = (holds @ holds.T).tocoo()
    smaller = np.minimum(burden[shared.row], burden[shared.col])
    is_related = shared.data >= np.maximum(FEWEST_SHARED, LEAST_SHARE * smaller)
    return np.stack([shared.row, shared.col])[:, is_related]


def _families(holds: sparse.csr_array, burden: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of more than `RARE` samples with a trunk: mutations that they share, and that others lack.

    Hot spots and artefacts are not confined to a group, or are a small part of its members' mutations.
    """
    held, carriers, by_mutation = holds.sum(axis=1), holds.sum(axis=0), holds.tocsc()
    is_untried = held >= np.maximum(FEWEST_SHARED, LEAST_SHARE * burden)
    for seed in np.argsort(-held, kind="stable"):
        if not is_untried[seed]:
            continue
        in_common = by_mutation[:, holds[[seed]].indices].sum(axis=1)
        group = np.flatnonzero(in_common >= max(FEWEST_SHARED, LEAST_SHARE * held[seed]))
        is_untried[group] = False
        in_group = holds[group].sum(axis=0)
        trunk = np.where(in_group >= EXCLUSIVE * carriers, in_group - 1, 0)
        shared = holds[group] @ trunk / max(len(group) - 1, 1)  # with the average other member
        least = LEAST_SHARE if len(group) <= LARGE_FAMILY else LEAST_SHARE_IF_LARGE
        if np.median(shared) >= FEWEST_SHARED and np.median(shared / burden[group]) >= least:
            yield group
