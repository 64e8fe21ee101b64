"""The survival screen and the SVM."""

import numpy as np
import pandas as pd
from lifelines.statistics import logrank_test
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from timing import Timing, timed

from driverlab.evaluation import auc
from driverlab.models.svm import INNER_FOLDS, RbfSVM, svm_model
from driverlab.survival import logrank, survival_screen


def bench_survival_screen() -> Timing:
    """500 genes in 2,000 patients. Ours includes the permutation tests, which the baseline does not make."""
    rng = np.random.default_rng(0)
    patients = pd.DataFrame({"months": rng.exponential(120, 2000).round(1), "event": rng.random(2000) < 0.5})
    mutated = rng.random((500, 2000)) < np.geomspace(0.005, 0.3, 500)[:, None]
    carriers = pd.DataFrame(np.argwhere(mutated), columns=["gene", "patient"])

    def loop() -> list[float]:
        months, event = patients.months.to_numpy(), patients.event.to_numpy()
        return [logrank_test(months[has], months[~has], event[has], event[~has]).p_value for has in mutated]

    screen, ours = timed(lambda: survival_screen(patients, carriers), repeats=3)
    expected, baseline = timed(loop)
    for p_values in logrank(patients, carriers).p_value, screen.p_value[screen.test == "log-rank"]:
        np.testing.assert_allclose(p_values, np.take(expected, p_values.index), rtol=1e-9)
    return Timing("Survival screen of 500 genes", ours, baseline)


def _variants(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Correlated features and a curved boundary, on which an SVM has about the paper's AUC."""
    shape = {"n_informative": 20, "n_redundant": 30, "n_clusters_per_class": 4}
    X, y = make_classification(rows, columns, **shape, flip_y=0.1, weights=[0.67], random_state=0)
    return scale(X), y


def bench_svm_fit() -> Timing:
    """30,000 x 80, with the AUC on 10,000 more rows. The baseline is run in full, and takes minutes."""
    X, y = _variants(40_000, 80)
    blocks, exact = RbfSVM(), CalibratedClassifierCV(SVC(), cv=INNER_FOLDS, ensemble=False)
    _, ours = timed(lambda: blocks.fit(X[:30_000], y[:30_000]))
    _, baseline = timed(lambda: exact.fit(X[:30_000], y[:30_000]))
    aucs = [auc(y[30_000:], model.predict_proba(X[30_000:])[:, 1]) for model in (blocks, exact)]
    assert abs(aucs[0] - aucs[1]) <= 0.005, aucs
    return Timing("SVM fit, 30,000 x 80", ours, baseline)


def bench_svm_at_the_papers_size() -> Timing:
    """The whole pipeline, with 3% of values missing. The baseline is linear growth from a fifth of it."""
    X, y = _variants(92_988, 65)
    X[np.random.default_rng(0).random(X.shape) < 0.03] = np.nan
    model, ours = timed(lambda: svm_model().fit(X[:87_988], y[:87_988]))
    assert auc(y[87_988:], model.predict_proba(X[87_988:])[:, 1]) > 0.9
    _, fifth = timed(lambda: svm_model().fit(X[:17_598], y[:17_598]))
    return Timing("SVM pipeline, 87,988 x 65, against linear growth", ours, 5 * fifth)
