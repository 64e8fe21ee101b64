"""The cross-validation behind Figure 5 of Banerjee et al. (2021): windows, encodings and classifiers."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from driverlab.evaluation.calls import best_threshold, threshold_sweep
from driverlab.evaluation.folds import Fold, gene_only_scores
from driverlab.evaluation.ranking import auc, gene_aucs
from driverlab.features.context import WINDOWS, Encoding, fitting_encoding, weighting
from driverlab.models.nbdriver.forests import PAPER_GRID, ForestGrid
from driverlab.models.nbdriver.neighbourhood import CLASSIFIERS, selected_context, tuned_classifier
from driverlab.parallel import run_pieces
from driverlab.plots.scores import GENE_ONLY

METRICS = ["sensitivity", "specificity", "balanced_accuracy", "mcc"]
MODEL = ["window", "kind", "classifier"]
THRESHOLDS = np.arange(1000) / 1000  # the paper's sweep
# Window 1 is a single 3-mer, which TF-IDF scales back to 1.
SAME_FEATURES = {Encoding(1, "tfidf3"): Encoding(1, "count3")}


class Effort(NamedTuple):
    """The size of the forests: the one that ranks the features, and the classifiers' grid."""

    ranking_trees: int = 250
    grid: ForestGrid = PAPER_GRID


def threshold_on_test(labels: pd.Series, scores: pd.Series) -> pd.Series:
    """As published: the metrics at the threshold, given as the name, that suits these very rows best."""
    sweep = threshold_sweep(labels, scores, THRESHOLDS)
    return sweep.loc[sweep.balanced_accuracy.idxmax()]


def tuned_on_test(labels: pd.Series, candidates: pd.DataFrame) -> pd.DataFrame:
    """As published: by column of scores, its `threshold_on_test` and the metrics there, best first."""
    found = {name: threshold_on_test(labels, scores) for name, scores in candidates.items()}
    table = pd.DataFrame(found.values(), candidates.columns)
    table["threshold"] = [row.name for row in found.values()]
    return table.sort_values("composite", ascending=False, kind="stable")


def _score_fold(
    mutations: pd.DataFrame, effort: Effort, seed: int, piece: tuple[Encoding, tuple[int, Fold]]
) -> pd.DataFrame:
    encoding, (fold, (train, test)) = piece
    y, features = mutations.label.to_numpy(), selected_context(encoding, effort.ranking_trees, seed)
    X = features.fit_transform(mutations.iloc[train], y[train])
    unseen = features.transform(mutations.iloc[test])
    tables = []
    for classifier, name in CLASSIFIERS.items():
        model = tuned_classifier(classifier, effort.grid, seed)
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
    sources = {encoding: SAME_FEATURES.get(encoding, encoding) for encoding in encodings}
    work = partial(_score_fold, mutations, effort, random_state)
    pieces = product(dict.fromkeys(sources.values()), enumerate(folds))
    scores = pd.concat(run_pieces(work, pieces)).groupby(["window", "kind"])
    tables = [scores.get_group(source).assign(kind=encoding.kind) for encoding, source in sources.items()]
    return pd.concat(tables, ignore_index=True)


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


def interval_margin(standard_error: Any, values: Any) -> Any:
    """Half of the 95% t interval of the mean of this many values."""
    return standard_error * stats.t.ppf(0.975, values - 1)


def fold_summary(values: pd.Series) -> pd.DataFrame:
    """By model: the median over folds and, as in the paper, the 95% t interval of their mean."""
    folds = values.groupby(MODEL)
    margin = interval_margin(folds.sem(), folds.size())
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
        signed_ranks = np.sign(gain) * gain.abs().rank()
        found.append((narrow, wide, p_value, p_value < 0.05 and signed_ranks.sum() > 0))
    return pd.DataFrame(found, columns=["narrow", "wide", "p_value", "rises"]).set_index(["narrow", "wide"])


def window_winners(best: dict[str, pd.Series]) -> pd.DataFrame:
    """By metric and window, from `best_of_each_window`: the winner, its weighting and its `fold_summary`."""
    table = pd.concat({metric: fold_summary(values) for metric, values in best.items()}, names=["metric"])
    table = table.reset_index(["kind", "classifier"])
    return table.assign(weighting=table.kind.map(weighting))


def overall_winners(winners: pd.DataFrame) -> pd.DataFrame:
    """By metric, the row of `window_winners` with the highest median."""
    return winners.loc[winners["median"].groupby("metric", sort=False).idxmax()].reset_index("window")


def gene_only_metrics(mutations: pd.DataFrame, folds: list[Fold]) -> pd.DataFrame:
    """By fold, the `METRICS` as published of a model that knows only each gene's share of drivers."""
    scores = gene_only_scores(mutations.gene, mutations.label, folds)
    found = [threshold_on_test(rows.label, rows.score)[METRICS] for _, rows in scores.groupby("fold")]
    return pd.DataFrame(found).reset_index(drop=True)


def longest_kmers(*weightings: str) -> list[Encoding]:
    """For `count` or `tfidf`, the longest k-mers that fit in each window."""
    return [fitting_encoding(window, f"{name}4") for name in weightings for window in WINDOWS]


def scores_by_split(
    mutations: pd.DataFrame,
    encoding: Encoding,
    splits: Mapping[str, list[Fold]],
    effort: Effort,
    random_state: int = 0,
    known: Mapping[str, pd.DataFrame] | None = None,
) -> dict[tuple[str, str], pd.DataFrame]:
    """Held-out scores by split and classifier, with those of the gene alone.

    `known` has, by split, `context_scores` whose first folds are that split's, and which may hold `encoding`.
    """
    tables = {}
    for split, folds in splits.items():
        scores = pd.DataFrame()
        if known and split in known:
            rows = known[split]
            scores = rows[(rows.window == encoding.window) & (rows.kind == encoding.kind)]
        if scores.empty:
            scores = context_scores(mutations, [encoding], folds, effort, random_state)
        for name, rows in scores[scores.fold < len(folds)].groupby("classifier"):
            tables[split, name] = rows
        tables[split, GENE_ONLY] = gene_only_scores(mutations.gene, mutations.label, folds)
    return tables


def aucs_by_gene(tables: Mapping[tuple[str, str], pd.DataFrame], genes: pd.Series) -> pd.DataFrame:
    """From `scores_by_split`, the `gene_aucs` by split, model and gene."""
    found = {key: gene_aucs(rows.label, rows.score, genes.iloc[rows.row]) for key, rows in tables.items()}
    return pd.concat(found, names=["split", "model"])
