"""DRIVE's SVM."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.svm import SVC
from timing import Timing, timed

from driverlab.models.drive import BatchedSVC


def bench_drive_svm() -> Timing:
    """Scoring a fold of the size that notebook 02 has."""
    X, labels = make_classification(14_000, 22, flip_y=0.2, random_state=0)
    svm = BatchedSVC().fit(X[:7000], labels[:7000])
    ours, ours_s = timed(lambda: svm.decision_function(X[7000:]))
    theirs, theirs_s = timed(lambda: SVC.decision_function(svm, X[7000:]))
    np.testing.assert_allclose(ours, theirs, atol=1e-9)
    return Timing("DRIVE's SVM, scoring 7,000 rows, against SVC", ours_s, theirs_s)
