"""Gaussian kernel density estimates, the choice of their bandwidth, and the classifier built on them."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import check_cv
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from driverlab.errors import InputError
from driverlab.models.kernel_sums import log_kernel_sum, log_kernel_sums

BANDWIDTHS = np.logspace(-1, 1, 30)  # the grid of Banerjee et al. (2021)


def _bandwidths(values: ArrayLike) -> np.ndarray:
    grid = np.atleast_1d(values)
    is_a_list_of_numbers = grid.dtype.kind in "iuf" and grid.ndim == 1 and len(grid) > 0
    if not is_a_list_of_numbers or not (np.isfinite(grid) & (grid > 0)).all():
        raise InputError(f"Bandwidths must be one or more positive, finite numbers, not {values!r}.")
    return grid.astype(float)


def log_volume(points: int, dimensions: int, bandwidth: Any) -> Any:
    """What a sum of kernels on this many points must be divided by to integrate to one."""
    return np.log(points) + dimensions / 2 * np.log(2 * np.pi * bandwidth**2)


def log_density(queries: ArrayLike, points: ArrayLike, bandwidth: float) -> np.ndarray:
    """log p(q) at each query, where p(q) = (1/n) sum_i Normal(q; x_i, h^2 I) over the n rows of `points`."""
    at, centres = check_array(queries, dtype=np.float64), check_array(points, dtype=np.float64)
    h = _bandwidths(bandwidth).item()
    return log_kernel_sum(at, centres, h) - log_volume(len(centres), centres.shape[1], h)


def best_bandwidth(X: ArrayLike, grid: ArrayLike, cv: Any = 5) -> float:
    """The bandwidth with the highest held-out log likelihood, as in `GridSearchCV(KernelDensity())`.

    `cv` is a number of unshuffled folds, or any scikit-learn splitter. Of tied bandwidths the first wins.
    The two disagree only where scikit-learn's tree sums are wrong: far from all points, in many dimensions.
    """
    points, bandwidths = check_array(X, dtype=np.float64), _bandwidths(grid)
    likelihood = np.zeros(len(bandwidths))
    for train, test in check_cv(cv).split(points):
        fitted = points[train]
        sums = log_kernel_sums(points[test], fitted, bandwidths)
        likelihood += (sums - log_volume(len(fitted), fitted.shape[1], bandwidths)).sum(axis=0)
    return float(bandwidths[likelihood.argmax()])


class KDEClassifier(ClassifierMixin, BaseEstimator):
    """Bayes' rule on one Gaussian kernel density estimate per class: P(c | x) is proportional to n_c p_c(x).

    `bandwidth` is a number, or a grid from which `fit` takes the most accurate in `cv` stratified folds,
    as `GridSearchCV` would. Those folds are not shuffled: pass a splitter if the rows are in some order.
    After `fit`, `bandwidth_` is the one in use; after a search, `held_out_proba_` holds its
    cross-validated probabilities for the training rows, on which a threshold can fairly be chosen.
    """

    def __init__(self, bandwidth: ArrayLike = 1.0, cv: Any = 3) -> None:
        self.bandwidth = bandwidth
        self.cv = cv

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        grid = _bandwidths(self.bandwidth)
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.points_ = [points[codes == code] for code in range(len(self.classes_))]
        self.bandwidth_ = float(grid[0] if len(grid) == 1 else self._search(points, codes, grid))
        return self

    def _search(self, points: np.ndarray, codes: np.ndarray, grid: np.ndarray) -> float:
        folds, accuracy = [], np.zeros(len(grid))
        for train, test in check_cv(self.cv, codes, classifier=True).split(points, codes):
            joint = np.full((len(test), len(grid), len(self.classes_)), -np.inf)
            queries = points[test]
            for code in np.unique(codes[train]):
                joint[..., code] = log_kernel_sums(queries, points[train[codes[train] == code]], grid)
            accuracy += (joint.argmax(axis=2) == codes[test, None]).mean(axis=0)
            folds.append((test, joint))
        best = accuracy.argmax()
        self.held_out_proba_ = np.full((len(points), len(self.classes_)), np.nan)
        for test, joint in folds:
            self.held_out_proba_[test] = softmax(joint[:, best], axis=1)
        return grid[best]

    def log_densities(self, X: ArrayLike) -> np.ndarray:
        """log p_c(x), as rows by classes."""
        check_is_fitted(self)
        queries = validate_data(self, X, dtype=np.float64, reset=False)
        return np.column_stack([log_density(queries, points, self.bandwidth_) for points in self.points_])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        # In logs, so that a point far from all training rows gets a probability and not 0/0.
        return softmax(self.log_densities(X) + np.log([len(points) for points in self.points_]), axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
