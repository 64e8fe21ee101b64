"""The classifiers' fair tests: without the help of the gene, of the panel, or of labels like the test's."""

from collections.abc import Mapping

import pandas as pd
from sklearn.model_selection import GroupShuffleSplit

from driverlab.datasets.annotated import RIVALS
from driverlab.evaluation import Fold, auc, auc_draws, gene_only_scores, within_gene_auc
from driverlab.models.svm import margin_model
from driverlab.papers.somatic_svm.classifiers import (
    BY_GENE,
    FOLDS,
    SPLIT,
    HeldOut,
    compare_models,
    of_split,
    with_scores,
)
from driverlab.plots.scores import GENE_ONLY

PANEL_ONLY = "panel only"
OWN_LABELS, OTHER_LABELS = "labels like the test's", "the other table's labels"


def with_baselines(held_out: HeldOut, gold: pd.DataFrame, splits: Mapping[str, list[Fold]]) -> HeldOut:
    """The SVM and the Lasso of each split, beside two baselines. `gold` has gene, label and on_panel."""
    scores = {}
    for split, folds in splits.items():
        scores[split, "SVM"] = held_out[split, "SVM"]
        scores[split, "Lasso"] = held_out[split, "Lasso"]
        scores[split, GENE_ONLY] = gene_only_scores(gold.gene, gold.label, folds)
        scores[split, PANEL_ONLY] = with_scores(held_out[split, "SVM"], gold.on_panel)
    return scores


def like_with_like(held_out: pd.DataFrame, on_panel: pd.Series) -> pd.Series:
    """By fold, the AUCs on the panel and off it, averaged by their rows. Knowing the panel is worth 0.5."""
    side = on_panel.to_numpy()
    aucs = {
        fold: within_gene_auc(rows.label, rows.score, side[rows.row], at_least=1)
        for fold, rows in held_out.groupby("fold")
    }
    return pd.Series(aucs).rename_axis("fold")


def subset_aucs(held_out: HeldOut, gold: pd.DataFrame) -> pd.DataFrame:
    """For parts of the coding gold standard, their sizes and the AUC of the SVM's pooled scores."""
    subsets = {
        "on the panel": gold.on_panel,
        "off the panel": ~gold.on_panel,
        "missense, on the panel": gold.on_panel & (gold.consequence == "missense"),
    }
    found = {}
    for name, member in subsets.items():
        found[name] = {"positives": gold.label[member].sum(), "negatives": (1 - gold.label[member]).sum()}
        for split in FOLDS, BY_GENE:
            scores = held_out[split, "SVM"]
            rows = scores[member.to_numpy(bool)[scores.row]]
            found[name][split] = auc(rows.label, rows.score)
    return pd.DataFrame.from_dict(found, orient="index").rename_axis("SNVs")


def _lead(labels: pd.Series, scores: pd.DataFrame, random_state: int) -> dict[str, float]:
    """The first column's AUC, and its lead over the best of the others and chance, with its interval."""
    scores = scores.assign(chance=0.0)
    aucs = scores.apply(lambda column: auc(labels, column))
    draws = auc_draws(labels, scores, draws=400, random_state=random_state)
    low, high = (draws.iloc[:, 0] - draws.iloc[:, 1:].max(axis=1)).quantile([0.025, 0.975])
    ours, best_other = aucs.iloc[0], aucs.iloc[1:].max()
    return {"auc": ours, "auc_to_beat": best_other, "lead": ours - best_other, "low": low, "high": high}


def scaling_gains(features: pd.DataFrame, gold: pd.DataFrame, random_state: int = 0) -> pd.DataFrame:
    """By model, the lead of its scaled version over its unscaled one, on a held-out third of the genes."""
    splitter = GroupShuffleSplit(1, test_size=1 / 3, random_state=random_state)
    split = list(splitter.split(features, groups=gold.gene.factorize()[0]))
    held_out = of_split(compare_models(features, gold.label, {BY_GENE: split}, random_state), BY_GENE)
    gains = {}
    for model in "SVM", "Lasso":
        scaled, unscaled = held_out[model], held_out[f"{model}, unscaled"]
        scores = pd.DataFrame({"scaled": scaled.score, "unscaled": unscaled.score})
        gains[model] = _lead(scaled.label, scores, random_state)
    return pd.DataFrame.from_dict(gains, orient="index").rename_axis("model")


def rival_leads(
    tables: Mapping[str, pd.DataFrame], contests: Mapping[str, HeldOut], random_state: int = 0
) -> pd.DataFrame:
    """The SVM's lead over `RIVALS` on the test rows of two tables, trained on that table and on the other."""
    first, second = (name for name, table in tables.items() if RIVALS[0] in table)
    leads = {}
    for tested, other in (first, second), (second, first):
        own = contests[tested][SPLIT, "SVM"]
        test, train = tables[tested].iloc[own.row], tables[other]
        columns = train.columns.drop(["label", *RIVALS])
        stranger = margin_model(random_state).fit(train[columns], train.label)
        versions = {OWN_LABELS: own.score.to_numpy(), OTHER_LABELS: stranger.decision_function(test[columns])}
        for trained_on, score in versions.items():
            scores = test.assign(SVM=score)[["SVM", *RIVALS]]
            leads[tested, trained_on] = _lead(test.label, scores, random_state)
    return pd.DataFrame.from_dict(leads, orient="index").rename_axis(["tested_on", "trained_on"])
