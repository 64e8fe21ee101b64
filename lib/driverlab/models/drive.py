"""DRIVE (Akbar et al.): its imputed labels and its five classifiers."""

import numpy as np
import pandas as pd
from imblearn.pipeline import Pipeline, make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import gen_batches

from driverlab.cohort.model import Cohort
from driverlab.datasets import genes
from driverlab.errors import InputError
from driverlab.features.mutability import is_missense

CONDITIONS = ["in_vogelstein_gene", "significant_in_cancer_type", "under_max_burden"]
MAX_BURDEN = 500  # the paper's limit on a tumour's mutations, above which none is labelled a driver


def drive_labels(
    cohort: Cohort, cancer_type: str | None = None, max_burden: int = MAX_BURDEN
) -> pd.DataFrame:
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
    burden = rows["sample"].map(cohort.mutations["sample"].value_counts()).astype(int)
    rows = rows.assign(
        in_vogelstein_gene=rows.gene.isin(genes.vogelstein().index),
        significant_in_cancer_type=pairs.isin(pd.MultiIndex.from_frame(lists[["gene", "cancer_type"]])),
        under_max_burden=burden < max_burden,
    )
    return rows.assign(label=rows[CONDITIONS].all(axis=1).astype(int))


def once_per_cancer_type(labelled: pd.DataFrame) -> pd.DataFrame:
    """`drive_labels` without repeats, so that a thousand copies of one hot spot do not decide a model."""
    return labelled.drop_duplicates(["chrom", "pos", "alt", "cancer_type", "label"])


class BatchedSVC(SVC):
    """A two-class `SVC` with its default kernel, which scores rows by matrix products and not one by one."""

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        scores = [
            rbf_kernel(X[batch], self.support_vectors_, gamma=self._gamma) @ self.dual_coef_[0]
            for batch in gen_batches(len(X), 256)
        ]
        return np.concatenate(scores) + self.intercept_


def drive_models(trees: int = 100, random_state: int = 0) -> dict[str, Pipeline]:
    """The classifiers of Table 1, each undersampling, imputing and scaling its own training rows.

    The paper gives no settings, so these are scikit-learn's, but that the MLP learns faster and stops early.
    """
    classifiers = {
        "Random Forest": RandomForestClassifier(trees, random_state=random_state),
        "Gradient Boosting": HistGradientBoostingClassifier(max_iter=trees, random_state=random_state),
        "KNN": KNeighborsClassifier(),
        "MLP": MLPClassifier(learning_rate_init=0.01, early_stopping=True, random_state=random_state),
        "SVM": CalibratedClassifierCV(BatchedSVC(), cv=3, ensemble=False),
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
