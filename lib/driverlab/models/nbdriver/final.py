"""NBDriver itself: the neighbourhood and the descriptive features together."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.impute import KNNImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from driverlab.features.context import ContextEncoder, fitting_encoding
from driverlab.models.kde import KDEClassifier
from driverlab.models.nbdriver.undersampling import edited_rows

KMER = "^[ACGT]+$"
CONTEXT_COLUMNS = ["chrom", "ref", "alt", "window"]


class NBDriver(ClassifierMixin, BaseEstimator):
    """Scaled TF-IDF 4-mers and the `descriptive` columns, into a soft vote of a linear SVM and a KDE.

    `fit` drops the passengers that lie among drivers (`kept_rows_` remain), ranks the features
    (`ranking_`), and fits a vote on the top `features`, and for comparison on each of `other_sizes`.
    With no `window`, it has the descriptive columns alone.
    The SVM's C, the bandwidth and the weights are those of the authors' code.
    """

    def __init__(
        self,
        descriptive: Sequence[str],
        ranking_trees: int = 250,
        features: int = 50,
        other_sizes: Sequence[int] = (),
        window: int | None = 10,
        random_state: int = 0,
    ) -> None:
        self.descriptive = descriptive
        self.ranking_trees = ranking_trees
        self.features = features
        self.other_sizes = other_sizes
        self.window = window
        self.random_state = random_state

    def _encoder(self) -> ColumnTransformer:
        descriptive = ("descriptive", KNNImputer(), list(self.descriptive))
        if self.window is None:
            return _by_column(descriptive)
        encoder = ContextEncoder(*fitting_encoding(self.window, "tfidf4"))
        scale = _by_column(("kmers", MinMaxScaler(), make_column_selector(KMER)), remainder="passthrough")
        return _by_column(("context", make_pipeline(encoder, scale), CONTEXT_COLUMNS), descriptive)

    def _vote(self) -> VotingClassifier:
        folds = StratifiedKFold(5, shuffle=True, random_state=self.random_state)
        svm = CalibratedClassifierCV(SVC(kernel="linear", C=0.01), cv=folds, ensemble=False)
        return VotingClassifier([("svm", svm), ("kde", KDEClassifier(1.27))], voting="soft", weights=[4, 7])

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        self.encoder_, self.classes_ = self._encoder(), np.unique(y)
        table = self.encoder_.fit_transform(X)
        self.kept_rows_ = edited_rows(np.ascontiguousarray(table), np.asarray(y))
        kept, labels = table.iloc[self.kept_rows_], np.asarray(y)[self.kept_rows_]
        ranker = ExtraTreesClassifier(self.ranking_trees, random_state=self.random_state).fit(kept, labels)
        self.ranking_ = kept.columns[np.argsort(-ranker.feature_importances_, kind="stable")]
        sizes = sorted({self.features, *self.other_sizes})
        self.votes_ = {n: self._vote().fit(kept[self.ranking_[:n]], labels) for n in sizes}
        return self

    def scores_by_size(self, X: pd.DataFrame) -> pd.DataFrame:
        """P(driver), with a column for each number of features."""
        table = self.encoder_.transform(X)
        scores = {n: model.predict_proba(table[self.ranking_[:n]])[:, 1] for n, model in self.votes_.items()}
        return pd.DataFrame(scores, X.index)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        score = self.scores_by_size(X)[self.features]
        return np.column_stack([1 - score, score])


def _by_column(*steps: tuple[str, object, object], remainder: str = "drop") -> ColumnTransformer:
    transformer = ColumnTransformer(list(steps), remainder=remainder, verbose_feature_names_out=False)
    return transformer.set_output(transform="pandas")
