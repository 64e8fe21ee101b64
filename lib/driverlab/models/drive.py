"""DRIVE (Akbar et al.): its imputed labels, its five classifiers, and what the forest relies on."""

from functools import partial

import numpy as np
import pandas as pd
from imblearn.pipeline import Pipeline, make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from driverlab.cohort.model import Cohort
from driverlab.datasets import genes
from driverlab.errors import InputError
from driverlab.features.mutability import is_missense
from driverlab.parallel import run_pieces

CONDITIONS = ["in_vogelstein_gene", "significant_in_cancer_type", "under_500_mutations"]


def drive_labels(cohort: Cohort, cancer_type: str | None = None) -> pd.DataFrame:
    """The cohort's missense rows with cancer_type, the three `CONDITIONS`, and label: 1 if all hold.

    `cancer_type`, a TCGA code or PANCAN, is that of every tumour; by default each has its own. Tumours of
    a type with no list of significant genes are left out.
    """
    lists, tumours = genes.bailey(), cohort.sample_table
    types = pd.Series(cancer_type or tumours.get("cancer_type"), tumours.index, dtype=object)
    types = types.mask(types.isin(["COAD", "READ"]), "COADREAD")
    if not types.isin(lists.cancer_type).any():
        names = ", ".join(sorted(lists.cancer_type.unique()))
        raise InputError(f"DRIVE's labels need a cancer_type with a list of significant genes: {names}.")
    rows = cohort.mutations[is_missense(cohort.mutations)]
    rows = rows.assign(cancer_type=rows["sample"].map(types))
    rows = rows[rows.cancer_type.isin(lists.cancer_type)].reset_index(drop=True)
    pairs = pd.MultiIndex.from_frame(rows[["gene", "cancer_type"]])
    met = [
        rows.gene.isin(genes.vogelstein().index),
        pairs.isin(pd.MultiIndex.from_frame(lists[["gene", "cancer_type"]])),
        rows["sample"].map(cohort.mutations["sample"].value_counts()).astype(int) < 500,
    ]
    return rows.assign(**dict(zip(CONDITIONS, met, strict=True)), label=np.all(met, axis=0).astype(int))


def drive_models(trees: int = 100, random_state: int = 0) -> dict[str, Pipeline]:
    """The classifiers of Table 1, each undersampling, imputing and scaling its own training rows.

    The paper gives no settings, so these are scikit-learn's, but that the MLP learns faster and stops early.
    """
    classifiers = {
        "Random Forest": RandomForestClassifier(trees, random_state=random_state),
        "Gradient Boosting": HistGradientBoostingClassifier(max_iter=trees, random_state=random_state),
        "KNN": KNeighborsClassifier(),
        "MLP": MLPClassifier(learning_rate_init=0.01, early_stopping=True, random_state=random_state),
        "SVM": CalibratedClassifierCV(SVC(), cv=3, ensemble=False),
    }
    return {
        name: make_pipeline(
            RandomUnderSampler(random_state=random_state),
            SimpleImputer(strategy="median", keep_empty_features=True),
            StandardScaler(),
            classifier,
        )
        for name, classifier in classifiers.items()
    }


def _importances(
    forest: Pipeline, X: pd.DataFrame, y: np.ndarray, random_state: int, fold: tuple[np.ndarray, np.ndarray]
) -> pd.DataFrame:
    train, test = fold
    fitted = clone(forest).fit(X.iloc[train], y[train])
    # The AUC does not depend on the mix of classes, so most passengers can be left out for speed.
    rows, labels = RandomUnderSampler(random_state=random_state).fit_resample(X.iloc[test], y[test])
    options = {"scoring": "roc_auc", "n_repeats": 1, "random_state": random_state}
    shuffled = permutation_importance(fitted[-1], fitted[1:-1].transform(rows), labels, **options)
    return pd.DataFrame({"gini": fitted[-1].feature_importances_, "permutation": shuffled.importances_mean})


def forest_importances(
    forest: Pipeline,
    X: pd.DataFrame,
    labels: ArrayLike,
    folds: list[tuple[np.ndarray, np.ndarray]],
    random_state: int = 0,
) -> pd.DataFrame:
    """By feature, over the folds: gini (mean decrease in impurity) and permutation (held-out AUC lost)."""
    tables = run_pieces(partial(_importances, forest, X, np.asarray(labels), random_state), folds)
    mean = pd.concat(tables).groupby(level=0).mean().set_axis(X.columns.rename("feature"))
    return mean.sort_values("gini", ascending=False)
