"""Precision and recall as DRIVE reports them, from a table of `held_out_scores`."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from driverlab.evaluation.calls import threshold_sweep
from driverlab.evaluation.ranking import fold_aucs


def rates_by_threshold(held_out: pd.DataFrame, thresholds: ArrayLike) -> pd.DataFrame:
    """By threshold: recall, precision if the classes were equal in size, and precision at their real mix."""
    sweep = threshold_sweep(held_out.label, held_out.score, thresholds)
    equal = sweep.sensitivity / (sweep.sensitivity + 1 - sweep.specificity)
    return pd.DataFrame({"precision": equal, "recall": sweep.sensitivity, "precision_real_mix": sweep.ppv})


def performance(held_out: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """By model: the mean auc of its folds, and `rates_by_threshold` at 0.5."""
    rows = {
        model: {"auc": np.mean(fold_aucs(table)), **rates_by_threshold(table, [0.5]).iloc[0]}
        for model, table in held_out.items()
    }
    return pd.DataFrame(rows).T.rename_axis("model")
