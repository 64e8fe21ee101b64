"""Do the carriers of a mutation live longer or shorter than other patients?

A survival table is indexed by patient and has `months` and `event` (1 if it happened, 0 if censored).
It may have `burden`, which is then adjusted for, and `cancer_type` and `panel`, which make strata.
A carrier table has a row for each `patient` and each thing that they carry, such as a mutated `gene`.
"""

from driverlab.survival.chi_square import logrank
from driverlab.survival.cohorts import cohort_survival
from driverlab.survival.cox import hazard_ratios
from driverlab.survival.screen import MIN_GROUP, q_values, survival_screen
from driverlab.survival.tables import followed, with_carriers

__all__ = [
    "MIN_GROUP",
    "cohort_survival",
    "followed",
    "hazard_ratios",
    "logrank",
    "q_values",
    "survival_screen",
    "with_carriers",
]
