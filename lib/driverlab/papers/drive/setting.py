"""The notebook's parameters, and what can still be done with the few rows that some of them leave."""

import numpy as np
import pandas as pd

from driverlab.cohort.model import Cohort
from driverlab.datasets import genes
from driverlab.errors import InputError
from driverlab.evaluation import Fold, grouped_folds
from driverlab.papers.drive.paper import MODELS

# Of each class in a training fold. The MLP sets a tenth aside to stop early, and that must hold both.
FEWEST_IN_TRAINING = 10
CLASSIFIERS = {name.lower().replace(" ", "_"): name for name in MODELS.values()}


def checked_setting(msk: Cohort, cancer_type: str, classifier: str, max_burden: int) -> tuple[str, str]:
    """`cancer_type` and `classifier` in their usual case. Raises InputError for a value that is no choice."""
    with_list = set(msk.sample_table.cancer_type) & set(genes.bailey().cancer_type)
    if type(max_burden) is not int or max_burden < 1:
        raise InputError(f"max_burden must be a whole number above 0, not {max_burden!r}.")
    return (
        _one_of("cancer_type", cancer_type, ["all", *sorted(with_list)]),
        _one_of("classifier", classifier, list(CLASSIFIERS)),
    )


def _one_of(parameter: str, value: object, choices: list[str]) -> str:
    for choice in choices:
        if str(value).lower() == choice.lower():
            return choice
    raise InputError(f"{parameter} must be one of {', '.join(choices)}, not {value!r}.")


def require_both_classes(labels: pd.Series, cancer_type: str, max_burden: int) -> None:
    """Raise InputError unless even half of the rows are enough to train on."""
    drivers, needed = int(labels.sum()), 2 * FEWEST_IN_TRAINING
    passengers = len(labels) - drivers
    if min(drivers, passengers) < needed:
        raise InputError(
            f"With cancer_type {cancer_type} and max_burden {max_burden}, the rule labels {drivers:,} of "
            f"{len(labels):,} mutations as drivers. Cross-validation needs {needed} drivers and {needed} "
            "passengers: choose a commoner cancer type, such as BRCA or LUAD, or a higher max_burden."
        )


def folds_by_gene(rows: pd.DataFrame, n_folds: int, random_state: int = 0) -> list[Fold]:
    """The folds of whole genes that leave enough to train on, and both classes to test. There may be none."""
    labels = rows.label.to_numpy()

    def rarer_class(part: np.ndarray) -> int:
        return np.bincount(labels[part], minlength=2).min()

    folds = grouped_folds(labels, rows.gene, n_folds, random_state)
    return [
        (train, test)
        for train, test in folds
        if rarer_class(train) >= FEWEST_IN_TRAINING and rarer_class(test) > 0
    ]
