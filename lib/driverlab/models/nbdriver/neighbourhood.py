"""The models of Banerjee et al. (2021). Each takes a table with the columns of `datasets.nbdriver.brown`."""

from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline

from driverlab.features.context import ContextEncoder, Encoding
from driverlab.models.kde import BANDWIDTHS, KDEClassifier
from driverlab.models.nbdriver.forests import PAPER_GRID, ForestGrid, TunedForest

# The paper's text credits TF-IDF, but in the authors' saved folds its best MCC belongs to 4-mer counts.
BEST_ENCODING = Encoding(10, "count 4")
CLASSIFIERS = ["Random Forest", "Extra Trees", "KDE"]


class Effort(NamedTuple):
    """The size of the forests: the one that ranks the features, and the classifiers' grid."""

    ranking_trees: int = 250
    grid: ForestGrid = PAPER_GRID


def inner_folds(random_state: int) -> StratifiedKFold:
    """Shuffled, because the training file is ordered by source and gene."""
    return StratifiedKFold(3, shuffle=True, random_state=random_state)


def _top_30_percent(X: np.ndarray) -> int:
    return int(0.3 * X.shape[1])


def selected_context(encoding: Encoding, ranking_trees: int, random_state: int) -> Pipeline:
    """The encoding, then the 30% of its features that Extra Trees finds most important."""
    ranker = ExtraTreesClassifier(ranking_trees, random_state=random_state)
    selector = SelectFromModel(ranker, threshold=-np.inf, max_features=_top_30_percent)
    return make_pipeline(ContextEncoder(*encoding), selector)


def tuned_classifiers(grid: ForestGrid, random_state: int) -> dict[str, BaseEstimator]:
    """The three classifiers of Figure 5. Each tunes itself on the rows that it is fitted to."""
    cv = inner_folds(random_state)
    forests = [TunedForest(extra, grid, cv, random_state) for extra in (False, True)]
    return dict(zip(CLASSIFIERS, [*forests, KDEClassifier(BANDWIDTHS, cv)], strict=True))


def neighbourhood_model(ranking_trees: int = 50, random_state: int = 0) -> Pipeline:
    """The paper's best model in cross-validation: 4-mer counts of window 10, selection, and a tuned KDE."""
    kde = KDEClassifier(BANDWIDTHS, inner_folds(random_state))
    return make_pipeline(selected_context(BEST_ENCODING, ranking_trees, random_state), kde)
