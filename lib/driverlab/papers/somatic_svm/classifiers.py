"""The paper's comparisons of classifiers: scaled or not, on a split and in folds, and against other tools."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import roc_curve
from sklearn.model_selection import StratifiedShuffleSplit

from driverlab.datasets.annotated import RIVALS
from driverlab.errors import InputError
from driverlab.evaluation import Fold, auc, grouped_folds, held_out_tables, split_aucs, stratified_folds
from driverlab.models.svm import lasso_model, svm_model

SPLIT, FOLDS, BY_GENE = "2/3 split", "random folds", "genes held out"
MODELS = {
    "SVM": (svm_model, True),
    "Lasso": (lasso_model, True),
    "SVM, unscaled": (svm_model, False),
    "Lasso, unscaled": (lasso_model, False),
}
HeldOut = dict[tuple[str, str], pd.DataFrame]


def paper_splits(labels: ArrayLike, n_folds: int = 10, random_state: int = 0) -> dict[str, list[Fold]]:
    """Two thirds against one third and, unless `n_folds` is 0, stratified folds."""
    splitter = StratifiedShuffleSplit(1, test_size=1 / 3, random_state=random_state)
    splits = {SPLIT: list(splitter.split(labels, labels))}
    return splits | ({FOLDS: stratified_folds(labels, n_folds, random_state=random_state)} if n_folds else {})


def compare_models(
    features: pd.DataFrame,
    labels: ArrayLike,
    splits: Mapping[str, list[Fold]],
    models: Iterable[str] = MODELS,
    random_state: int = 0,
) -> HeldOut:
    """By (split, model), the table of `held_out_scores`."""
    pipelines = {name: MODELS[name][0](MODELS[name][1], random_state) for name in models}
    designs = {(split, name): (pipelines[name], splits[split]) for split in splits for name in pipelines}
    return held_out_tables(designs, features, labels)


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
    held_out = compare_models(features, table.label, splits, random_state=random_state)
    for split in splits:
        rows = held_out[split, "SVM"]
        held_out |= {(split, name): rows.assign(score=table[name].to_numpy()[rows.row]) for name in rivals}
    return held_out


def balanced(table: pd.DataFrame, random_state: int = 0) -> pd.DataFrame:
    """Every row of the rarer label, and as many of the other."""
    size = table.label.value_counts().min()
    return table.groupby("label").sample(size, random_state=random_state).reset_index(drop=True)


def mean_aucs(held_out: HeldOut) -> pd.DataFrame:
    """The mean AUC over folds, with a row for each split and a column for each model."""
    return split_aucs(held_out).pivot_table("auc", "split", "model", sort=False)


def of_split(held_out: HeldOut, split: str) -> dict[str, pd.DataFrame]:
    return {model: scores for (name, model), scores in held_out.items() if name == split}


def operating_point(scores: pd.DataFrame, sensitivity: float = 0.8) -> pd.Series:
    """The highest threshold at which `score >= threshold` finds that share of held-out positives."""
    false_positive, true_positive, thresholds = roc_curve(scores.label, scores.score, drop_intermediate=False)
    first = np.argmax(true_positive >= sensitivity)
    return pd.Series(
        {
            "threshold": thresholds[first],
            "sensitivity": true_positive[first],
            "false_positive_rate": false_positive[first],
        }
    )


def subset_aucs(held_out: Mapping[str, pd.DataFrame], subsets: Mapping[str, pd.Series]) -> pd.DataFrame:
    """For each subset of the labelled rows, its counts and the AUC of each table's pooled scores."""
    found = {}
    for subset, member in subsets.items():
        tables = {name: scores[member.to_numpy()[scores.row]] for name, scores in held_out.items()}
        labels = next(iter(tables.values())).label
        aucs = {name: auc(rows.label, rows.score) for name, rows in tables.items()}
        found[subset] = {"positives": labels.sum(), "negatives": (1 - labels).sum(), **aucs}
    return pd.DataFrame.from_dict(found, orient="index")
