"""The combined test: burden, truncating excess and clustering, against a background for each gene."""

import numpy as np
import pandas as pd

from driverlab.genes.catalogue import INFRAME, MISSENSE, SILENT, TRUNCATING_EFFECTS, ranked
from driverlab.genes.combined import effects, tuning
from driverlab.genes.combined.burden import burden_tests
from driverlab.genes.combined.clustering import clustering_test, codon_shape
from driverlab.genes.combined.compound import Factor
from driverlab.genes.combined.exposure import fit_exposure
from driverlab.genes.combined.gene_rates import fit_gene_rates, prior_factor
from driverlab.genes.combined.screening import Screened, in_ordinary_tumours, with_repeats_capped


def with_clustering(p_count: pd.Series, p_clustering: pd.Series) -> pd.Series:
    """The p-value of t = p_count * min(1, p_clustering / c), for two independent p-values.

    For uniform ones P(T <= t) = t (1 - c log t). At c = 1 this is Fisher's method, which a gene without
    a hot spot would pay for dearly.
    """
    product = np.maximum(p_count * np.minimum(1, p_clustering / tuning.CLUSTER_LEVEL), 1e-300)
    return product * (1 - tuning.CLUSTER_LEVEL * np.log(product))


def combine(signals: pd.DataFrame) -> pd.Series:
    """Burden and truncating excess share their mutations, so Bonferroni's bound joins them."""
    together = with_clustering(signals.p_burden, signals.p_clustering) / (1 - tuning.TRUNCATING_SHARE)
    return np.minimum(np.minimum(together, signals.p_truncating / tuning.TRUNCATING_SHARE), 1)


def count_signals(screened: Screened, covariates: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray, Factor]:
    """p_burden and p_truncating by gene; and their background, as counts by effect times a factor."""
    catalogue = screened.trusted
    calls = with_repeats_capped(catalogue) if screened.is_guarded else catalogue.calls
    exposure = fit_exposure(catalogue, calls, screened.sought)
    expected = exposure.expected_in_all(catalogue.sites)
    features = covariates.iloc[:, :0] if "covariates" in screened.without else covariates
    neutral = np.where(screened.has_silent, SILENT, MISSENSE)
    genes = catalogue.genes.assign(panel=(catalogue.covered * catalogue.panel_sizes).argmax(axis=1))
    rates = fit_gene_rates(catalogue.per_gene_and_effect(calls), expected, neutral, features, genes)

    # A gene's missense count cannot be the background of a test that includes it.
    wide = prior_factor(min(rates.shape, tuning.SHAPE_WITHOUT_SILENT), len(genes))
    factor = rates.factor.where(screened.has_silent, wide)
    tests = {"p_burden": (tuning.ANY_DRIVER, factor), "p_truncating": (tuning.SUPPRESSOR, rates.factor)}
    return burden_tests(catalogue, calls, exposure, rates, tests), expected * rates.scale, factor


def clustering_signal(screened: Screened) -> pd.DataFrame:
    """p_clustering and most_at_one_codon by gene."""
    catalogue = screened.trusted
    shape = codon_shape(catalogue, in_ordinary_tumours(screened.seen), screened.is_guarded)
    return clustering_test(catalogue, in_ordinary_tumours(catalogue), shape, screened.hotspots)


def combined_test(screened: Screened, covariates: pd.DataFrame) -> pd.DataFrame:
    """Test every gene, and describe it. `covariates` is from `gene_covariates`."""
    table, expected, factor = count_signals(screened, covariates)
    table = table.join(clustering_signal(screened))
    due = expected * factor.mean[:, None]
    table = table.assign(p_value=combine(table), **_counts(screened), expected=due[:, MISSENSE:].sum(axis=1))
    result = ranked(table.assign(**effects.dnds(screened.trusted, due, factor.overall_shape)))
    at_hotspots = effects.share_at_hotspots(screened.trusted, screened.hotspots)
    result.insert(3, "role", effects.roles(result, result.gene.map(at_hotspots)))
    return result


def _counts(screened: Screened) -> dict[str, np.ndarray]:
    catalogue, calls = screened.seen, screened.seen.calls
    counts, is_silent = catalogue.per_gene_and_effect(calls), calls.effect == SILENT
    return {
        "tumours": catalogue.per_gene(calls[~is_silent].drop_duplicates(["gene", "tumour"])),
        "silent": counts[:, SILENT],
        "missense": counts[:, MISSENSE],
        "inframe": counts[:, INFRAME],
        "truncating": counts[:, TRUNCATING_EFFECTS].sum(axis=1),
        "doubted": catalogue.per_gene(calls[~is_silent & (screened.doubts != "")]),
    }
