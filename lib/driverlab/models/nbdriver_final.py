"""NBDriver itself, and its neighbourhood-only counterpart: the two models of the paper's Table 4a."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from imblearn.under_sampling import RepeatedEditedNearestNeighbours
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.impute import KNNImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from driverlab.features.context import ContextEncoder
from driverlab.models.kde import KDEClassifier
from driverlab.models.nbdriver import BEST_ENCODING, Effort, tuned_classifiers
from driverlab.parallel import run_pieces

SIZES = (20, 30, 40, 50, 60)
KMER = "^[ACGT]+$"
CONTEXT_COLUMNS = ["chrom", "ref", "alt", "window"]


class FinalModel(ClassifierMixin, BaseEstimator):
    """Encode, drop passengers that lie among drivers, rank the features, and fit on the top ones.

    One classifier is fitted for each number of features in `sizes`; `predict_proba` uses the last.
    """

    def __init__(
        self,
        features: BaseEstimator,
        classifier: BaseEstimator,
        sizes: Sequence[int],
        ranking_trees: int,
        random_state: int,
    ) -> None:
        self.features = features
        self.classifier = classifier
        self.sizes = sizes
        self.ranking_trees = ranking_trees
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        self.features_ = clone(self.features).fit(X)
        kept, labels = RepeatedEditedNearestNeighbours().fit_resample(
            self.features_.transform(X), np.asarray(y)
        )
        self.classes_, self.class_counts_ = np.unique(labels, return_counts=True)
        ranker = ExtraTreesClassifier(self.ranking_trees, random_state=self.random_state).fit(kept, labels)
        self.ranking_ = kept.columns[np.argsort(-ranker.feature_importances_, kind="stable")]
        self.classifiers_ = {
            n: clone(self.classifier).fit(kept[self.ranking_[:n]], labels) for n in self.sizes
        }
        return self

    def scores_by_size(self, X: pd.DataFrame) -> pd.DataFrame:
        """P(driver), with a column for each number of features."""
        table = self.features_.transform(X)
        scores = {
            n: model.predict_proba(table[self.ranking_[:n]])[:, 1] for n, model in self.classifiers_.items()
        }
        return pd.DataFrame(scores, X.index)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        score = self.scores_by_size(X).iloc[:, -1]
        return np.column_stack([1 - score, score])


def _by_column(*steps: tuple[str, object, object], remainder: str = "drop") -> ColumnTransformer:
    return ColumnTransformer(list(steps), remainder=remainder, verbose_feature_names_out=False).set_output(
        transform="pandas"
    )


def nbdriver_model(
    descriptive: Sequence[str],
    effort: Effort,
    sizes: Sequence[int] = (50,),
    context: bool = True,
    random_state: int = 0,
) -> FinalModel:
    """Scaled TF-IDF 4-mers and the `descriptive` columns, into a soft vote of a linear SVM and a KDE.

    The SVM's C, the bandwidth and the weights are those of the authors' code.
    """
    scale_kmers = _by_column(("kmers", MinMaxScaler(), make_column_selector(KMER)), remainder="passthrough")
    encoder = make_pipeline(ContextEncoder(*BEST_ENCODING), scale_kmers) if context else "drop"
    features = _by_column(
        ("context", encoder, CONTEXT_COLUMNS), ("descriptive", KNNImputer(), list(descriptive))
    )
    folds = StratifiedKFold(5, shuffle=True, random_state=random_state)
    svm = CalibratedClassifierCV(SVC(kernel="linear", C=0.01), cv=folds, ensemble=False)
    vote = VotingClassifier([("svm", svm), ("kde", KDEClassifier(1.27))], voting="soft", weights=[4, 7])
    return FinalModel(features, vote, sizes, effort.ranking_trees, random_state)


def neighbourhood_only_model(
    k: int, effort: Effort, sizes: Sequence[int] = (50,), random_state: int = 0
) -> FinalModel:
    """Counts of the k-mers of window 10, into tuned Extra Trees."""
    forest = tuned_classifiers(effort.grid, random_state)["Extra Trees"]
    return FinalModel(ContextEncoder(10, f"count {k}"), forest, sizes, effort.ranking_trees, random_state)


def _fit(mutations: pd.DataFrame, model: FinalModel) -> FinalModel:
    return clone(model).fit(mutations, mutations.label)


def fit_models(models: dict[str, FinalModel], mutations: pd.DataFrame) -> dict[str, FinalModel]:
    """Fit several models side by side on one table, which has their features and the label."""
    return dict(zip(models, run_pieces(partial(_fit, mutations), models.values()), strict=True))
