"""Checks of notebook 03's parameters, however they were given."""

import re

import pandas as pd

from driverlab.datasets.symbols import resolve_listed
from driverlab.errors import InputError
from driverlab.formats.effects import short_change

ANY_CHANGE = "any"
AGES = (30, 80)  # beyond these, one age group has hardly a patient
MIN_POSITIVES = 30  # three in each of ten folds


def check_numbers(age_cutoff: float, min_patients: int, min_cancer_types: int) -> None:
    if type(age_cutoff) not in (int, float) or not AGES[0] <= age_cutoff <= AGES[1]:
        raise InputError(f"age_cutoff must be an age from {AGES[0]} to {AGES[1]}, not {age_cutoff!r}.")
    # An SNV of one patient does not recur, and there are millions of those.
    limits = [("min_patients", min_patients, 2), ("min_cancer_types", min_cancer_types, 1)]
    for name, value, lowest in limits:
        if type(value) is not int or value < lowest:
            raise InputError(f"{name} must be a whole number of {lowest} or more, not {value!r}.")


def tidy_marker(gene: str, protein_change: str) -> tuple[str, str]:
    """The approved symbol, and the change as `R248Q` or `any`, from the usual ways to write them."""
    if not isinstance(gene, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9.-]{0,29}", gene.strip()):
        raise InputError(f"gene must be one symbol, such as TP53, not {gene!r}.")
    symbol = resolve_listed(pd.Series([gene.strip()])).item()
    written = str(protein_change).strip()
    if written.lower() == ANY_CHANGE:
        return symbol, ANY_CHANGE
    change = short_change(written)
    if "," in written or not re.fullmatch(r"[A-Z*]\d{1,6}[A-Z*]", change):
        raise InputError(
            f"protein_change must be one substitution, such as R248Q or p.Arg248Gln, or `{ANY_CHANGE}`, "
            f"not {protein_change!r}."
        )
    return symbol, change


def check_positives(labels: pd.Series) -> None:
    if labels.sum() < MIN_POSITIVES:
        raise InputError(
            f"The rule leaves {labels.sum()} coding positives, and the folds need {MIN_POSITIVES}. "
            "Lower min_patients or min_cancer_types."
        )
