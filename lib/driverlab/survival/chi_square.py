"""The textbook log-rank test, as papers apply it."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from driverlab.survival.tables import carrier_matrix, followed


def _risk_sums(known: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each patient, the sums over times up to their own of d/n, w·n and w. See `logrank`."""
    _, time, leaving = np.unique(known.months, return_inverse=True, return_counts=True)
    d = np.bincount(time, known.event)
    n = leaving[::-1].cumsum()[::-1].astype(float)
    w = d * (n - d) / (n**2 * np.maximum(n - 1, 1))
    return np.cumsum(d / n)[time], np.cumsum(w * n)[time], np.cumsum(w)[time]


def logrank(survival: pd.DataFrame, carriers: pd.DataFrame, by: str = "gene") -> pd.DataFrame:
    """The chi-square log-rank test of every group at once: carriers, events, expected and p_value.

    At each time, with d events among n patients of whom m are carriers, the carriers expect d·m/n events
    with variance w·m·(n - m), where w = d(n - d) / (n²(n - 1)). Summing by carrier instead of by time
    makes the cost linear in the rows of `carriers`: the r-th last carrier to leave adds 2r - 1 to m².
    This is the textbook test, which misleads for small groups: see `survival_screen`.
    """
    known = followed(survival).sort_values("months", ascending=False)
    hazard, linear, square = _risk_sums(known)
    names, carries = carrier_matrix(known, carriers, by)
    group, row = carries.nonzero()
    rank = np.arange(len(group)) - np.searchsorted(group, group) + 1
    events = carries @ known.event.to_numpy()
    expected = carries @ hazard
    variance = np.bincount(group, linear[row] - (2 * rank - 1) * square[row], len(names))
    statistic = (events - expected) ** 2 / np.where(variance > 1e-9, variance, np.nan)
    columns = {
        "carriers": np.bincount(group, minlength=len(names)),
        "events": events.astype(int),
        "expected": expected,
        "p_value": chdtrc(1, statistic),
    }
    return pd.DataFrame(columns, names)
