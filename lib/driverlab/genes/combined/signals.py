"""The combined test: burden, truncating excess and clustering, against a background for each gene."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from driverlab.errors import InputError
from driverlab.genes.catalogue import (
    EFFECTS,
    INFRAME,
    MISSENSE,
    SILENT,
    TRUNCATING_EFFECTS,
    Catalogue,
    has_silent_calls,
    ranked,
)
from driverlab.genes.combined import screening
from driverlab.genes.combined.burden import ANY_DRIVER, SUPPRESSOR, burden_tests, fit_exposure
from driverlab.genes.combined.clustering import artefact_chances, clustering_test
from driverlab.genes.combined.gene_rates import fit_gene_rates, prior_factor

OPTIONAL_PARTS = ("covariates", "hypermutation filter", "artefact guards")
FEWEST_MISSENSE = 10
SHAPE_WITHOUT_SILENT = 2  # lets one passenger gene in 3,000 mutate ten times faster than predicted
CLUSTER_LEVEL = 0.3  # a clustering p-value above this is no evidence, and costs nothing more
TRUNCATING_SHARE = 0.2  # of the error rate, kept for genes whose only signal is truncating mutations


def with_clustering(p_count: pd.Series, p_clustering: pd.Series) -> pd.Series:
    """The p-value of t = p_count * min(1, p_clustering / c), for two independent p-values.

    For uniform ones P(T <= t) = t (1 - c log t). At c = 1 this is Fisher's method, which a gene without
    a hot spot would pay for dearly.
    """
    product = (p_count * np.minimum(1, p_clustering / CLUSTER_LEVEL)).clip(lower=1e-300)
    return product * (1 - CLUSTER_LEVEL * np.log(product))


def combine(p_burden: pd.Series, p_truncating: pd.Series, p_clustering: pd.Series) -> pd.Series:
    """Burden and truncating excess share their mutations, so Bonferroni's bound joins them."""
    together = with_clustering(p_burden, p_clustering) / (1 - TRUNCATING_SHARE)
    return np.minimum(together, p_truncating / TRUNCATING_SHARE).clip(upper=1)


def combined_test(
    catalogue: Catalogue, covariates: pd.DataFrame, without: Collection[str] = ()
) -> pd.DataFrame:
    """Test every gene. `covariates` is from `gene_covariates`; `without` drops some of `OPTIONAL_PARTS`."""
    if unknown := set(without) - set(OPTIONAL_PARTS):
        raise InputError(
            f"The combined test has no part {min(unknown)!r}; it has {', '.join(OPTIONAL_PARTS)}."
        )
    used, notes = replace(catalogue, calls=screening.one_call_per_event(catalogue.calls)), []
    if "hypermutation filter" not in without:
        used = screening.without_hypermutated(used)
    if left_out := len(catalogue.panel) - len(used.panel):
        notes.append(
            f"The gene test leaves out {left_out:,} hypermutated of the {len(catalogue.panel):,} tumours."
        )
    neutral = SILENT if has_silent_calls(used.calls) else MISSENSE
    if neutral == MISSENSE:
        notes.append(_lack_of_silent_calls(used.calls))

    calls = used.calls if "artefact guards" in without else screening.with_repeats_capped(used)
    calls = calls[calls.effect >= neutral]
    if neutral == MISSENSE:
        used = replace(used, sites=used.sites * (np.arange(len(EFFECTS)) != SILENT))
    exposure = fit_exposure(used, calls)
    expected = exposure.expected(used.sites).sum(axis=2)
    features = covariates.iloc[:, :0] if "covariates" in without else covariates
    rates = fit_gene_rates(_counts(used, calls), expected, neutral, features, used.genes)
    factor = rates.factor
    if neutral == MISSENSE:  # a gene's missense count cannot be the background of a test that includes it
        factor = prior_factor(min(rates.shape, SHAPE_WITHOUT_SILENT), len(used.genes))
    tests = {"p_burden": (ANY_DRIVER, factor), "p_truncating": (SUPPRESSOR, rates.factor)}
    ordinary = screening.in_ordinary_tumours(used)
    table = burden_tests(used, calls, exposure, rates, tests).join(clustering_test(used, ordinary))
    if "artefact guards" not in without:
        doubt = artefact_chances(used, ordinary, table.most_at_one_codon)
        table["p_clustering"] = (table.p_clustering + doubt).clip(upper=1)
    table["p_value"] = combine(table.p_burden, table.p_truncating, table.p_clustering)

    counts, non_silent = _counts(used, used.calls), used.calls[used.calls.effect != SILENT]
    table = table.assign(
        tumours=used.per_gene(non_silent.drop_duplicates(["gene", "tumour"])),
        silent=counts[:, SILENT],
        missense=counts[:, MISSENSE],
        inframe=counts[:, INFRAME],
        truncating=counts[:, TRUNCATING_EFFECTS].sum(axis=1),
        expected=(expected * rates.scale)[:, MISSENSE:].sum(axis=1) * factor.mean,
    )
    result = ranked(table)
    result.insert(3, "role", _roles(result))
    result.attrs["notes"] = notes
    return result


def _counts(catalogue: Catalogue, calls: pd.DataFrame) -> np.ndarray:
    cells = np.bincount(
        calls.gene * len(EFFECTS) + calls.effect, minlength=len(catalogue.genes) * len(EFFECTS)
    )
    return cells.reshape(-1, len(EFFECTS))


def _lack_of_silent_calls(calls: pd.DataFrame) -> str:
    silent, missense = (calls.effect == SILENT).sum(), (calls.effect == MISSENSE).sum()
    if missense < FEWEST_MISSENSE:
        raise InputError(
            f"A gene test needs substitutions for its background, and there are only {silent} silent and "
            f"{missense} missense calls."
        )
    return (
        f"There are too few silent calls for a background ({silent:,} of {len(calls):,} coding calls). The "
        "p-values rest on clustering, and on truncating mutations relative to the gene's own missense ones. "
        "Burden counts only where it is far beyond the spread among genes, so a moderate excess of "
        "scattered missense mutations is missed."
    )


def _roles(table: pd.DataFrame) -> np.ndarray:
    """For genes with q < 0.1, what the pattern looks like: broken genes against hot spots."""
    broken = (table.p_truncating < 0.05) & (table.truncating >= 0.2 * (table.missense + table.inframe))
    patterns = [table.q_value >= 0.1, broken, table.p_clustering < 0.05]
    return np.select(patterns, ["", "tumour suppressor", "oncogene"], "unclear")
