"""NBDriver's model of the bases around a mutation. It takes a table with chrom, ref, alt and window."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline

from driverlab.errors import InputError
from driverlab.features.context import ContextEncoder, Encoding
from driverlab.models.kde import BANDWIDTHS, KDEClassifier
from driverlab.models.nbdriver.forests import PAPER_GRID, ExtraTreesRanker, ForestGrid, TunedForest

# The paper's text credits TF-IDF, but in the authors' saved folds its best MCC belongs to 4-mer counts.
BEST_ENCODING = Encoding(10, "count4")
CLASSIFIERS = {"random_forest": "Random Forest", "extra_trees": "Extra Trees", "kde": "KDE"}


def classifier_name(classifier: str) -> str:
    """What the paper calls one of the `CLASSIFIERS`."""
    if classifier not in CLASSIFIERS:
        raise InputError(f"classifier must be one of {', '.join(CLASSIFIERS)}, not {classifier!r}.")
    return CLASSIFIERS[classifier]


def inner_folds(random_state: int) -> StratifiedKFold:
    """Shuffled, because the training file is ordered by source and gene."""
    return StratifiedKFold(3, shuffle=True, random_state=random_state)


def _top_30_percent(X: np.ndarray) -> int:
    return int(0.3 * X.shape[1])


def selected_context(encoding: Encoding, ranking_trees: int, random_state: int) -> Pipeline:
    """The encoding, then the 30% of its features that Extra Trees finds most important."""
    ranker = ExtraTreesRanker(ranking_trees, random_state)
    selector = SelectFromModel(ranker, threshold=-np.inf, max_features=_top_30_percent)
    return make_pipeline(ContextEncoder(*encoding), selector)


def tuned_classifier(classifier: str, grid: ForestGrid, random_state: int) -> BaseEstimator:
    """One of the `CLASSIFIERS`. It tunes itself on the rows that it is fitted to."""
    name, cv = classifier_name(classifier), inner_folds(random_state)
    if name == "KDE":
        return KDEClassifier(BANDWIDTHS, cv)
    return TunedForest(name == "Extra Trees", grid, cv, random_state)


def neighbourhood_model(
    ranking_trees: int = 50,
    random_state: int = 0,
    encoding: Encoding = BEST_ENCODING,
    classifier: str = "kde",
    grid: ForestGrid = PAPER_GRID,
) -> Pipeline:
    """Encode, select and classify. By default it is the paper's best model in cross-validation."""
    features = selected_context(encoding, ranking_trees, random_state)
    return make_pipeline(features, tuned_classifier(classifier, grid, random_state))
