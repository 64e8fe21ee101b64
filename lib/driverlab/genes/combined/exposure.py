"""How fast each tumour mutates, and with what spectrum."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from driverlab.datasets.sites import SITE_SUBSTITUTIONS
from driverlab.genes.catalogue import MUTATION_KINDS, Catalogue, is_indel, kind_counts
from driverlab.genes.combined import tuning

_KINDS_BY_CLASSING = slice(len(SITE_SUBSTITUTIONS)), slice(len(SITE_SUBSTITUTIONS), None)


@dataclass(frozen=True)
class Exposure:
    """Tumours in classes of similar burden: one classing for substitutions (0) and one for indels (1).

    `classes` is by classing and tumour. `sizes` counts tumours and `amounts` sums their rates, both by
    classing, gene and class. `spectra` turns an amount into a rate per site, by class and kind.
    """

    classes: np.ndarray
    sizes: np.ndarray
    amounts: np.ndarray
    spectra: np.ndarray

    def expected(self, sites: np.ndarray, genes: np.ndarray) -> np.ndarray:
        """For those genes' sites by gene, kind and anything: mutations due by gene, anything and class."""
        substitutions, indels = (
            np.tensordot(sites[:, kinds], self.spectra[:, kinds], (1, 1)) * amounts[genes, None]
            for kinds, amounts in zip(_KINDS_BY_CLASSING, self.amounts, strict=True)
        )
        return substitutions + indels

    def expected_in_all(self, sites: np.ndarray) -> np.ndarray:
        """For all genes' sites by gene, kind and effect: mutations due in all tumours, by gene and effect."""
        parts = zip(_KINDS_BY_CLASSING, self.amounts, strict=True)
        per_site = np.hstack([amounts @ self.spectra[:, kinds] for kinds, amounts in parts])
        return np.einsum("gk,gke->ge", per_site, sites)


def fit_exposure(catalogue: Catalogue, calls: pd.DataFrame, silent_sought: np.ndarray) -> Exposure:
    """Each tumour's rates of substitutions and of indels, and a spectrum for each doubling of burden."""
    burdens = _burdens(catalogue, calls, silent_sought)
    doublings = np.floor(np.log2([burdens[0] + tuning.QUIET_BURDEN, burdens[1]]))
    classes = np.array([np.unique(row, return_inverse=True)[1] for row in doublings])
    n_classes = classes.max() + 1

    sizes, amounts = np.zeros((2, len(classes), catalogue.covered.shape[1], n_classes))
    cells = np.arange(len(classes))[:, None], catalogue.panel, classes
    np.add.at(sizes, cells, 1)
    np.add.at(amounts, cells, burdens)

    counts = np.zeros((n_classes, len(MUTATION_KINDS)))
    for number, rows in calls[["kind", "cpg"]].groupby(classes[is_indel(calls).astype(int), calls.tumour]):
        counts[number] = kind_counts(rows)
    shares = np.hstack([_shrunk_shares(counts[:, kinds]) for kinds in _KINDS_BY_CLASSING])
    spectra = shares / catalogue.sites_per_tumour
    return Exposure(classes, catalogue.covered @ sizes, catalogue.covered @ amounts, spectra)


def _burdens(catalogue: Catalogue, calls: pd.DataFrame, silent_sought: np.ndarray) -> np.ndarray:
    """By tumour, the substitutions and the indels that it would have with the average tumour's coverage."""
    indel, panel = is_indel(calls), catalogue.panel
    substitutions, indels = catalogue.per_tumour(calls[~indel]), catalogue.per_tumour(calls[indel])
    # Each panel has its own caller. Half a mutation keeps a rate off 0.
    usual_ratio = ((np.bincount(panel, indels) + 0.5) / np.bincount(panel, substitutions).clip(min=1))[panel]
    own_ratio = (indels + tuning.INDEL_PRIOR) / (substitutions * usual_ratio + tuning.INDEL_PRIOR)
    substitutions = substitutions + 0.5
    indels = own_ratio * usual_ratio * substitutions

    bases = catalogue.bases_sequenced
    searched = bases * (1 - tuning.SILENT_SHARE * (1 - silent_sought))
    return np.array([substitutions * searched.mean() / searched, indels * bases.mean() / bases])


def _shrunk_shares(counts: np.ndarray) -> np.ndarray:
    pooled = counts.sum(axis=0) + 0.5
    counts = counts + tuning.SPECTRUM_PRIOR * pooled / pooled.sum()
    return counts / counts.sum(axis=1, keepdims=True)
