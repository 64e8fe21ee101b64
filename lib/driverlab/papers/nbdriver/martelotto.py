"""The final models on the test set of Martelotto et al.: as published, and in a fair test."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
from imblearn.pipeline import Pipeline, make_pipeline
from imblearn.under_sampling import RepeatedEditedNearestNeighbours
from scipy.stats import norm
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import ExtraTreesClassifier

from driverlab import evaluation as ev
from driverlab.features.context import ContextEncoder
from driverlab.models.nbdriver.final import KMER, NBDriver
from driverlab.parallel import run_pieces


def neighbourhood_only_model(k: int, trees: int = 250, random_state: int = 0) -> Pipeline:
    """Counts of the k-mers of window 10, NBDriver's undersampling, and fully grown Extra Trees."""
    forest = ExtraTreesClassifier(trees, random_state=random_state)
    return make_pipeline(ContextEncoder(10, f"count{k}"), RepeatedEditedNearestNeighbours(), forest)


def _fit(mutations: pd.DataFrame, model: BaseEstimator) -> BaseEstimator:
    return clone(model).fit(mutations, mutations.label)


def fit_models(models: Mapping[str, BaseEstimator], mutations: pd.DataFrame) -> dict[str, BaseEstimator]:
    """Fit several models side by side on one table, which has their features and the label."""
    return dict(zip(models, run_pieces(partial(_fit, mutations), models.values()), strict=True))


def scores_of(models: Mapping[str, BaseEstimator], mutations: pd.DataFrame) -> pd.DataFrame:
    """P(driver), with a column for each fitted model."""
    scores = {name: model.predict_proba(mutations)[:, 1] for name, model in models.items()}
    return pd.DataFrame(scores, mutations.index)


def training_thresholds(
    models: Mapping[str, BaseEstimator], train: pd.DataFrame, folds: list[ev.Fold]
) -> pd.Series:
    """By model, the best threshold for its held-out scores of the training rows."""
    designs = {name: (model, folds) for name, model in models.items()}
    held_out = ev.held_out_tables(designs, train, train.label)
    return pd.Series({name: ev.best_threshold(rows.label, rows.score) for name, rows in held_out.items()})


def selected_kmers(model: NBDriver, train: pd.DataFrame) -> pd.DataFrame:
    """Figure 8: `class_differences` of the TF-IDF scores of the model's 4-mers, in the rows that it kept."""
    used = model.ranking_[: model.features]
    kept = train.iloc[model.kept_rows_]
    encoder = ContextEncoder(10, "tfidf4").set_output(transform="pandas").fit(train)
    kmers = encoder.transform(kept)[used[used.str.match(KMER)]]
    return ev.class_differences(kmers, kept.label).rename_axis("kmer")


def shares_protein_change(mutations: pd.DataFrame, train: pd.DataFrame) -> pd.Series:
    """Whether training has the same change of the same protein, which another SNV can also bring about."""
    return (mutations.gene + " " + mutations.protein_change).isin(train.gene + " " + train.protein_change)


def within_gene_lead(
    mutations: pd.DataFrame, scores: pd.Series, rivals: pd.DataFrame, random_state: int = 0
) -> dict[str, object]:
    """The `within_gene_auc` of `scores` and of the strongest rival, and the lead's paired 95% interval.

    The strongest of several is partly lucky, so Bonferroni's rule widens the interval for their number.
    """
    auc = partial(ev.within_gene_auc, mutations.label, genes=mutations.gene)
    ours, rival_aucs = auc(scores), rivals.apply(auc)
    strongest = rival_aucs.fillna(0).idxmax()
    pair = pd.DataFrame({"ours": scores, "rival": rivals[strongest]})
    drawn = ev.auc_draws(mutations.label, pair, mutations.gene, random_state=random_state)
    lead = ours - rival_aucs[strongest]
    margin = norm.isf(0.025 / rivals.shape[1]) * (drawn.ours - drawn.rival).std()
    return {
        "auc": ours,
        "rival": strongest,
        "rival_auc": rival_aucs[strongest],
        "lead_low": lead - margin,
        "lead_high": lead + margin,
        "genes": len(ev.gene_aucs(mutations.label, scores, mutations.gene)),
    }
