"""Cross-validation: the ways to split, and the held-out scores of a model or of the gene alone."""

from collections.abc import Mapping
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedGroupKFold
from sklearn.utils import _safe_indexing as take_rows

from driverlab.parallel import run_pieces

Fold = tuple[np.ndarray, np.ndarray]
Key = TypeVar("Key")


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


def _score_fold(X: Any, labels: np.ndarray, piece: tuple[BaseEstimator, Fold]) -> np.ndarray:
    model, (train, test) = piece
    return clone(model).fit(take_rows(X, train), labels[train]).predict_proba(take_rows(X, test))[:, 1]


def _held_out_table(scores: list[np.ndarray], labels: np.ndarray, folds: list[Fold]) -> pd.DataFrame:
    rows = np.concatenate([test for _, test in folds])
    fold = np.repeat(np.arange(len(folds)), [len(test) for _, test in folds])
    return pd.DataFrame({"fold": fold, "row": rows, "label": labels[rows], "score": np.concatenate(scores)})


def held_out_scores(model: BaseEstimator, X: Any, labels: ArrayLike, folds: list[Fold]) -> pd.DataFrame:
    """Fit a copy of `model` in each fold and score its test rows: fold, row (a position), label, score."""
    return held_out_tables({0: (model, folds)}, X, labels)[0]


def held_out_tables(
    designs: Mapping[Key, tuple[BaseEstimator, list[Fold]]], X: Any, labels: ArrayLike
) -> dict[Key, pd.DataFrame]:
    """`held_out_scores` for several models and their folds, in one batch that leaves no core idle."""
    y, pieces = np.asarray(labels), [(model, fold) for model, folds in designs.values() for fold in folds]
    scores = iter(run_pieces(partial(_score_fold, X, y), pieces))
    return {
        key: _held_out_table([next(scores) for _ in folds], y, folds) for key, (_, folds) in designs.items()
    }


def gene_only_scores(genes: ArrayLike, labels: ArrayLike, folds: list[Fold]) -> pd.DataFrame:
    """Like `held_out_scores`, for the baseline that knows only each gene's share of drivers in training."""
    gene, y = pd.Series(np.asarray(genes)), np.asarray(labels)
    scores = []
    for train, test in folds:
        rates = pd.Series(y[train], train).groupby(gene[train]).mean()
        scores.append(gene[test].map(rates).fillna(y[train].mean()).to_numpy())
    return _held_out_table(scores, y, folds)
