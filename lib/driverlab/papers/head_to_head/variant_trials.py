"""Putting the variant scorer on trial: on the changes that tumours repeat, and on laboratory scans."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from driverlab.cohort.model import Cohort
from driverlab.evaluation import Fold, auc, bootstrap_weights
from driverlab.parallel import run_pieces

ESTABLISHED = 10  # tumours; a change seen this often in one study is taken for a driver


def held_out_ranking(
    model: BaseEstimator, X: pd.DataFrame, labels: pd.Series, folds: list[Fold]
) -> pd.Series:
    """Each test row's score from a model that was fitted without it, and 0 for rows that no fold tests.

    An AUC within genes needs only the order, so a model need not give probabilities.
    """
    scores = pd.Series(0.0, X.index)
    for (_, test), found in zip(folds, run_pieces(partial(_rank_fold, model, X, labels), folds), strict=True):
        scores.iloc[test] = found
    return scores


def _rank_fold(model: BaseEstimator, X: pd.DataFrame, labels: pd.Series, fold: Fold) -> np.ndarray:
    train, test = fold
    fitted = clone(model).fit(X.iloc[train], labels.iloc[train])
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(X.iloc[test])[:, 1]
    return fitted.decision_function(X.iloc[test])


def established_and_one_off(cohort: Cohort, rows: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """By column of `scores`, which rate the cohort's `rows`: how its surest drivers and passengers fare.

    The drivers are the changes in `ESTABLISHED` tumours or more, each counted once; one with no score is a
    miss. The passengers are the changes seen once, in a hypermutated tumour.
    """
    change = rows.gene + " " + rows.protein_change
    tumours = change.map(change.value_counts())
    drivers = scores[(tumours >= ESTABLISHED) & ~change.duplicated()]
    passengers = scores[(tumours == 1) & rows["sample"].map(cohort.sample_table.hypermutated)].dropna()
    return pd.DataFrame(
        {
            "established": len(drivers),
            "established above 0.5": (drivers > 0.5).mean(),
            "one-offs": len(passengers),
            "one-offs above 0.5": (passengers > 0.5).mean(),
            "median one-off": passengers.median(),
        }
    )


def against_peers(
    scans: pd.DataFrame, ours: str, peers: Sequence[str], draws: int = 1000, random_state: int = 0
) -> pd.DataFrame:
    """For each gene and each peer that it has, both scores' agreement with loss, on the variants both score.

    ours and theirs are Spearman's correlations, and lead their difference, with the 95% interval low to high.
    our_auc and their_auc are for the variants with a label.
    """
    found = {}
    for gene, scan in scans.groupby("gene", sort=False):
        for peer in peers:
            rows = scan.dropna(subset=[ours, peer])
            if rows.empty:
                continue
            labelled = rows.dropna(subset="label")
            found[gene, peer] = {
                "variants": len(rows),
                **_spearman_lead(rows, ours, peer, draws, random_state),
                "our_auc": auc(labelled.label, labelled[ours]) if len(labelled) else np.nan,
                "their_auc": auc(labelled.label, labelled[peer]) if len(labelled) else np.nan,
            }
    return pd.DataFrame.from_dict(found, orient="index").rename_axis(["gene", "peer"])


def _spearman_lead(rows: pd.DataFrame, ours: str, peer: str, draws: int, seed: int) -> dict[str, float]:
    """Whole residues are resampled, since the changes of one are far from independent. Ranks stay fixed."""
    residue, residues = pd.factorize(rows.residue)
    weights = np.vstack([np.ones(len(residues)), bootstrap_weights(len(residues), draws, seed)])
    sizes = weights @ np.bincount(residue)

    def mean(values: np.ndarray) -> np.ndarray:
        return weights @ np.bincount(residue, values) / sizes

    def correlation(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        covariance = mean(x * y) - mean(x) * mean(y)
        return covariance / np.sqrt((mean(x * x) - mean(x) ** 2) * (mean(y * y) - mean(y) ** 2))

    loss, first, second = (rows[name].rank(pct=True).to_numpy() for name in ("loss", ours, peer))
    of_ours, of_peer = correlation(first, loss), correlation(second, loss)
    lead = of_ours - of_peer
    low, high = np.quantile(lead[1:], [0.025, 0.975])
    return {"ours": of_ours[0], "theirs": of_peer[0], "lead": lead[0], "low": low, "high": high}


def outcomes(comparisons: pd.DataFrame) -> pd.Series:
    """For rows with low and high: `ahead` or `behind` where the interval leaves out 0, and else `level`."""
    words = np.select([comparisons.low > 0, comparisons.high < 0], ["ahead", "behind"], "level")
    return pd.Series(words, comparisons.index)
