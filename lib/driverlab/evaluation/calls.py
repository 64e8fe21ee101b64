"""The metrics of hard calls, and the threshold that turns scores into calls."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from driverlab.errors import InputError


def as_binary(values: ArrayLike, name: str) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    if not ((array == 0) | (array == 1)).all():
        raise InputError(f"The {name} must all be 1 (driver) or 0 (passenger).")
    return array


def metrics_of_counts(tp: Any, called: Any, drivers: Any, rows: Any) -> dict[str, np.ndarray]:
    """From counts of true positives, driver calls, drivers and rows, in arrays of any one shape."""
    fp, fn = called - tp, drivers - tp
    tn = rows - called - fn
    with np.errstate(invalid="ignore"):
        sensitivity, specificity, ppv, npv = tp / drivers, tn / (tn + fp), tp / called, tn / (tn + fn)
        mcc = (tp * tn - fp * fn) / np.sqrt(called * drivers * (tn + fp) * (tn + fn))
        return {
            "accuracy": (tp + tn) / rows,
            "sensitivity": sensitivity,
            "specificity": specificity,
            "ppv": ppv,
            "npv": npv,
            "composite": sensitivity + specificity + ppv + npv,
            "mcc": np.nan_to_num(mcc),
            "f1": 2 * tp / (called + drivers),
            "balanced_accuracy": (sensitivity + specificity) / 2,
        }


def call_metrics(labels: ArrayLike, calls: ArrayLike) -> pd.DataFrame | pd.Series:
    """The metrics of hard calls: a Series for one vector of calls, or a row for each column of a table.

    They are accuracy, sensitivity, specificity, ppv, npv, composite (the sum of those four), mcc, f1 and
    balanced_accuracy. A rate of no cases is NaN; an undefined MCC is 0, as in scikit-learn.
    """
    y, table = as_binary(labels, "labels"), pd.DataFrame(calls)
    called = as_binary(table, "calls")
    found = pd.DataFrame(metrics_of_counts(y @ called, called.sum(axis=0), y.sum(), len(y)), table.columns)
    return found.iloc[0].rename(None) if np.ndim(calls) == 1 else found


def threshold_sweep(labels: ArrayLike, scores: ArrayLike, thresholds: ArrayLike) -> pd.DataFrame:
    """By threshold, the `call_metrics` of calling every score above it a driver."""
    y, score, cuts = as_binary(labels, "labels"), np.asarray(scores), np.asarray(thresholds)
    tp, called = (len(s) - np.searchsorted(np.sort(s), cuts, "right") * 1.0 for s in (score[y == 1], score))
    return pd.DataFrame(metrics_of_counts(tp, called, y.sum(), len(y)), pd.Index(cuts, name="threshold"))


def best_threshold(labels: ArrayLike, scores: ArrayLike, metric: str = "balanced_accuracy") -> float:
    """The cut, midway between two scores, at which `score > cut` is best.

    For a fair threshold, pass held-out scores of the training rows, never those of the test rows.
    """
    levels = np.unique(scores)
    cuts = np.append((levels[:-1] + levels[1:]) / 2, levels[-1])
    return float(threshold_sweep(labels, scores, cuts)[metric].idxmax())
