"""The paper's setting, and what it printed."""

import pandas as pd

from driverlab.claims import printed
from driverlab.models.drive import MAX_BURDEN

SETTING = {"cancer_type": "all", "classifier": "random_forest", "max_burden": MAX_BURDEN}
METRICS = ["auc", "precision", "recall"]
# The rows of Tables 1 and 2, by their names in claim ids.
MODELS = {"rf": "Random Forest", "gb": "Gradient Boosting", "knn": "KNN", "mlp": "MLP", "svm": "SVM"}
TOOLS = {"drive": "DRIVE", "chasmplus": "CHASMplus"}


def genie() -> pd.Series:
    """The size of the paper's data: tumours, and missense mutations."""
    return printed("drive.section2.1.{count}")


def table1() -> pd.DataFrame:
    """By model, the `METRICS`."""
    return _by_model(printed("drive.table1.msk.{model}.{metric}"), MODELS)


def table2() -> pd.DataFrame:
    """The `METRICS` of DRIVE and of CHASMplus."""
    return _by_model(printed("drive.table2.{model}.{metric}"), TOOLS)


def b_score_rank() -> int:
    return int(printed("drive.figure3b.b_score_rank"))


def _by_model(values: pd.Series, names: dict[str, str]) -> pd.DataFrame:
    return values.unstack().loc[list(names), METRICS].rename(index=names).rename_axis(columns=None)
