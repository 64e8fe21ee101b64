"""Putting the gene tests on trial: against a list of drivers, on cohorts with none, and on halves."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import bootstrap, false_discovery_control

from driverlab.genes.catalogue import SILENT, Catalogue
from driverlab.genes.combined.signals import OPTIONAL_PARTS, combine, combined_test, with_clustering
from driverlab.genes.simulation import null_cohort, uneven_gene_rates
from driverlab.genes.youn_simon.statistic import ding_test, youn_simon_test
from driverlab.parallel import run_pieces

FDR = 0.05
OURS = "combined"


def p_values_of_designs(
    catalogues: dict[str, Catalogue], covariates: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """For each cohort, p-values by gene: the paper's tests, the combined one, and its ablations."""
    tables = run_pieces(partial(_designs, covariates), catalogues.values())
    return dict(zip(catalogues, tables, strict=True))


def _designs(covariates: pd.DataFrame, catalogue: Catalogue) -> pd.DataFrame:
    no_silent = replace(catalogue, calls=catalogue.calls[catalogue.calls.effect != SILENT])
    results = {
        "Youn-Simon": youn_simon_test(catalogue),
        "Ding": ding_test(catalogue),
        OURS: combined_test(catalogue, covariates),
        "no silent calls": combined_test(no_silent, covariates),
    } | {f"no {part}": combined_test(catalogue, covariates, [part]) for part in OPTIONAL_PARTS}
    full = results[OURS].set_index("gene")
    signals = {
        "no clustering": combine(full.p_burden, full.p_truncating, pd.Series(1.0, full.index)),
        "no truncating test": with_clustering(full.p_burden, full.p_clustering),
        "burden alone": full.p_burden,
        "truncating alone": full.p_truncating,
        "clustering alone": full.p_clustering,
    }
    return pd.DataFrame({name: table.set_index("gene").p_value for name, table in results.items()} | signals)


def called(p_values: pd.Series) -> set[str]:
    return set(p_values.index[false_discovery_control(p_values) < FDR])


def precision_and_recall(p_values: pd.DataFrame, truth: set[str]) -> pd.DataFrame:
    """method, recall and precision for each column of p-values. Calling nothing has a precision of 0."""
    calls = {method: called(column) for method, column in p_values.items()}
    rows = [
        (m, len(genes & truth) / len(truth), len(genes & truth) / max(len(genes), 1))
        for m, genes in calls.items()
    ]
    return pd.DataFrame(rows, columns=["method", "recall", "precision"])


def mean_with_interval(by_cohort: pd.DataFrame, random_state: int = 0) -> pd.DataFrame:
    """For each column: its mean, and the low and high ends of a 95% interval from resampling cohorts."""
    draws = bootstrap((by_cohort.to_numpy(),), np.mean, method="percentile", random_state=random_state)
    return by_cohort.mean().to_frame("mean").assign(**draws.confidence_interval._asdict())


def leave_cohorts_out(f1: pd.DataFrame) -> pd.DataFrame:
    """By cohort (row): the design (column) that is best on the other cohorts, and its f1 on this one."""
    best = (f1.sum() - f1).idxmax(axis=1)
    return pd.DataFrame({"design": best, "f1": [f1.loc[pair] for pair in best.items()]})


def null_p_values(
    catalogue: Catalogue, covariates: pd.DataFrame, spreads: list[float], random_state: int = 0
) -> list[pd.Series]:
    """The combined test on one driverless cohort for each spread of `uneven_gene_rates`."""
    return run_pieces(partial(_null, catalogue, covariates), enumerate(spreads, random_state * len(spreads)))


def _null(catalogue: Catalogue, covariates: pd.DataFrame, run: tuple[int, float]) -> pd.Series:
    seed, spread = run
    cohort = null_cohort(catalogue, uneven_gene_rates(covariates, spread, seed), seed)
    return combined_test(cohort, covariates).set_index("gene").p_value


def split_halves(
    catalogues: dict[str, Catalogue], covariates: pd.DataFrame, random_state: int = 0
) -> pd.DataFrame:
    """By cohort: the calls of two random halves, and how many the other half calls, or gives p < 0.05."""
    rows = run_pieces(partial(_halves, covariates, random_state), catalogues.values())
    return pd.DataFrame(rows, pd.Index(catalogues, name="cohort"), ["calls", "called again", "supported"])


def _halves(covariates: pd.DataFrame, seed: int, catalogue: Catalogue) -> tuple[int, int, int]:
    first = np.random.default_rng(seed).permutation(len(catalogue.panel)) % 2 == 0
    a, b = (
        combined_test(catalogue.with_tumours(half), covariates).set_index("gene").p_value
        for half in (first, ~first)
    )
    supported = (b[list(called(a))] < 0.05).sum() + (a[list(called(b))] < 0.05).sum()
    return len(called(a)) + len(called(b)), 2 * len(called(a) & called(b)), supported
