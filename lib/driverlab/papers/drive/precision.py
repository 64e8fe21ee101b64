"""Precision and recall as DRIVE reports them, from a table of `held_out_scores`."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from driverlab.evaluation import Fold, bootstrap_weights, fold_aucs, gene_only_scores, threshold_sweep


def rates_by_threshold(held_out: pd.DataFrame, thresholds: ArrayLike) -> pd.DataFrame:
    """By threshold: recall, precision if the classes were equal in size, and precision at their real mix."""
    sweep = threshold_sweep(held_out.label, held_out.score, thresholds)
    equal = sweep.sensitivity / (sweep.sensitivity + 1 - sweep.specificity)
    return pd.DataFrame({"precision": equal, "recall": sweep.sensitivity, "precision_real_mix": sweep.ppv})


def performance(held_out: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """By model: the mean auc of its folds, and `rates_by_threshold` at 0.5."""
    rows = {
        model: {"auc": np.mean(fold_aucs(table)), **rates_by_threshold(table, [0.5]).iloc[0]}
        for model, table in held_out.items()
    }
    return pd.DataFrame(rows).T.rename_axis("model")


def gene_baseline(rows: pd.DataFrame, folds: list[Fold]) -> pd.DataFrame:
    """`gene_only_scores` as if the classes were equal, so that 0.5 means what it does for DRIVE's models."""
    held_out = gene_only_scores(rows.gene, rows.label, folds)
    drivers = held_out.score / rows.label.mean()
    passengers = (1 - held_out.score) / (1 - rows.label.mean())
    return held_out.assign(score=drivers / (drivers + passengers))


def precision_at_recall(
    rows: pd.DataFrame, scores: pd.DataFrame, recall: float, draws: int = 1000, random_state: int = 0
) -> tuple[pd.Series, pd.DataFrame]:
    """For each column of `scores`, the precision among equal classes when it finds `recall` of the drivers.

    Also returns the same in bootstrap draws of whole genes, since a gene's rows rise and fall together.
    """
    genes = rows.gene.nunique()
    weights = np.vstack([np.ones(genes), bootstrap_weights(genes, draws, random_state)])
    table = scores.apply(lambda score: pd.Series(_precisions(rows, score, weights, recall)))
    return table.iloc[0], table.iloc[1:]


def _precisions(rows: pd.DataFrame, score: pd.Series, weights: np.ndarray, recall: float) -> list[float]:
    """Read off the ROC curve of each row of `weights`, which says how often each gene is taken."""
    gene, names = pd.factorize(rows.gene)
    levels, level = np.unique(-score, return_inverse=True)
    counts = np.zeros((2, len(names), 1 + len(levels)))
    np.add.at(counts, (rows.label, gene, 1 + level), 1)
    called = weights @ counts.cumsum(axis=2)
    with np.errstate(invalid="ignore"):  # a draw may have no gene with a driver
        false_rates, recalls = called / called[:, :, -1:]
    return [recall / (recall + np.interp(recall, *curve)) for curve in zip(recalls, false_rates, strict=True)]
