"""Bootstrap intervals. A resample is a vector of row weights, so that all draws are computed at once."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from driverlab.errors import InputError
from driverlab.evaluation.calls import as_binary, call_metrics, metrics_of_counts
from driverlab.evaluation.ranking import auc, gene_aucs, weighted_auc, within_gene_auc


def bootstrap_weights(rows: int, draws: int = 1000, random_state: int = 0) -> np.ndarray:
    """How often each row is taken in each resample with replacement, as draws by rows."""
    taken = np.random.default_rng(random_state).integers(rows, size=(draws, rows))
    taken += rows * np.arange(draws)[:, None]
    return np.bincount(taken.ravel(), minlength=draws * rows).reshape(draws, rows).astype(float)


def _with_interval(values: pd.Series, drawn: np.ndarray, name: str) -> pd.DataFrame:
    low, high = pd.DataFrame(drawn).quantile([0.025, 0.975]).to_numpy()  # skips undefined draws
    return values.to_frame(name).assign(low=low, high=high)


def call_intervals(
    labels: ArrayLike, calls: pd.DataFrame, draws: int = 1000, random_state: int = 0
) -> pd.DataFrame:
    """By (tool, metric), for each column of `calls`: value, and the 95% bootstrap interval low and high."""
    values = call_metrics(labels, calls).rename_axis(index="tool", columns="metric").stack(future_stack=True)
    y, called = np.asarray(labels, dtype=float)[:, None], calls.to_numpy(float)
    weights = bootstrap_weights(len(y), draws, random_state)
    drawn = metrics_of_counts(weights @ (called * y), weights @ called, weights @ y, len(y))
    return _with_interval(values, np.stack(list(drawn.values()), axis=2).reshape(draws, -1), "value")


def auc_draws(
    labels: ArrayLike,
    scores: pd.DataFrame,
    genes: ArrayLike | None = None,
    draws: int = 1000,
    random_state: int = 0,
) -> pd.DataFrame:
    """The AUC of each column of `scores` in each bootstrap draw; with `genes`, the `within_gene_auc`.

    All columns share the draws, so the difference of two columns gives a paired interval.
    """
    y, values = as_binary(labels, "labels"), scores.to_numpy(float)
    if np.isnan(values).any():
        raise InputError("Some scores are missing. Keep only the rows that every model scored.")
    weights = bootstrap_weights(len(y), draws, random_state)
    strata = [np.full(len(y), True)]
    if genes is not None:
        strata = [np.asarray(genes) == gene for gene in gene_aucs(y, y, genes).index]
    total, counted = np.zeros((2, draws, values.shape[1]))
    for rows in strata:
        taken = weights[:, rows]
        aucs = np.column_stack([weighted_auc(taken, y[rows], score) for score in values[rows].T])
        total += rows.sum() * np.nan_to_num(aucs)
        counted += rows.sum() * ~np.isnan(aucs)  # a draw may miss one of a gene's classes
    return pd.DataFrame(total, columns=scores.columns) / counted


def auc_intervals(
    labels: ArrayLike,
    scores: pd.DataFrame,
    genes: ArrayLike | None = None,
    draws: int = 1000,
    random_state: int = 0,
) -> pd.DataFrame:
    """By column of `scores`: auc (within genes, if given), and the 95% bootstrap interval low and high."""
    drawn = auc_draws(labels, scores, genes, draws, random_state)
    measure = partial(auc, labels) if genes is None else partial(within_gene_auc, labels, genes=genes)
    return _with_interval(scores.apply(measure), drawn.to_numpy(), "auc")
