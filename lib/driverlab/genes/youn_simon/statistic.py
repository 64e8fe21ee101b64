"""The test of Youn and Simon (2011), and the binomial test of Ding et al. (2008) that it improves on."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binom

from driverlab.datasets.sites import SITE_SUBSTITUTIONS
from driverlab.errors import InputError
from driverlab.genes.amino_acids import CHANGE_SEVERITY, N_SEVERITIES, severity_shares
from driverlab.genes.catalogue import EFFECTS, MISSENSE, SILENT, Catalogue, kind_counts, ranked
from driverlab.genes.youn_simon.background import Background, fit_background, silent_calls
from driverlab.genes.youn_simon.tails import tail_probabilities
from driverlab.genes.youn_simon.tumour_rates import TumourRates

# Only the order matters. Missense scores run from the number given, through the BLOSUM80 severities.
SCORES = {
    "impact": {"missense": 0, "inframe": 13, "splice": 14, "nonsense": 15, "frameshift": 15},
    "oncogene": {"missense": 2, "inframe": 1, "splice": 0, "nonsense": 0, "frameshift": 0},
    "none": dict.fromkeys(EFFECTS[MISSENSE:], 0),
}
GENES_AT_ONCE = 2000


class Terms(NamedTuple):
    """The terms of the statistic by gene, tumour class and score, as `genes.tails` takes them."""

    weights: np.ndarray
    chances: np.ndarray
    sizes: np.ndarray
    observed: np.ndarray


def statistic_terms(
    exposure: np.ndarray, tumours: TumourRates, sizes: np.ndarray, calls: pd.DataFrame
) -> Terms:
    """A tumour whose highest score is T weighs log(s / ((1 - s)(1 - F(T)))); the paper's Z is minus the sum.

    `exposure` is the expected count per unit of q, by gene and score, and `sizes` counts tumours by gene
    and class. `calls` has gene, tumour and score. Where s < 0.5 the weight could fall below 0 and make a
    mutation count against the gene, so it stops at 0.
    """
    at_least = tumours.chance_of_any(exposure[:, ::-1].cumsum(axis=1)[:, ::-1]).transpose(0, 2, 1)
    at_least = np.minimum.accumulate(at_least.copy(), axis=2)  # interpolation can wobble close to 1
    weights = np.log((1 - at_least[:, :, :1]) / np.maximum(at_least, 1e-12)).clip(0, None)
    chances = -np.diff(at_least, append=0)
    highest = calls.sort_values("score").drop_duplicates(["gene", "tumour"], keep="last")
    observed = np.zeros(weights.shape, int)
    np.add.at(observed, (highest.gene, tumours.classes[highest.tumour], highest.score), 1)
    return Terms(weights, chances, np.ascontiguousarray(sizes), observed)


def scored_terms(
    catalogue: Catalogue, background: Background, scores: str, genes: slice = slice(0, None)
) -> Terms:
    """`statistic_terms` for a run of a catalogue's genes, under one of `SCORES`."""
    graded = scores != "none" and catalogue.has_protein_changes
    base = np.array([0, *(SCORES[scores][effect] for effect in EFFECTS[MISSENSE:])])
    # By kind and effect, the share of sites at each score.
    shares = np.tile(
        np.eye(max(*base, base[MISSENSE] + graded * (N_SEVERITIES - 1)) + 1)[base], (len(background.p), 1, 1)
    )
    shares[:, SILENT] = 0
    if graded:
        shares[: len(SITE_SUBSTITUTIONS), MISSENSE, base[MISSENSE] :][:, :N_SEVERITIES] = severity_shares(
            catalogue.changes
        )
    exposure = np.tensordot(catalogue.sites[genes], shares * background.p.to_numpy()[:, None, None])

    calls = catalogue.calls
    gene, effect = calls.gene.to_numpy() - genes.start, calls.effect.to_numpy()
    rows = (effect != SILENT) & (gene >= 0) & (gene < len(exposure))
    score = (
        base[effect[rows]]
        + graded * (effect[rows] == MISSENSE) * CHANGE_SEVERITY[calls.change.to_numpy()[rows]]
    )
    classes = background.tumours.classes
    by_panel = np.zeros((catalogue.covered.shape[1], classes.max() + 1), int)
    np.add.at(by_panel, (catalogue.panel, classes), 1)
    calls = pd.DataFrame({"gene": gene[rows], "tumour": calls.tumour.to_numpy()[rows], "score": score})
    return statistic_terms(exposure, background.tumours, catalogue.covered[genes] @ by_panel, calls)


def summarise(terms: Terms, genes: pd.Index) -> pd.DataFrame:
    """By gene: p_value, the paper's statistic Z, and the mutated tumours observed and expected."""
    columns = {
        "p_value": tail_probabilities(*terms),
        "statistic": -(terms.weights * terms.observed).sum(axis=(1, 2)),
        "tumours": terms.observed.sum(axis=(1, 2)),
        "expected": (terms.chances.sum(axis=2) * terms.sizes).sum(axis=1),
    }
    return pd.DataFrame(columns, genes)


def youn_simon_test(
    catalogue: Catalogue,
    scores: str = "impact",
    separate_rates: bool = False,
    silent_genes: Iterable[str] | None = None,
) -> pd.DataFrame:
    """Test every gene. `scores` is one of `SCORES`; the other options are those of `fit_background`."""
    if scores not in SCORES:
        raise InputError(f"scores must be one of {', '.join(SCORES)}, not {scores!r}.")
    background = fit_background(catalogue, silent_genes, separate_rates)
    runs = [slice(start, start + GENES_AT_ONCE) for start in range(0, len(catalogue.genes), GENES_AT_ONCE)]
    parts = [
        summarise(scored_terms(catalogue, background, scores, run), catalogue.genes.index[run])
        for run in runs
    ]
    result = ranked(pd.concat(parts))
    result.attrs["notes"] = [
        "The Youn-Simon test gives every gene the same background rate, so it also calls passenger genes "
        "that mutate faster than most."
    ]
    if background.limit > 1:
        result.attrs["notes"].append(
            f"Few genes have at most one non-silent mutation, so those with up to {background.limit} join "
            "the silent calls as background."
        )
    if not catalogue.has_protein_changes:
        result.attrs["notes"].append(
            "Most missense calls name no amino acids, so they all get the same score."
        )
    return result


def binomial_test(counts: np.ndarray, bases: np.ndarray, rate: float, genes: pd.Index) -> pd.DataFrame:
    """Ding's test: each of a gene's sequenced `bases`, in all tumours, mutates at the same `rate`."""
    columns = {
        "p_value": binom.sf(counts - 1, np.rint(bases), rate),
        "mutations": counts,
        "expected": bases * rate,
    }
    return ranked(pd.DataFrame(columns, genes))


def ding_test(catalogue: Catalogue, silent_genes: Iterable[str] | None = None) -> pd.DataFrame:
    """`binomial_test` at the silent rate times R, the ratio of non-silent to silent mutations expected."""
    genes, calls = catalogue.genes, catalogue.calls
    searched, silent = silent_calls(catalogue, silent_genes)
    bases = genes.length.to_numpy() * catalogue.sequenced_share * len(catalogue.panel)
    silent_rate = len(silent) / bases[searched].sum()
    sites = catalogue.sites.sum(axis=0)
    expected = kind_counts(calls) / np.maximum(sites.sum(axis=1), 1) @ sites
    rate = silent_rate * (expected.sum() / expected[SILENT] - 1)
    return binomial_test(catalogue.per_gene(calls[calls.effect != SILENT]), bases, rate, genes.index)
