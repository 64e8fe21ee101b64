"""The two classifiers of Feizi et al. (2022), each in a pipeline that imputes and scales inside the fold."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LassoCV, LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from driverlab.errors import InputError
from driverlab.models.mice import ChainedImputer

INNER_FOLDS = 3


class _PlattClassifier(ClassifierMixin, BaseEstimator):
    """A two-class model whose score becomes a probability through a logistic curve (Platt 1999)."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = validate_data(self, X, y, dtype=float)
        self.classes_, labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
        if len(counts) != 2 or counts.min() < INNER_FOLDS:
            raise InputError(
                f"Training needs two classes of {INNER_FOLDS} or more rows, not {counts.tolist()}."
            )
        scores, truth = self._fit(values, labels)
        self.curve_ = LogisticRegression(C=100).fit(scores[:, None], truth)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.curve_.predict_proba(
            self._score(validate_data(self, X, dtype=float, reset=False))[:, None]
        )

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class LassoClassifier(_PlattClassifier):
    """Lasso regression on labels of 0 and 1, with its penalty chosen in inner folds."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        folds = StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=self.random_state)
        # Unscaled, the penalties must go lower to reach the features with small units.
        spread = X.std(axis=0)[np.ptp(X, axis=0) > 0]
        eps = 1e-3 * (spread.min() / spread.max() if len(spread) else 1)
        self.lasso_ = LassoCV(alphas=25, eps=eps, cv=folds, tol=1e-3, max_iter=100_000).fit(X, y)
        return self._score(X), y

    def _score(self, X: np.ndarray) -> np.ndarray:
        return self.lasso_.predict(X)


class RbfSVM(_PlattClassifier):
    """scikit-learn's `SVC` with its default kernel, exact up to `block_size` rows.

    Beyond that the kernel matrix is approximated by k diagonal blocks of random rows. Each is solved with
    the cost k·C, which keeps the whole problem's penalty, and the k scores are averaged. Fitting time then
    grows in step with the rows. The logistic curve is fitted on scores of held-out rows.
    """

    def __init__(self, C: float = 1.0, block_size: int = 6000, random_state: int = 0) -> None:
        self.C = C
        self.block_size = block_size
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self.gamma_ = 1 / (X.shape[1] * X.var() or 1)
        k = -(-len(y) // self.block_size)
        if np.bincount(y).min() < k:
            raise InputError(
                f"A table of {len(y):,} rows needs {k} or more of each class, one for each block."
            )
        svc = SVC(C=k * self.C, kernel="precomputed")
        if k == 1:
            kernel = rbf_kernel(X, gamma=self.gamma_)
            self.machines_ = [self._machine(svc.fit(kernel, y), X)]
            folds = StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=self.random_state)
            return cross_val_predict(svc, kernel, y, cv=folds, method="decision_function"), y
        dealer = StratifiedKFold(k, shuffle=True, random_state=self.random_state)
        blocks = [rows for _, rows in dealer.split(X, y)]
        self.machines_ = [
            self._machine(svc.fit(rbf_kernel(X[rows], gamma=self.gamma_), y[rows]), X[rows])
            for rows in blocks
        ]
        return self._score(X[blocks[0]], skip=1), y[blocks[0]]

    @staticmethod
    def _machine(svc: SVC, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        return X[svc.support_], svc.dual_coef_[0], svc.intercept_[0]

    def _score(self, X: np.ndarray, skip: int = 0) -> np.ndarray:
        total = np.zeros(len(X))
        for vectors, weights, intercept in self.machines_[skip:]:
            for rows in gen_batches(len(X), 1000):
                total[rows] += rbf_kernel(X[rows], vectors, self.gamma_) @ weights + intercept
        return total / (len(self.machines_) - skip)


def _pipeline(classifier: BaseEstimator, scaled: bool) -> Pipeline:
    return make_pipeline(ChainedImputer(), StandardScaler() if scaled else "passthrough", classifier)


def svm_model(scaled: bool = True, random_state: int = 0) -> Pipeline:
    """The paper's final model, for a numeric table that may have gaps."""
    return _pipeline(RbfSVM(random_state=random_state), scaled)


def lasso_model(scaled: bool = True, random_state: int = 0) -> Pipeline:
    return _pipeline(LassoClassifier(random_state), scaled)


def lasso_coefficients(features: pd.DataFrame, labels: ArrayLike, random_state: int = 0) -> pd.DataFrame:
    """For columns named `group: feature`: group, feature and the Lasso's coefficient, largest first."""
    lasso = lasso_model(random_state=random_state).fit(features, labels)[-1].lasso_
    table = features.columns.str.extract(r"(?P<group>.*?): (?P<feature>.*)").assign(coefficient=lasso.coef_)
    return table.sort_values("coefficient", key=abs, ascending=False, ignore_index=True)
