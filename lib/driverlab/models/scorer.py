"""A calibrated score for missense variants, trained on experimental labels."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

from driverlab.cohort.model import Cohort
from driverlab.datasets import nbdriver, proteins
from driverlab.datasets.cache import stored
from driverlab.errors import InputError
from driverlab.features.amino_acids import AMINO_ACID_FEATURES
from driverlab.features.conservation import CONSERVATION_FEATURES
from driverlab.features.variants import NO_ALIGNMENT, RECURRENCE_FEATURES, assayed_rows, variant_features

FEATURE_GROUPS = {
    "conservation": CONSERVATION_FEATURES,
    "recurrence": RECURRENCE_FEATURES,
    "amino acid": AMINO_ACID_FEATURES,
    "domain": ["in_domain"],
}
FEATURES = tuple(name for group in FEATURE_GROUPS.values() for name in group)
# Never trained on, so that its saturation assay stays an outside test of the scores that users get.
HELD_OUT_GENE = "BRCA1"


class VariantScorer(ClassifierMixin, BaseEstimator):
    """Logistic regression that learns only from contrasts within a gene, calibrated on held-out genes.

    `X` is a table with gene and `features`. The gene sets weights and folds, and plays no part in a score.
    After fitting, `weights_` has each feature's mean and its log odds per unit, and the intercept.
    """

    def __init__(self, features: Sequence[str] = FEATURES) -> None:
        self.features = features

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        labels, features = np.asarray(y), X[list(self.features)]
        genes, margin = X.gene.to_numpy(), np.empty(len(X))
        for train, test in GroupKFold(min(5, X.gene.nunique())).split(X, groups=genes):
            weights = _fit_within_genes(features.iloc[train], labels[train], genes[train])
            margin[test] = log_odds(weights, features.iloc[test])
        platt = LogisticRegression().fit(margin[:, None], labels)
        self.weights_ = _fit_within_genes(features, labels, genes)
        self.weights_["weight"] *= platt.coef_.item()
        self.weights_.loc["intercept", "weight"] += platt.intercept_.item()
        self.classes_ = platt.classes_
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        driver = expit(log_odds(self.weights_, X))
        return np.column_stack([1 - driver, driver])

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def gene_balanced_weights(labels: np.ndarray, genes: np.ndarray) -> np.ndarray:
    """Row weights under which every gene is half drivers, so that recognising the gene is worth nothing.

    A gene's total grows only as the square root of its evidence, or four genes would decide everything.
    """
    by_gene = pd.Series(labels).groupby(genes)
    share, rows = by_gene.transform("mean").to_numpy(), by_gene.transform("size").to_numpy()
    return np.abs(labels - share) / np.sqrt(1 + rows * share * (1 - share))


def _fit_within_genes(features: pd.DataFrame, labels: np.ndarray, genes: np.ndarray) -> pd.DataFrame:
    weight = gene_balanced_weights(labels, genes)
    scaler = StandardScaler().fit(features, sample_weight=weight)
    model = LogisticRegression(C=5, solver="newton-cholesky")
    model.fit(np.nan_to_num(scaler.transform(features)), labels, sample_weight=weight / weight.sum())
    weights = pd.DataFrame({"mean": scaler.mean_, "weight": model.coef_[0] / scaler.scale_}, features.columns)
    weights.loc["intercept"] = np.nan, model.intercept_.item()
    return weights


def log_odds(weights: pd.DataFrame, features: pd.DataFrame) -> np.ndarray:
    """The linear score. A missing feature takes its mean, and so adds nothing."""
    total = np.full(len(features), weights.weight["intercept"])
    # Column by column, since a matrix product's last digit can depend on the number of rows.
    for name, mean, weight in weights.drop("intercept").itertuples():
        total += weight * np.nan_to_num(features[name].to_numpy(float) - mean)
    return total


def with_features(assayed: pd.DataFrame) -> pd.DataFrame:
    """Assayed variants beside their `variant_features`, less those that have a reason."""
    rows = assayed_rows(assayed)
    table = rows.assign(pos=assayed.pos).join(variant_features(rows))
    return table[table.pop("reason").isna()].reset_index(drop=True)


@stored
def trained_weights() -> pd.DataFrame:
    """`VariantScorer.weights_` after training on Brown et al.'s variants outside `HELD_OUT_GENE`."""
    table = with_features(nbdriver.brown().query("gene != @HELD_OUT_GENE"))
    return VariantScorer().fit(table, table.label).weights_


def score_variants(cohort: Cohort) -> pd.DataFrame:
    """The cohort's missense rows, each with a `driver_score` from 0 to 1 or a `reason` for having none.

    The score is the chance that an assay would find the variant non-neutral, among variants like those
    of Brown et al. (2019). It does not depend on the rest of the cohort. The first call trains the model.
    """
    if not isinstance(cohort, Cohort):
        raise InputError(f"score_variants takes the result of read_cohort, not a {type(cohort).__name__}.")
    missense = cohort.mutations[cohort.mutations.consequence == "missense"].reset_index(drop=True)
    # Most rows of an exome are in other genes, and empty features for them would take gigabytes.
    features = variant_features(missense[missense.gene.isin(proteins.aligned_genes().gene)], cohort.build)
    usable = features[features.reason.isna()]
    score = pd.Series(expit(log_odds(trained_weights(), usable)) if len(usable) else [], usable.index, float)
    reason = features.reason.reindex(missense.index, fill_value=NO_ALIGNMENT)
    return missense.assign(driver_score=score, reason=reason)
