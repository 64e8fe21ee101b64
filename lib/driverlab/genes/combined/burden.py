"""Is a gene mutated more than its background explains, with each mutation weighed by impact and tumour?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from driverlab.datasets.sites import SITE_SUBSTITUTIONS
from driverlab.genes.amino_acids import CHANGE_SEVERITY, N_SEVERITIES, severity_shares
from driverlab.genes.catalogue import (
    FRAMESHIFT,
    INFRAME,
    MISSENSE,
    MUTATION_KINDS,
    NONSENSE,
    SPLICE,
    Catalogue,
    kind_counts,
)
from driverlab.genes.combined.compound import Factor, compound_tails
from driverlab.genes.combined.gene_rates import GeneRates, prior_factor

IMPACTS = [
    "mild missense",
    "moderate missense",
    "harsh missense",
    "nonsense or splice",
    "inframe",
    "frameshift",
]
# What a driver gene's extra mutations are taken to be, by impact. A wrong guess costs power, never validity.
ANY_DRIVER = np.array([0.15, 0.2, 0.2, 0.23, 0.04, 0.18])
SUPPRESSOR = np.array([0, 0, 0, 0.55, 0, 0.45])
_MISSENSE_IMPACT = np.digitize(np.arange(N_SEVERITIES), [5, 8])
_IS_INDEL = np.arange(len(IMPACTS)) >= IMPACTS.index("inframe")
STEPS_PER_NAT, HEAVIEST = 3, 30  # weights are rounded to whole steps, which makes the p-value exact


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

    def expected(self, sites: np.ndarray, genes: np.ndarray | slice = slice(None)) -> np.ndarray:
        """For those genes' sites by gene, kind and anything: mutations due by gene, anything and class."""
        parts = slice(len(SITE_SUBSTITUTIONS)), slice(len(SITE_SUBSTITUTIONS), None)
        by_part = [
            np.tensordot(sites[:, part], self.spectra[:, part], (1, 1)) * amounts[genes, None]
            for part, amounts in zip(parts, self.amounts, strict=True)
        ]
        return by_part[0] + by_part[1]


def fit_exposure(catalogue: Catalogue, calls: pd.DataFrame) -> Exposure:
    """Each tumour's rates of substitutions and of indels, and a spectrum for each doubling of burden."""
    indel, tumours = (calls.effect >= INFRAME).to_numpy(), len(catalogue.panel)
    substitutions, indels = (
        np.bincount(calls.tumour[rows], minlength=tumours) + 0.0 for rows in (~indel, indel)
    )
    ratio = (indels.sum() + 0.5) / substitutions.sum()
    # A tumour's few indels are a poor guide to its indel rate, so lean on its substitutions.
    indels = (indels + 3) / (substitutions * ratio + 3) * (substitutions + 0.5) * ratio
    relative_size = catalogue.bases_sequenced / catalogue.bases_sequenced.mean()
    burdens = np.array([substitutions + 0.5, indels]) / relative_size
    classes = np.array(
        [np.unique(np.floor(np.log2(x)), return_inverse=True)[1] for x in (burdens[0] + 8, burdens[1])]
    )

    sizes, amounts = np.zeros((2, 2, catalogue.covered.shape[1], classes.max() + 1))
    cells = np.arange(2)[:, None], catalogue.panel, classes
    np.add.at(sizes, cells, 1)
    np.add.at(amounts, cells, burdens)
    counts = np.zeros((classes.max() + 1, len(MUTATION_KINDS)))
    for number, rows in calls[["kind", "cpg"]].groupby(classes[indel.astype(int), calls.tumour]):
        counts[number] = kind_counts(rows)
    spectra = np.hstack([_shrunk_shares(part) for part in np.hsplit(counts, [len(SITE_SUBSTITUTIONS)])])
    spectra /= catalogue.sites_per_tumour
    return Exposure(classes, catalogue.covered @ sizes, catalogue.covered @ amounts, spectra)


def _shrunk_shares(counts: np.ndarray) -> np.ndarray:
    pooled = counts.sum(axis=0) + 0.5
    counts = counts + 30 * pooled / pooled.sum()
    return counts / counts.sum(axis=1, keepdims=True)


def burden_tests(
    catalogue: Catalogue,
    calls: pd.DataFrame,
    exposure: Exposure,
    rates: GeneRates,
    tests: dict[str, tuple[np.ndarray, Factor]],
) -> pd.DataFrame:
    """By gene, a p-value for each test: a mix of `IMPACTS` that a driver might add, and the gene's factor.

    A driver mutation is about as likely in one tumour as in the next, and a passenger is not. So a
    mutation weighs log(1 + driver rate / background rate), for its impact and its tumour's class. This is
    the likelihood ratio for an excess that could just be detected. A tumour counts once for a gene.
    """
    calls = calls[calls.effect >= MISSENSE]
    genes, row = np.unique(calls.gene, return_inverse=True)
    sites = catalogue.sites[genes] * rates.scale[genes, None]
    grades = np.zeros((len(MUTATION_KINDS), 3))
    grades[: len(SITE_SUBSTITUTIONS)] = severity_shares(catalogue.changes) @ np.eye(3)[_MISSENSE_IMPACT]
    impact = _MISSENSE_IMPACT[CHANGE_SEVERITY[calls.change]]
    if not catalogue.has_protein_changes:
        grades[:], impact[:] = [1, 0, 0], 0
    impact = np.where(calls.effect == MISSENSE, impact, np.maximum(calls.effect, SPLICE))
    by_impact = [
        sites[:, :, [MISSENSE]] * grades,
        sites[:, :, [NONSENSE]] + sites[:, :, [SPLICE]],
        sites[:, :, [INFRAME, FRAMESHIFT]],
    ]
    due = exposure.expected(np.concatenate(by_impact, axis=2), genes)

    total = due.sum(axis=(1, 2), keepdims=True)
    excess = 4 + 3 * np.sqrt(total) + total / 2
    sizes = exposure.sizes[:, genes][_IS_INDEL.astype(int)].transpose(1, 0, 2)
    relative = excess * sizes / np.maximum(sizes.sum(axis=2, keepdims=True), 1) / np.maximum(due, 1e-12)
    tumour_class = exposure.classes[_IS_INDEL[impact].astype(int), calls.tumour]
    pair, pairs = pd.factorize(row * len(catalogue.panel) + calls.tumour.to_numpy())
    # Half of a gene's indels follow its own rate, and half a factor of their own, for repeats and artefacts.
    apart = due * _IS_INDEL[:, None] / 2
    indel_factor = prior_factor(rates.indel_shape / 2, len(genes))

    table = pd.DataFrame(1.0, catalogue.genes.index, list(tests))
    for name, (mix, factor) in tests.items():
        if not catalogue.has_protein_changes:
            mix = np.array([mix[:3].sum(), 0, 0, *mix[3:]])
        weights = np.rint(STEPS_PER_NAT * np.log1p(relative * mix[:, None])).astype(int).clip(0, HEAVIEST)
        heaviest = np.zeros(len(pairs))
        np.maximum.at(heaviest, pair, weights[row, impact, tumour_class].astype(float))
        observed = np.bincount(pairs // len(catalogue.panel), heaviest, len(genes)).astype(int)
        shared, own = _by_weight(due - apart, weights), _by_weight(apart, weights)
        table.loc[table.index[genes], name] = compound_tails(
            observed, shared, factor.rows(genes), own, indel_factor
        )
    return table


def _by_weight(due: np.ndarray, weights: np.ndarray) -> np.ndarray:
    cell = np.arange(len(due))[:, None, None] * (HEAVIEST + 1) + weights
    return np.bincount(cell.ravel(), due.ravel(), len(due) * (HEAVIEST + 1)).reshape(-1, HEAVIEST + 1)
