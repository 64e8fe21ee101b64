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
