"""Folds, metrics and intervals that every paper shares. Labels are 1 for a driver and 0 for a passenger."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedGroupKFold
from sklearn.utils import _safe_indexing as take_rows

from driverlab.errors import InputError
from driverlab.parallel import run_pieces

Fold = tuple[np.ndarray, np.ndarray]


def stratified_folds(
    labels: ArrayLike, n_splits: int = 10, repeats: int = 1, random_state: int = 0
) -> list[Fold]:
    """Random folds with equal shares of drivers, as (training rows, test rows)."""
    splitter = RepeatedStratifiedKFold(n_splits=n_splits, n_repeats=repeats, random_state=random_state)
    return list(splitter.split(labels, labels))


def grouped_folds(
    labels: ArrayLike, groups: ArrayLike, n_splits: int = 10, random_state: int = 0
) -> list[Fold]:
    """Folds that keep each group, such as a gene or a codon, wholly in training or wholly in the test."""
    codes, names = pd.factorize(np.asarray(groups))
    splitter = StratifiedGroupKFold(min(n_splits, len(names)), shuffle=True, random_state=random_state)
    return [(train, test) for train, test in splitter.split(codes, labels, codes) if len(test)]


def _score_fold(model: BaseEstimator, X: Any, labels: np.ndarray, fold: Fold) -> np.ndarray:
    train, test = fold
    return clone(model).fit(take_rows(X, train), labels[train]).predict_proba(take_rows(X, test))[:, 1]


def _held_out_table(scores: list[np.ndarray], labels: np.ndarray, folds: list[Fold]) -> pd.DataFrame:
    rows = np.concatenate([test for _, test in folds])
    fold = np.repeat(np.arange(len(folds)), [len(test) for _, test in folds])
    return pd.DataFrame({"fold": fold, "row": rows, "label": labels[rows], "score": np.concatenate(scores)})


def held_out_scores(model: BaseEstimator, X: Any, labels: ArrayLike, folds: list[Fold]) -> pd.DataFrame:
    """Fit a copy of `model` in each fold and score its test rows: fold, row (a position), label, score."""
    y = np.asarray(labels)
    return _held_out_table(run_pieces(partial(_score_fold, model, X, y), folds), y, folds)


def gene_only_scores(genes: ArrayLike, labels: ArrayLike, folds: list[Fold]) -> pd.DataFrame:
    """Like `held_out_scores`, for the baseline that knows only each gene's share of drivers in training."""
    gene, y = pd.Series(np.asarray(genes)), np.asarray(labels)
    scores = []
    for train, test in folds:
        rates = pd.Series(y[train], train).groupby(gene[train]).mean()
        scores.append(gene[test].map(rates).fillna(y[train].mean()).to_numpy())
    return _held_out_table(scores, y, folds)


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a driver outscores a passenger, ties counting half. NaN if a class is absent."""
    driver = np.asarray(labels) == 1
    drivers, pairs = driver.sum(), driver.sum() * (~driver).sum()
    return float((rankdata(scores)[driver].sum() - drivers * (drivers + 1) / 2) / pairs) if pairs else np.nan


def fold_aucs(held_out: pd.DataFrame) -> pd.Series:
    """By fold, the AUC of a table from `held_out_scores`."""
    return pd.Series(
        {fold: auc(rows.label, rows.score) for fold, rows in held_out.groupby("fold")}, name="auc"
    )


def gene_aucs(labels: ArrayLike, scores: ArrayLike, genes: ArrayLike, at_least: int = 5) -> pd.DataFrame:
    """By gene, auc and rows, for the genes with `at_least` drivers and as many passengers."""
    table = pd.DataFrame(
        {"label": np.asarray(labels), "score": np.asarray(scores), "gene": np.asarray(genes)}
    )
    found = [
        (gene, auc(rows.label, rows.score), len(rows))
        for gene, rows in table.groupby("gene")
        if at_least <= rows.label.sum() <= len(rows) - at_least
    ]
    return pd.DataFrame(found, columns=["gene", "auc", "rows"]).set_index("gene")


def within_gene_auc(labels: ArrayLike, scores: ArrayLike, genes: ArrayLike, at_least: int = 5) -> float:
    """The mean of `gene_aucs`, weighted by rows. Knowing the gene is worth exactly 0.5 here."""
    table = gene_aucs(labels, scores, genes, at_least)
    return float(np.average(table.auc, weights=table.rows)) if len(table) else np.nan


def _binary(values: ArrayLike, name: str) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    if not ((array == 0) | (array == 1)).all():
        raise InputError(f"The {name} must all be 1 (driver) or 0 (passenger).")
    return array


def _metrics(tp: Any, called: Any, drivers: Any, rows: Any) -> dict[str, np.ndarray]:
    """From counts of true positives, driver calls, drivers and rows, in arrays of any one shape."""
    fp, fn = called - tp, drivers - tp
    tn = rows - called - fn
    with np.errstate(invalid="ignore"):
        sensitivity, specificity, ppv, npv = tp / drivers, tn / (tn + fp), tp / called, tn / (tn + fn)
        mcc = (tp * tn - fp * fn) / np.sqrt(called * drivers * (tn + fp) * (tn + fn))
        return {
            "accuracy": (tp + tn) / rows,
            "sensitivity": sensitivity,
            "specificity": specificity,
            "ppv": ppv,
            "npv": npv,
            "composite": sensitivity + specificity + ppv + npv,
            "mcc": np.nan_to_num(mcc),
            "f1": 2 * tp / (called + drivers),
            "balanced_accuracy": (sensitivity + specificity) / 2,
        }


def call_metrics(labels: ArrayLike, calls: ArrayLike) -> pd.DataFrame | pd.Series:
    """The metrics of hard calls: a Series for one vector of calls, or a row for each column of a table.

    They are accuracy, sensitivity, specificity, ppv, npv, composite (the sum of those four), mcc, f1 and
    balanced_accuracy. A rate of no cases is NaN; an undefined MCC is 0, as in scikit-learn.
    """
    y, table = _binary(labels, "labels"), pd.DataFrame(calls)
    called = _binary(table, "calls")
    found = pd.DataFrame(_metrics(y @ called, called.sum(axis=0), y.sum(), len(y)), table.columns)
    return found.iloc[0].rename(None) if np.ndim(calls) == 1 else found


def threshold_sweep(labels: ArrayLike, scores: ArrayLike, thresholds: ArrayLike) -> pd.DataFrame:
    """By threshold, the `call_metrics` of calling every score above it a driver."""
    y, score, cuts = _binary(labels, "labels"), np.asarray(scores), np.asarray(thresholds)
    tp, called = (len(s) - np.searchsorted(np.sort(s), cuts, "right") * 1.0 for s in (score[y == 1], score))
    return pd.DataFrame(_metrics(tp, called, y.sum(), len(y)), pd.Index(cuts, name="threshold"))


def best_threshold(labels: ArrayLike, scores: ArrayLike, metric: str = "balanced_accuracy") -> float:
    """The cut, midway between two scores, at which `score > cut` is best.

    For a fair threshold, pass held-out scores of the training rows, never those of the test rows.
    """
    levels = np.unique(scores)
    cuts = np.append((levels[:-1] + levels[1:]) / 2, levels[-1])
    return float(threshold_sweep(labels, scores, cuts)[metric].idxmax())


def bootstrap_weights(rows: int, draws: int = 1000, random_state: int = 0) -> np.ndarray:
    """How often each row is taken in each resample with replacement, as draws by rows."""
    taken = np.random.default_rng(random_state).integers(rows, size=(draws, rows))
    taken += rows * np.arange(draws)[:, None]
    return np.bincount(taken.ravel(), minlength=draws * rows).reshape(draws, rows).astype(float)


def call_intervals(
    labels: ArrayLike, calls: pd.DataFrame, draws: int = 1000, random_state: int = 0
) -> pd.DataFrame:
    """By (tool, metric), for each column of `calls`: value, and the 95% bootstrap interval low and high."""
    values = call_metrics(labels, calls).rename_axis(index="tool", columns="metric").stack(future_stack=True)
    y, called = np.asarray(labels, dtype=float)[:, None], calls.to_numpy(float)
    weights = bootstrap_weights(len(y), draws, random_state)
    drawn = _metrics(weights @ (called * y), weights @ called, weights @ y, len(y))
    return _with_interval(values, np.stack(list(drawn.values()), axis=2).reshape(draws, -1), "value")


def _with_interval(values: pd.Series, drawn: np.ndarray, name: str) -> pd.DataFrame:
    low, high = pd.DataFrame(drawn).quantile([0.025, 0.975]).to_numpy()  # skips undefined draws
    return values.to_frame(name).assign(low=low, high=high)


def _weighted_auc(weights: np.ndarray, y: np.ndarray, score: np.ndarray) -> np.ndarray:
    passengers = np.flatnonzero(y == 0)[np.argsort(score[y == 0])]
    below = np.pad(weights[:, passengers].cumsum(axis=1), ((0, 0), (1, 0)))
    rank = partial(np.searchsorted, score[passengers], score[y == 1])
    beaten = (below[:, rank(side="left")] + below[:, rank(side="right")]) / 2
    drivers = weights[:, y == 1]
    with np.errstate(invalid="ignore"):
        return (drivers * beaten).sum(axis=1) / (drivers.sum(axis=1) * below[:, -1])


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
    y, values = _binary(labels, "labels"), scores.to_numpy(float)
    if np.isnan(values).any():
        raise InputError("Some scores are missing. Keep only the rows that every model scored.")
    weights = bootstrap_weights(len(y), draws, random_state)
    strata = [np.full(len(y), True)]
    if genes is not None:
        strata = [np.asarray(genes) == gene for gene in gene_aucs(y, y, genes).index]
    total, counted = np.zeros((2, draws, values.shape[1]))
    for rows in strata:
        taken = weights[:, rows]
        aucs = np.column_stack([_weighted_auc(taken, y[rows], score) for score in values[rows].T])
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


def split_aucs(held_out: dict[tuple[str, str], pd.DataFrame]) -> pd.DataFrame:
    """From {(split scheme, model): table of `held_out_scores`} to the columns split, model, fold, auc."""
    aucs = {key: fold_aucs(table) for key, table in held_out.items()}
    return pd.concat(aucs, names=["split", "model", "fold"]).reset_index()
