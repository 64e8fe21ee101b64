"""Overall survival from a user's clinical table, matched to a cohort's patients."""

import re
from pathlib import Path

import pandas as pd

from driverlab.cohort.model import Cohort
from driverlab.cohort.patients import patient_in_name
from driverlab.errors import InputError
from driverlab.formats.columns import HEADINGS, find_column
from driverlab.formats.tables import read_table
from driverlab.formats.text import as_text, by_value, is_blank, plain_name, some, to_numbers

MONTHS_IN = {"month": 1, "day": 12 / 365.25, "week": 7 * 12 / 365.25, "year": 12}
LONGEST_MONTHS = 600  # no study follows patients for longer
_IDS = [*HEADINGS["patient"], *HEADINGS["sample"], "submitterid", "id"]
_STATUSES = str.split(
    "osstatus overallsurvivalstatus osevent survivalstatus vitalstatus donorvitalstatus patientsvitalstatus "
    "os overallsurvival event death dead deceased died fustat status"
)
_TIME_WORDS = str.split(
    "os ostime overallsurvival overallsurvivaltime survival survivaltime survtime time timetoevent futime "
    "followup followuptime"
)
_WITH_UNIT = [
    name
    for word in [*_TIME_WORDS, ""]
    for unit in MONTHS_IN
    for name in (f"{word}{unit}s", f"{word}in{unit}s", f"{word}{unit}s"[:-1] * bool(word), f"{unit}s{word}")
    if name
]
# TCGA and ICGC keep the days of the dead and of the living in two columns.
_DAYS_OF_DEAD = ["daystodeath", "deathdaysto", "donorsurvivaltime"]
_DAYS_OF_ALL = ["daystolastfollowup", "lastcontactdaysto", "donorintervaloflastfollowup"]
_KNOWN = {*_IDS, *_STATUSES, *_WITH_UNIT, *_TIME_WORDS, *_DAYS_OF_DEAD, *_DAYS_OF_ALL}
_DEAD = re.compile(r"1|true|yes|event|dod|doc|expired|(dead|deceased|died|death).*")
_ALIVE = re.compile(r"0|false|no|ned|awd|(alive|living|censored|lost).*")


def read_survival(path: str | Path, cohort: Cohort) -> tuple[pd.DataFrame, list[str]]:
    """By sequenced patient with follow-up: months, and event (1 for death from any cause); and notes.

    Patients of the table who are not in the cohort are left out: nobody knows whether they are wild type.
    """
    table, name = read_table(path, _KNOWN), Path(path).name
    headings = some(table.attrs.pop("headings"), 12)
    if table.empty:
        raise InputError(f"{name} has a header and no patients.")
    patient = _patients(table, cohort, name)
    strangers, table = patient.isna().sum(), table[patient.notna()]
    # `OS` heads the status in some tables, and the time in others.
    columns = (find_column(table, [heading]) for heading in _STATUSES)
    status = next((column for column in columns if column is not None and column.nunique() <= 10), None)
    if status is None:
        raise InputError(f"{name} has no column of survival status, such as OS_STATUS. It has: {headings}.")
    event = _events(status)
    months, used = _months(table.drop(columns=status.name), event)
    if months is None:
        raise InputError(f"{name} has no column of survival time, such as OS_MONTHS. It has: {headings}.")
    for value, group in [(1, "dead"), (0, "living")]:
        if (event == value).sum() > 2 and months[event == value].isna().all():
            raise InputError(f"Column {used} of {name} has no time for any {group} patient.")
    known = pd.DataFrame({"patient": patient, "months": months, "event": event}).dropna().query("months >= 0")
    known = known.drop_duplicates().set_index("patient").astype({"event": int})
    if known.index.has_duplicates:
        twice = some(known.index[known.index.duplicated()].unique())
        raise InputError(f"In {name}, rows of one patient disagree in {used} or {status.name!r}: {twice}.")
    notes = [
        f"Survival was read from {used} and {status.name!r}. {len(known):,} of "
        f"{len(cohort.sample_table):,} sequenced patients have a status and a time that is not negative."
    ]
    notes += [f"Rows that match no sequenced tumour were left out: {strangers:,}."] * bool(strangers)
    return known, notes


def _patients(table: pd.DataFrame, cohort: Cohort, name: str) -> pd.Series:
    """Each row's patient in the cohort, by the column of ids that matches the most."""
    patients = cohort.sample_table.patient
    known = dict(zip(patients, patients, strict=True)) | patients.to_dict()
    ids = [column for heading in _IDS if (column := find_column(table, [heading])) is not None]
    matches = [
        (column, by_value(column, lambda text: known.get(text) or known.get(patient_in_name(text)), object))
        for column in ids or [as_text(table.iloc[:, 0])]
    ]
    column, matched = max(matches, key=lambda pair: pair[1].nunique())
    if matched.isna().all():
        raise InputError(
            f"No id in column {column.name!r} of {name} ({some(column.unique(), 3)}) is a sample or patient "
            f"of the cohort ({some(cohort.samples, 3)}). A --samples table with both columns can link them."
        )
    return matched


def _events(status: pd.Series) -> pd.Series:
    def event(text: str) -> float | None:
        word = re.sub(r"^\d\s*[:=-]\s*|[.,]0+$", "", text).lower()  # in `1:DECEASED` the word decides
        if is_blank(word):
            return None
        if not (_DEAD.fullmatch(word) or _ALIVE.fullmatch(word)):
            raise InputError(
                f"Column {status.name!r}, row {(status == text).idxmax()}: {text!r} says neither dead "
                "(1, Dead, 1:DECEASED) nor alive (0, Alive, 0:LIVING)."
            )
        return float(bool(_DEAD.fullmatch(word)))

    return by_value(status, event, float)


def _months(table: pd.DataFrame, event: pd.Series) -> tuple[pd.Series | None, str]:
    """The time in months, and the columns and unit that gave it."""
    column = find_column(table, _WITH_UNIT)
    pair = [find_column(table, names) for names in (_DAYS_OF_DEAD, _DAYS_OF_ALL)]
    if column is None and (days := [part for part in pair if part is not None]):
        of_dead, of_all = (event * float("nan") if part is None else _numbers(part) for part in pair)
        time = of_dead.where(event == 1, of_all).fillna(of_all if pair[0] is None else of_dead)
        return time * MONTHS_IN["day"], " or ".join(repr(part.name) for part in days)
    column = find_column(table, _TIME_WORDS) if column is None else column
    if column is None:
        return None, ""
    time = _numbers(column)
    unit = next((unit for unit in MONTHS_IN if unit in plain_name(column.name)), None)
    if unit is None and time.max() > LONGEST_MONTHS:
        return time * MONTHS_IN["day"], f"{column.name!r} (days, since it reaches {time.max():,.0f})"
    if unit is None:
        raise InputError(
            f"Column {column.name!r} could hold days, months or years. Name it OS_DAYS or OS_MONTHS."
        )
    if time.max() * MONTHS_IN[unit] > 2 * LONGEST_MONTHS:
        raise InputError(f"Column {column.name!r} reaches {time.max():,.0f}, which cannot be {unit}s.")
    return time * MONTHS_IN[unit], repr(column.name)


def _numbers(column: pd.Series) -> pd.Series:
    return to_numbers(column.mask(column == "-Inf", ""))  # R's greatest of no follow-up dates
