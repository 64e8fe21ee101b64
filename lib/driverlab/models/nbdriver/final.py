"""NBDriver itself, and its neighbourhood-only counterpart: the two models of the paper's Table 4a."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from imblearn.pipeline import Pipeline, make_pipeline
from imblearn.under_sampling import RepeatedEditedNearestNeighbours
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.impute import KNNImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from driverlab.features.context import ContextEncoder
from driverlab.models.kde import KDEClassifier
from driverlab.parallel import run_pieces

SIZES = (20, 30, 40, 50, 60)
KMER = "^[ACGT]+$"
CONTEXT_COLUMNS = ["chrom", "ref", "alt", "window"]


class NBDriver(ClassifierMixin, BaseEstimator):
    """Scaled TF-IDF 4-mers and the `descriptive` columns, into a soft vote of a linear SVM and a KDE.

    `fit` drops the passengers that lie among drivers (`kept_rows_` remain), ranks the features
    (`ranking_`), and fits a vote on the top n for each n in `sizes`. `predict_proba` uses the last.
    The SVM's C, the bandwidth and the weights are those of the authors' code.
    """

    def __init__(
        self,
        descriptive: Sequence[str],
        ranking_trees: int = 250,
        sizes: Sequence[int] = (50,),
        context: bool = True,
        random_state: int = 0,
    ) -> None:
        self.descriptive = descriptive
        self.ranking_trees = ranking_trees
        self.sizes = sizes
        self.context = context
        self.random_state = random_state

    def _features(self) -> ColumnTransformer:
        scale = _by_column(("kmers", MinMaxScaler(), make_column_selector(KMER)), remainder="passthrough")
        encoder = make_pipeline(ContextEncoder(10, "TF-IDF 4"), scale) if self.context else "drop"
        return _by_column(
            ("context", encoder, CONTEXT_COLUMNS), ("descriptive", KNNImputer(), list(self.descriptive))
        )

    def _vote(self) -> VotingClassifier:
        folds = StratifiedKFold(5, shuffle=True, random_state=self.random_state)
        svm = CalibratedClassifierCV(SVC(kernel="linear", C=0.01), cv=folds, ensemble=False)
        return VotingClassifier([("svm", svm), ("kde", KDEClassifier(1.27))], voting="soft", weights=[4, 7])

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        self.features_, sampler = self._features(), RepeatedEditedNearestNeighbours()
        kept, labels = sampler.fit_resample(self.features_.fit_transform(X), np.asarray(y))
        self.classes_, self.kept_rows_ = np.unique(labels), sampler.sample_indices_
        ranker = ExtraTreesClassifier(self.ranking_trees, random_state=self.random_state).fit(kept, labels)
        self.ranking_ = kept.columns[np.argsort(-ranker.feature_importances_, kind="stable")]
        self.votes_ = {n: self._vote().fit(kept[self.ranking_[:n]], labels) for n in self.sizes}
        return self

    def scores_by_size(self, X: pd.DataFrame) -> pd.DataFrame:
        """P(driver), with a column for each number of features."""
        table = self.features_.transform(X)
        scores = {n: model.predict_proba(table[self.ranking_[:n]])[:, 1] for n, model in self.votes_.items()}
        return pd.DataFrame(scores, X.index)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        score = self.scores_by_size(X).iloc[:, -1]
        return np.column_stack([1 - score, score])


def _by_column(*steps: tuple[str, object, object], remainder: str = "drop") -> ColumnTransformer:
    return ColumnTransformer(list(steps), remainder=remainder, verbose_feature_names_out=False).set_output(
        transform="pandas"
    )


def neighbourhood_only_model(k: int, trees: int = 250, random_state: int = 0) -> Pipeline:
    """Counts of the k-mers of window 10, the same undersampling, and fully grown Extra Trees."""
    forest = ExtraTreesClassifier(trees, random_state=random_state)
    return make_pipeline(ContextEncoder(10, f"count {k}"), RepeatedEditedNearestNeighbours(), forest)


def _fit(mutations: pd.DataFrame, model: BaseEstimator) -> BaseEstimator:
    return clone(model).fit(mutations, mutations.label)


def fit_models(models: dict[str, BaseEstimator], mutations: pd.DataFrame) -> dict[str, BaseEstimator]:
    """Fit several models side by side on one table, which has their features and the label."""
    return dict(zip(models, run_pieces(partial(_fit, mutations), models.values()), strict=True))
