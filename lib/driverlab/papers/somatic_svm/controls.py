"""What null models make of the paper's tables, and experiments on why our values differ from the paper's."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import rankdata

from driverlab.evaluation import fold_aucs
from driverlab.models.somatic_svm import TrainedSVM
from driverlab.models.svm import SENSITIVITY, lasso_coefficients
from driverlab.papers.somatic_svm import outcomes, paper, pathways, predictions
from driverlab.papers.somatic_svm.classifiers import FOLDS, HeldOut, compare_models, of_split, paper_splits
from driverlab.papers.somatic_svm.enrichr import Enrichr
from driverlab.papers.somatic_svm.predictions import BySet

SHUFFLES = 200  # of labels or of carriers; they need no model to be fitted


def shuffled_aucs(held_out: Mapping[str, HeldOut], split: str, random_state: int = 0) -> pd.DataFrame:
    """By key and draw, each model's mean AUC when the labels of every test fold are shuffled."""
    rng, tables = np.random.default_rng(random_state), {}
    for key, scores in held_out.items():
        models = of_split(scores, split)
        wide, by_fold = pd.DataFrame({name: table.score for name, table in models.items()}), []
        for _, rows in models["SVM"].groupby("fold"):
            labels = rng.permuted(np.tile(rows.label, (SHUFFLES, 1)), axis=1)
            positives, negatives = rows.label.sum(), (1 - rows.label).sum()
            if positives and negatives:
                rank_sums = labels @ rankdata(wide.loc[rows.index], axis=0)
                by_fold.append((rank_sums - positives * (positives + 1) / 2) / (positives * negatives))
        tables[key] = pd.DataFrame(np.mean(by_fold, axis=0), columns=wide.columns)
    return pd.concat(tables, names=["labels", "draw"])


def lasso_on_shuffled_labels(
    features: Mapping[str, pd.DataFrame], gold: Mapping[str, pd.DataFrame], random_state: int = 0
) -> pd.DataFrame:
    """By region, the share of features that the Lasso keeps when there is nothing to learn."""
    kept = {}
    for region, table in features.items():
        labels = gold[region].label.sample(frac=1, random_state=random_state).to_numpy()
        kept[region] = lasso_coefficients(table, labels, random_state).coefficient.ne(0).mean()
    return pd.Series(kept).rename_axis("region").to_frame("kept")


def coding_at_noncoding_size(
    features: pd.DataFrame, gold: Mapping[str, pd.DataFrame], n_folds: int, random_state: int = 0
) -> pd.DataFrame:
    """One row: the SVM's auc and the share that the Lasso kept, on as few coding rows as non-coding ones."""
    shuffled = gold["coding"].label.sample(frac=1, random_state=random_state)
    wanted = shuffled.map(gold["noncoding"].label.value_counts())
    labels = shuffled[shuffled.groupby(shuffled).cumcount() < wanted]
    few = features.loc[labels.index]
    folds = {FOLDS: paper_splits(labels, n_folds, random_state)[FOLDS]}
    held_out = compare_models(few, labels, folds, random_state, ["SVM"])[FOLDS, "SVM"]
    kept = lasso_coefficients(few, labels, random_state).coefficient.ne(0).mean()
    return pd.DataFrame([{"auc": fold_aucs(held_out).mean(), "kept": kept}])


def at_the_papers_balance(probability: pd.Series | float, labels: pd.Series, region: str) -> np.ndarray:
    """By Bayes' rule, a probability as it would be with the paper's share of positives in training."""
    sizes = paper.gold_sizes().loc[region]
    return expit(logit(probability) - logit(labels.mean()) + np.log(sizes.positives / sizes.negatives))


def threshold_checks(svms: Mapping[str, TrainedSVM], gold: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """By region, the threshold at the paper's balance, and the one probability of a model with no skill."""
    rows = {}
    for region, svm in svms.items():
        labels = gold[region].label
        rows[region] = {
            "rebalanced": at_the_papers_balance(svm.threshold, labels, region),
            "no_skill": labels.mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("region")


def strict_counts(candidates: BySet, labels: pd.Series) -> pd.DataFrame:
    """By coding set, the SNVs over the abstract's threshold: ours, rebalanced, and with no skill."""
    rows = {}
    for name in "METABRIC", "TCGA-CD":
        score = candidates[name].score
        versions = {
            "predicted": score,
            "rebalanced": at_the_papers_balance(score, labels, "coding"),
            "no_skill": np.full(len(score), labels.mean()),
        }
        rows[name] = {key: (values >= paper.STRICT_THRESHOLD).sum() for key, values in versions.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("set")


def prediction_tables(candidates: BySet, at_random: Sequence[BySet]) -> dict[str, pd.DataFrame]:
    """Tables 2 to 4 in each draw of random SNVs, and at their ceiling, with every SNV called."""

    def in_each_draw(count: Callable[[BySet], pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(dict(enumerate(map(count, at_random))), names=["draw"])

    every_snv = predictions.table2(candidates)
    return {
        "table2_random": in_each_draw(predictions.table2),
        "table4_random": in_each_draw(predictions.table4),
        "overlaps_random": in_each_draw(predictions.overlaps).droplevel(1),
        # A model with no skill finds 80% of the positives by calling 80% of everything.
        "table2_every_snv": every_snv.assign(no_skill=(SENSITIVITY * every_snv.predicted).round()),
        "overlaps_every_snv": predictions.overlaps(candidates),
    }


def random_table5(at_random: Iterable[BySet], gene_sets: pd.DataFrame) -> pd.DataFrame:
    """By draw, the `table5_summary` of random SNVs."""
    test, rows = Enrichr(gene_sets), []
    for called in at_random:
        results = {key: test(genes) for key, genes in pathways.gene_lists(called).items()}
        rows.append(pathways.table5_summary(results, test.sets.library.unique()))
    return pd.concat(rows, ignore_index=True).rename_axis("draw")


def random_carriers(follow_up: pd.DataFrame, counts: pd.Series, random_state: int = 0) -> pd.DataFrame:
    """By endpoint, age and draw, the chi-square p_value of as many random patients as `counts` gives."""
    rng, tests = np.random.default_rng(random_state), {}
    for (endpoint, age), count in counts.items():
        survival = outcomes.survival_table(follow_up, endpoint, age).dropna()
        drawn = [rng.choice(survival.index, count, replace=False) for _ in range(SHUFFLES)]
        carriers = pd.Series(drawn, name="patient").rename_axis("draw").explode().reset_index()
        tests[endpoint, age] = outcomes.chi_square_test(survival, carriers, "draw")[["p_value"]]
    return pd.concat(tests, names=["endpoint", "age"]).sort_index()
