"""How well scores rank drivers above passengers: the AUC, by fold and within genes."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import mannwhitneyu


def weighted_auc(weights: np.ndarray, y: np.ndarray, score: np.ndarray) -> np.ndarray:
    """The AUC for each row of `weights`, which counts how often each mutation was drawn."""
    passengers = np.flatnonzero(y == 0)[np.argsort(score[y == 0])]
    below = np.pad(weights[:, passengers].cumsum(axis=1), ((0, 0), (1, 0)))
    rank = partial(np.searchsorted, score[passengers], score[y == 1])
    beaten = (below[:, rank(side="left")] + below[:, rank(side="right")]) / 2
    drivers = weights[:, y == 1]
    with np.errstate(invalid="ignore"):
        return (drivers * beaten).sum(axis=1) / (drivers.sum(axis=1) * below[:, -1])


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a driver outscores a passenger, ties counting half. NaN if a class is absent."""
    is_driver = np.asarray(labels) == 1
    if is_driver.all() or not is_driver.any():
        return np.nan
    each_once = np.ones((1, len(is_driver)))
    return weighted_auc(each_once, is_driver, np.asarray_chkfinite(scores, float)).item()


def fold_aucs(held_out: pd.DataFrame) -> pd.Series:
    """By fold, the AUC of a table from `held_out_scores`."""
    return pd.Series(
        {fold: auc(rows.label, rows.score) for fold, rows in held_out.groupby("fold")}, name="auc"
    )


def split_aucs(held_out: dict[tuple[str, str], pd.DataFrame]) -> pd.DataFrame:
    """From {(split scheme, model): table of `held_out_scores`} to the columns split, model, fold, auc."""
    aucs = {key: fold_aucs(table) for key, table in held_out.items()}
    return pd.concat(aucs, names=["split", "model", "fold"]).reset_index()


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


def class_differences(features: pd.DataFrame, labels: ArrayLike) -> pd.DataFrame:
    """By feature: its mean in each class, Wilcoxon's rank-sum p_value, and the direction of the drivers."""
    drivers, passengers = (features[np.asarray(labels) == label] for label in (1, 0))
    test = mannwhitneyu(drivers, passengers)
    direction = np.where(test.statistic > len(drivers) * len(passengers) / 2, "higher", "lower")
    means = pd.DataFrame({"driver": drivers.mean(), "passenger": passengers.mean()})
    return means.assign(p_value=test.pvalue, direction=direction)
