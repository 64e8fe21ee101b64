"""Youn and Simon's background model: in tumour j, a site of type m mutates at the rate q_j * p_m."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from driverlab.errors import InputError
from driverlab.genes.catalogue import (
    EFFECTS,
    MUTATION_KINDS,
    SILENT,
    Catalogue,
    has_silent_calls,
    kind_counts,
)
from driverlab.genes.youn_simon.tumour_rates import TumourRates, fit_tumour_rates

# The paper's Table 1: the type of each of `MUTATION_KINDS`. The two transversions of a base pair share one.
TYPES = np.array([1, 2, 2, 3, 4, 4, 5, 6, 6, 7, 8])
QUIET_SHARE = 0.25  # of the sequence: enough to measure indels, and too little to take in drivers


@dataclass(frozen=True)
class Background:
    """The selection bias `r` of the genes with at most `limit` non-silent mutations, p by kind, and q."""

    r: float
    limit: int
    p: pd.Series
    tumours: TumourRates


def non_silent_sites(catalogue: Catalogue) -> np.ndarray:
    """By gene and kind, the possible mutations that change the protein."""
    return catalogue.sites @ (np.arange(len(EFFECTS)) != SILENT)


def silent_calls(catalogue: Catalogue, silent_genes: Iterable[str] | None) -> tuple[np.ndarray, np.ndarray]:
    """By gene, whether silent mutations were sought in it (None means all). By call, whether it is one."""
    searched = np.ones(len(catalogue.genes), bool)
    if silent_genes is not None:
        searched = catalogue.genes.index.isin(list(silent_genes))
    calls = catalogue.calls
    in_searched = searched[calls.gene.to_numpy()]
    silent = in_searched & (calls.effect.to_numpy() == SILENT)
    if not has_silent_calls(calls[in_searched]):
        raise InputError(
            f"This test takes its background from silent mutations, and only {silent.sum():,} of "
            f"{in_searched.sum():,} coding calls are silent. If they were sought in some genes only, name "
            "those in silent_genes. Otherwise use method='combined'."
        )
    return searched, silent


def quiet_limit(counts: np.ndarray, length: np.ndarray) -> int:
    """The most non-silent mutations that a gene may have and still count as background.

    The paper's limit is 1. In a large cohort that leaves too few genes, so the limit rises until they
    hold a quarter of the sequence, and at least one mutation. r corrects for the choice at any limit.
    """
    sequence = np.bincount(counts, length).cumsum()
    return int(max(counts[counts > 0].min(), np.searchsorted(sequence, QUIET_SHARE * sequence[-1])))


def fit_background(
    catalogue: Catalogue, silent_genes: Iterable[str] | None = None, separate_rates: bool = False
) -> Background:
    """Moment estimates of r and p, then the posterior of each q.

    For type m, n and N are the non-silent count and sites of the quiet genes, and k and K the silent
    count and sites of `silent_genes` (by default, all). Then r = sum(n) / sum(N k / K) over the
    substitutions, u = (n + k) / (K + r N) and p = u / u_1. Indels have k = K = 0.
    """
    calls = catalogue.calls
    gene, tumour = calls.gene.to_numpy(), calls.tumour.to_numpy()
    searched, silent = silent_calls(catalogue, silent_genes)
    non_silent = calls.effect.to_numpy() != SILENT
    counts = np.bincount(gene[non_silent], minlength=len(catalogue.genes))
    limit = quiet_limit(counts, catalogue.genes.length.to_numpy())
    quiet = counts <= limit
    in_quiet = non_silent & quiet[gene]
    silent_sites = catalogue.sites[:, :, SILENT] * searched[:, None]
    other_sites = non_silent_sites(catalogue) * quiet[:, None]

    types = np.arange(len(MUTATION_KINDS)) if separate_rates else TYPES - 1
    share = catalogue.sequenced_share
    n, N = np.bincount(types, kind_counts(calls[in_quiet])), np.bincount(types, share @ other_sites)
    k, K = np.bincount(types, kind_counts(calls[silent])), np.bincount(types, share @ silent_sites)
    # Half a mutation stands in for none: a rate of 0 would make one mutation infinitely surprising.
    r = max(n[K > 0].sum(), 0.5) / (N * k / np.where(K > 0, K, np.inf)).sum()
    u = np.maximum(n + k, 0.5) / np.maximum(K + r * N, 1)
    p = (u / u[0])[types]

    exposure = (silent_sites + r * other_sites) @ p @ catalogue.covered
    passengers = np.bincount(tumour[silent | in_quiet], minlength=len(catalogue.panel))
    # Rates differ between panels only through what each covers, and 1 keeps an empty one finite.
    tumours = fit_tumour_rates(passengers, np.maximum(exposure, 1)[catalogue.panel])
    return Background(float(r), limit, pd.Series(p, MUTATION_KINDS, name="p"), tumours)
