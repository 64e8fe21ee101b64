"""The paper's comparisons of classifiers: scaled or not, on a split and in folds, and against other tools."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler

from driverlab.datasets.annotated import RIVALS
from driverlab.errors import InputError
from driverlab.evaluation import Fold, grouped_folds, split_aucs, stratified_folds
from driverlab.models.mice import ChainedImputer
from driverlab.models.svm import BlockSVC, LassoClassifier
from driverlab.parallel import run_pieces

SPLIT, FOLDS, BY_GENE = "2/3 split", "random folds", "genes held out"
MODELS = {  # each classifier, and whether its features are scaled
    "SVM": (BlockSVC, True),
    "Lasso": (LassoClassifier, True),
    "SVM, unscaled": (BlockSVC, False),
    "Lasso, unscaled": (LassoClassifier, False),
}
HeldOut = dict[tuple[str, str], pd.DataFrame]


def paper_splits(labels: ArrayLike, n_folds: int = 10, random_state: int = 0) -> dict[str, list[Fold]]:
    """Two thirds against one third and, unless `n_folds` is 0, stratified folds."""
    splitter = StratifiedShuffleSplit(1, test_size=1 / 3, random_state=random_state)
    splits = {SPLIT: list(splitter.split(labels, labels))}
    if n_folds:
        splits[FOLDS] = stratified_folds(labels, n_folds, random_state=random_state)
    return splits


def _score_fold(
    X: np.ndarray, y: np.ndarray, models: Sequence[str], random_state: int, fold: Fold
) -> pd.DataFrame:
    """By test row, each model's score. The models share one imputer and one scaler."""
    train, test = fold
    imputer = ChainedImputer().fit(X[train])
    filled = imputer.transform(X)
    standardised = StandardScaler().fit(filled[train]).transform(filled)
    scores = {}
    for name in models:
        classifier, scaled = MODELS[name]
        values = standardised if scaled else filled
        fitted = classifier(random_state=random_state).fit(values[train], y[train])
        scores[name] = fitted.decision_function(values[test])
    return pd.DataFrame(scores, test)


def compare_models(
    features: pd.DataFrame,
    labels: ArrayLike,
    splits: Mapping[str, list[Fold]],
    random_state: int = 0,
    models: Sequence[str] = tuple(MODELS),
) -> HeldOut:
    """By (split, model), a table of fold, row (a position), label and score, which is not a probability."""
    y = np.asarray(labels)
    score_fold = partial(_score_fold, features.to_numpy(float), y, models, random_state)
    scored = iter(run_pieces(score_fold, [fold for folds in splits.values() for fold in folds]))
    held_out = {}
    for split, folds in splits.items():
        scores = pd.concat({number: next(scored) for number in range(len(folds))}, names=["fold", "row"])
        rows = scores.index.to_frame(index=False)
        rows["label"] = y[rows.row]
        for model in models:
            held_out[split, model] = rows.assign(score=scores[model].to_numpy())
    return held_out


def compare_on_table(table: pd.DataFrame, n_folds: int = 0, random_state: int = 0) -> HeldOut:
    """`compare_models` for a table of features and label. With a gene column, genes are also held out.

    Columns of `RIVALS` are scored and not trained on. Only the test rows that all of them score count.
    """
    rivals = [name for name in RIVALS if name in table]
    splits = paper_splits(table.label, n_folds, random_state)
    if "gene" in table and table.gene.nunique() > 1:
        splits[BY_GENE] = grouped_folds(table.label, table.gene, n_folds or 3, random_state)
    scored = table[rivals].notna().all(axis=1).to_numpy()
    splits = {
        name: [(train, test[scored[test]]) for train, test in folds if scored[test].any()]
        for name, folds in splits.items()
    }
    features = table.drop(columns=["label", "gene", *rivals], errors="ignore")
    if features.empty or not all(splits.values()):
        raise InputError(
            f"The table needs features of its own, and test rows with scores of {' and '.join(rivals)}."
        )
    held_out = compare_models(features, table.label, splits, random_state)
    for split in splits:
        for name in rivals:
            held_out[split, name] = with_scores(held_out[split, "SVM"], table[name])
    return held_out


def with_scores(held_out: pd.DataFrame, scores: pd.Series) -> pd.DataFrame:
    """The same test rows, under a score that needs no training."""
    return held_out.assign(score=scores.to_numpy(float)[held_out.row])


def balanced(table: pd.DataFrame, random_state: int = 0) -> pd.DataFrame:
    """Every row of the rarer label, and as many of the other."""
    size = table.label.value_counts().min()
    return table.groupby("label").sample(size, random_state=random_state).reset_index(drop=True)


def mean_aucs(held_out: Mapping[str, HeldOut], name: str) -> pd.DataFrame:
    """The mean AUC over folds: a row for each key, called `name`, and split, and a column for each model."""
    means = {
        key: split_aucs(scores).pivot_table("auc", "split", "model", sort=False)
        for key, scores in held_out.items()
    }
    return pd.concat(means, names=[name]).rename_axis(columns=None)


def of_split(held_out: HeldOut, split: str) -> dict[str, pd.DataFrame]:
    return {model: scores for (name, model), scores in held_out.items() if name == split}
