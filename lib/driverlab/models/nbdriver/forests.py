"""A grid search over forests in which one forest serves every depth, split size and number of trees.

The first n trees of a forest are a forest of n trees, and a tree cut back to a depth or a split size is
a tree grown with that limit. Only the leaf size and the features per split need forests of their own.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import ParameterGrid, check_cv
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from driverlab.errors import InputError


class ForestGrid(NamedTuple):
    """By default, the grid of the authors' code."""

    trees: tuple[int, ...] = (50, 100, 200, 300, 400)
    depths: tuple[int, ...] = (2, 3, 5, 7)
    split_sizes: tuple[int, ...] = (2, 5, 10)
    leaf_sizes: tuple[int, ...] = (1, 3)
    max_features: tuple[str, ...] = ("sqrt", "log2")


PAPER_GRID = ForestGrid()


def pruned_scores(trees: list[Any], X: np.ndarray, grid: ForestGrid) -> np.ndarray:
    """P(driver) from scikit-learn's `tree_` objects, as depths by split sizes by numbers of trees by rows."""
    starts = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    leaves = np.stack([tree.apply(X) + start for tree, start in zip(trees, starts, strict=True)])
    value = np.concatenate([tree.value[:, 0, 1] for tree in trees])
    size = np.concatenate([tree.n_node_samples for tree in trees])
    depth = np.concatenate([tree.compute_node_depths() - 1 for tree in trees])
    # Nodes are numbered depth first, so a node's parent is the last node before it on the level above.
    levels = [np.flatnonzero(depth == level) for level in range(depth.max() + 1)]
    counts = np.array(grid.trees)
    scores = np.empty((len(grid.depths), len(grid.split_sizes), len(counts), len(X)))
    for i, j in np.ndindex(scores.shape[:2]):
        pruned = value.copy()
        for level, nodes in enumerate(levels[1:]):
            parents = levels[level][np.searchsorted(levels[level], nodes) - 1]
            stopped = (level >= grid.depths[i]) | (size[parents] < grid.split_sizes[j])
            pruned[nodes[stopped]] = pruned[parents[stopped]]
        scores[i, j] = pruned[leaves].cumsum(axis=0)[counts - 1] / counts[:, None]
    return scores


class TunedForest(ClassifierMixin, BaseEstimator):
    """A Random Forest, or Extra Trees if `extra`, with the most accurate setting of `grid` in `cv` folds.

    After `fit`, `best_` is that setting, and `held_out_proba_` is as in `KDEClassifier`.
    """

    def __init__(
        self, extra: bool = False, grid: ForestGrid = PAPER_GRID, cv: Any = 3, random_state: int = 0
    ) -> None:
        self.extra = extra
        self.grid = grid
        self.cv = cv
        self.random_state = random_state

    def _grow(self, X: np.ndarray, y: np.ndarray, grid: ForestGrid, rng: np.random.RandomState) -> list[Any]:
        kind = ExtraTreeClassifier if self.extra else DecisionTreeClassifier
        limits = {"max_depth": max(grid.depths), "min_samples_split": min(grid.split_sizes)}
        limits["min_samples_leaf"] = grid.leaf_sizes[0]
        columns, trees = np.asfortranarray(X), []
        # scikit-learn's forests spend longer on checking and cloning than on growing trees this shallow.
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for _ in range(max(grid.trees)):
                drawn = (
                    None if self.extra else np.bincount(rng.randint(len(y), size=len(y)), minlength=len(y))
                )
                tree = kind(**limits, max_features=grid.max_features[0], random_state=rng)
                trees.append(tree.fit(columns, y, drawn, check_input=False).tree_)
        return trees

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float32)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(f"A forest needs two classes to train on, not {len(self.classes_)}.")
        rng, grid, best_accuracy = check_random_state(self.random_state), self.grid, -1.0
        folds = list(check_cv(self.cv, codes, classifier=True).split(rows, codes))
        for own in ParameterGrid({name: getattr(grid, name) for name in ("leaf_sizes", "max_features")}):
            shared = grid._replace(**{name: (value,) for name, value in own.items()})
            scores = np.empty((len(grid.depths), len(grid.split_sizes), len(grid.trees), len(rows)))
            for train, test in folds:
                scores[..., test] = pruned_scores(
                    self._grow(rows[train], codes[train], shared, rng), rows[test], shared
                )
            accuracy = ((scores > 0.5) == codes).mean(axis=-1)
            if accuracy.max() > best_accuracy:
                best_accuracy = accuracy.max()
                i, j, k = np.unravel_index(accuracy.argmax(), accuracy.shape)
                self.best_ = shared._replace(
                    depths=(grid.depths[i],), split_sizes=(grid.split_sizes[j],), trees=(grid.trees[k],)
                )
                self.held_out_proba_ = np.column_stack([1 - scores[i, j, k], scores[i, j, k]])
        self.trees_ = self._grow(rows, codes, self.best_, rng)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float32, reset=False)
        return np.mean([tree.predict(rows) for tree in self.trees_], axis=0)

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
