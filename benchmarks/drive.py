"""DRIVE: its SVM, and hot spots and scores for a cohort of ten times the usual size."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.svm import SVC
from timing import Timing, timed

from driverlab.cohort.model import Cohort
from driverlab.cohort.pooled import pooled_tcga
from driverlab.genes.hotspots import find_hotspots
from driverlab.models.drive import BatchedSVC
from driverlab.models.drive_scores import drive_scores


def bench_drive_svm() -> Timing:
    """Scoring a fold of the size that notebook 02 has."""
    X, labels = make_classification(14_000, 22, flip_y=0.2, random_state=0)
    svm = BatchedSVC().fit(X[:7000], labels[:7000])
    ours, ours_s = timed(lambda: svm.decision_function(X[7000:]))
    theirs, theirs_s = timed(lambda: SVC.decision_function(svm, X[7000:]))
    np.testing.assert_allclose(ours, theirs, atol=1e-9)
    return Timing("DRIVE's SVM, scoring 7,000 rows, against SVC", ours_s, theirs_s)


def _tenth_and_whole() -> tuple[Cohort, Cohort]:
    whole = pooled_tcga()
    return whole.with_samples(whole.samples[::10]), whole


def bench_find_hotspots() -> Timing:
    tenth, whole = _tenth_and_whole()
    _, tenth_s = timed(lambda: find_hotspots(tenth), repeats=2)
    _, whole_s = timed(lambda: find_hotspots(whole))
    return Timing("find_hotspots, 5,330 exomes, against linear growth", whole_s, 10 * tenth_s)


def bench_drive_scores() -> Timing:
    tenth, whole = _tenth_and_whole()
    _, tenth_s = timed(lambda: drive_scores(tenth), repeats=2)  # the first call may train the forest
    _, whole_s = timed(lambda: drive_scores(whole), repeats=2)
    return Timing("DRIVE's scores, 5,330 exomes, against linear growth", whole_s, 10 * tenth_s)
