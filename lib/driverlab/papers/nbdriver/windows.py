"""The cross-validation behind Figure 5 of Banerjee et al. (2021): windows, encodings and classifiers."""

from collections.abc import Iterable
from functools import partial
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy import stats

from driverlab.evaluation.calls import best_threshold, threshold_sweep
from driverlab.evaluation.folds import Fold
from driverlab.evaluation.ranking import auc
from driverlab.features.context import Encoding
from driverlab.models.nbdriver.neighbourhood import Effort, selected_context, tuned_classifiers
from driverlab.parallel import run_pieces

METRICS = ["sensitivity", "specificity", "balanced_accuracy", "mcc"]
MODEL = ["window", "kind", "classifier"]
THRESHOLDS = np.arange(1000) / 1000  # the paper's sweep


def threshold_on_test(labels: pd.Series, scores: pd.Series) -> pd.Series:
    """As published: the metrics at the threshold, given as the name, that suits these very rows best."""
    sweep = threshold_sweep(labels, scores, THRESHOLDS)
    return sweep.loc[sweep.balanced_accuracy.idxmax()]


def tuned_on_test(labels: pd.Series, candidates: pd.DataFrame) -> pd.DataFrame:
    """As published: by column of scores, its `threshold_on_test` and the metrics there, best first."""
    found = {name: threshold_on_test(labels, scores) for name, scores in candidates.items()}
    table = pd.DataFrame(found.values(), candidates.columns).assign(
        threshold=[row.name for row in found.values()]
    )
    return table.sort_values("composite", ascending=False, kind="stable")


def _score_fold(
    mutations: pd.DataFrame, effort: Effort, seed: int, piece: tuple[Encoding, tuple[int, Fold]]
) -> pd.DataFrame:
    encoding, (fold, (train, test)) = piece
    y, features = mutations.label.to_numpy(), selected_context(encoding, effort.ranking_trees, seed)
    X, unseen = (
        features.fit_transform(mutations.iloc[train], y[train]),
        features.transform(mutations.iloc[test]),
    )
    tables = []
    for name, model in tuned_classifiers(effort.grid, seed).items():
        score = model.fit(X, y[train]).predict_proba(unseen)[:, 1]
        rows = {"fold": fold, "row": test, "label": y[test], "score": score}
        threshold = best_threshold(y[train], model.held_out_proba_[:, 1])
        tables.append(pd.DataFrame(encoding._asdict() | rows | {"classifier": name, "threshold": threshold}))
    return pd.concat(tables)


def context_scores(
    mutations: pd.DataFrame,
    encodings: Iterable[Encoding],
    folds: list[Fold],
    effort: Effort,
    random_state: int = 0,
) -> pd.DataFrame:
    """`held_out_scores` by window, kind and classifier, with a threshold chosen on each fold's training rows.

    The three classifiers of a fold share its encoding and its feature selection.
    """
    work = partial(_score_fold, mutations, effort, random_state)
    return pd.concat(run_pieces(work, product(encodings, enumerate(folds))), ignore_index=True)


def _fold_metrics(rows: pd.DataFrame) -> pd.Series:
    fair = threshold_sweep(rows.label, rows.score, rows.threshold[:1]).iloc[0]
    published = threshold_on_test(rows.label, rows.score)
    true_auc = pd.Series({"auc": auc(rows.label, rows.score)})
    return pd.concat([published[METRICS], fair[METRICS].add_prefix("fair_"), true_auc])


def fold_metrics(scores: pd.DataFrame) -> pd.DataFrame:
    """By `MODEL` and fold: `METRICS` as published, as fair_... at the training threshold, and the auc."""
    return scores.groupby([*MODEL, "fold"])[["label", "score", "threshold"]].apply(_fold_metrics)


def best_of_each_window(values: pd.Series) -> pd.Series:
    """From a column of `fold_metrics`, the folds of the model with each window's highest median."""
    winners = values.groupby(MODEL).median().groupby("window").idxmax()
    return values[values.index.droplevel("fold").isin(winners)]


def fold_summary(values: pd.Series) -> pd.DataFrame:
    """By model: the median over folds and, as in the paper, the 95% t interval of their mean."""
    folds = values.groupby(MODEL)
    margin = folds.sem() * stats.t.ppf(0.975, folds.size() - 1)
    return pd.DataFrame(
        {"median": folds.median(), "low": folds.mean() - margin, "high": folds.mean() + margin}
    )


def window_pairs(best: pd.Series) -> pd.DataFrame:
    """From `best_of_each_window`, by (narrow, wide): Wilcoxon's two-sided signed-rank p_value, and rises."""
    folds, found = best.droplevel(["kind", "classifier"]).unstack("window"), []
    for narrow, wide in combinations(folds, 2):
        gain = (folds[wide] - folds[narrow]).round(12)
        gain = gain[gain != 0]
        p_value = stats.wilcoxon(gain, method="asymptotic", correction=True).pvalue if len(gain) else 1.0
        found.append(
            (narrow, wide, p_value, p_value < 0.05 and (np.sign(gain) * gain.abs().rank()).sum() > 0)
        )
    return pd.DataFrame(found, columns=["narrow", "wide", "p_value", "rises"]).set_index(["narrow", "wide"])
