"""Clinical tables as plain text, and what their headings and words mean."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from driverlab.errors import InputError
from driverlab.formats.cbioportal import find_study
from driverlab.formats.columns import HEADINGS, find_column
from driverlab.formats.tables import read_table
from driverlab.formats.text import as_text, by_value, is_blank, plain_name, some, to_numbers

ClinicalSource: TypeAlias = str | Path | pd.DataFrame | Sequence[str | Path]

# Each endpoint's names in headings, as `plain_name` gives them. Two pairs stand in for each other.
ENDPOINTS = {
    "overall": ["os", "overallsurvival"],
    "progression-free": ["pfs", "pfi", "progressionfreesurvival", "progressionfree", "progressfreesurvival"],
    "disease-specific": ["dss", "css", "diseasespecificsurvival"],
    "disease-free": ["dfs", "dfi", "diseasefreesurvival", "diseasefree"],
    "relapse-free": ["rfs", "relapsefreesurvival", "relapsefree", "recurrencefreesurvival"],
    "event-free": ["efs", "eventfreesurvival"],
}
_STANDS_IN = {"disease-free": "relapse-free", "relapse-free": "disease-free"}
MONTHS_IN = {"month": 1, "day": 12 / 365.25, "week": 7 * 12 / 365.25, "year": 12}
USUAL_MONTHS = 600  # studies end sooner, so a time with no unit that goes beyond this is in days
LONGEST_MONTHS = 900  # beyond this, the unit is wrong or the number is a code such as 999
LONGEST_MEDIAN_YEARS = 20  # of a column headed just `years`; beyond this, it is age

_GDC_PREFIXES = ["", "cases", "demographic", "diagnoses", "project", "followups"]
_SAMPLE_IDS = HEADINGS["sample"]
_PATIENT_IDS = [*HEADINGS["patient"], "submitterid", *HEADINGS["case_id"], "id"]
_CANCER_TYPES = [*HEADINGS["cancer_type"], "cancertypedetailed", "cancertypeacronym", "cancer", "type"]
_DEATH_STATUSES = str.split(
    "survivalstatus vitalstatus donorvitalstatus patientsvitalstatus event death dead deceased died fustat "
    "status"
)
_SURVIVAL_TIMES = ["survival", "survivaltime", "survtime"]
_ANY_TIMES = ["time", "timetoevent", "futime", "followup", "followuptime"]
# TCGA and ICGC keep the days of the dead and of the living apart.
_DAYS_TO_DEATH = ["daystodeath", "deathdaysto", "donorsurvivaltime"]
_DAYS_TO_VISIT = ["daystolastfollowup", "lastcontactdaysto", "donorintervaloflastfollowup", "daystofollowup"]
_USUAL_HEADINGS = {
    "age": "ageatdiagnosis diagnosisage ageatindex ageatinitialpathologicdiagnosis donorageatdiagnosis",
    "stage": "ajccpathologicstage ajccpathologictumorstage tumorstage tumourstage pathologicstage "
    "clinicalstage ajccclinicalstage figostage",
    "sex": "gender sexatbirth donorsex",
    "gender": "sex",
}

_DEAD = r"dod|doc|expired|(dead|deceased|died|death).*"
_NO_EVENT = r"0|false|no|ned|no event|(alive|living|censored|lost).*"
_OTHER_CAUSE = r"doc|.*(other cause|tumou?r free|without).*"
_RELAPSED = r"(progress|recur|relaps)(ed|red|ion|rence|e)?(/\w+)?|awd|alive with (disease|tumou?r)"
_FREE = r"(not?|never) (progress|recur|relaps)\w*|(disease|progression|relapse|recurrence|event)[ -]?free"


class Outcome(NamedTuple):
    """Row by row. `visits` has the months to a follow-up, where a table keeps those apart from deaths."""

    event: pd.Series
    months: pd.Series
    visits: list[pd.Series]
    columns: str


def endpoint_name(endpoint: str) -> str:
    """The key of `ENDPOINTS` for a name such as `PFS` or `progression-free`."""
    for name, spellings in ENDPOINTS.items():
        if plain_name(endpoint) in (plain_name(name), *spellings):
            return name
    raise InputError(f"endpoint must be one of {', '.join(ENDPOINTS)}, not {endpoint!r}.")


def read_clinical(source: ClinicalSource) -> dict[str, pd.DataFrame]:
    """By name, each table of a file, a list of files, or a cBioPortal or GDC folder. All cells are text."""
    if isinstance(source, pd.DataFrame):
        table = source.reset_index(drop=not any(source.index.names), allow_duplicates=True)
        table = table.set_axis(pd.RangeIndex(1, len(table) + 1)).rename(columns=str)
        tables = {"the clinical table": table.loc[:, ~table.columns.duplicated()].apply(as_text)}
    else:
        paths = [source] if isinstance(source, str | Path) else source
        files = [file for path in paths for file in clinical_files(Path(path).expanduser())]
        names = [file.name for file in files]
        is_told_by_name = len(set(names)) == len(names)
        tables = {
            file.name if is_told_by_name else f"{file.parent.name}/{file.name}": _read(file) for file in files
        }
    if not any(map(len, tables.values())):
        raise InputError(f"{some(tables) or 'The clinical table'} has a header and no patients.")
    return {name: table for name, table in tables.items() if len(table)}


def clinical_files(path: Path) -> Sequence[Path]:
    """The file itself, or the clinical tables of a folder."""
    if not path.is_dir():
        return [path]
    of_gdc = [path / name for name in ("clinical.tsv", "follow_up.tsv")]
    files = find_study(path).clinical or [
        *sorted(path.glob("data_clinical*.txt")),
        *filter(Path.exists, of_gdc),
    ]
    if not files:
        raise InputError(f"The folder {path.name} has no clinical table of cBioPortal or of the GDC.")
    return files


def _read(path: Path) -> pd.DataFrame:
    outcomes = [name for names in ENDPOINTS.values() for name in (*_statuses(names), *_with_units(names))]
    times = [*_with_units([*_SURVIVAL_TIMES, *_ANY_TIMES, ""]), *_DAYS_TO_DEATH, *_DAYS_TO_VISIT, *_ANY_TIMES]
    known = {*_spellings([*_SAMPLE_IDS, *_PATIENT_IDS, *_DEATH_STATUSES, *times]), *outcomes}
    # Known headings find the header, which then names all the columns to read.
    headings = read_table(path, known).attrs["headings"]
    table = read_table(path, known | set(map(plain_name, headings)))
    table.attrs.clear()
    table = table.loc[:, ~table.columns.duplicated()]
    # The GDC repeats a patient for each diagnosis, earlier cancers included.
    is_primary = _column(table, ["diagnosisisprimarydisease"])
    if is_primary is not None:
        of_diagnosis = [name for name in table if name.startswith("diagnoses.")]
        table.loc[is_primary.str.lower() == "false", of_diagnosis] = ""
    return table


def _spellings(names: Sequence[str]) -> list[str]:
    return [prefix + name for name in names for prefix in _GDC_PREFIXES]


def _column(table: pd.DataFrame, names: Sequence[str]) -> pd.Series | None:
    """The first of these columns that holds any value."""
    column = find_column(table, _spellings(names))
    return None if column is None or by_value(column, is_blank, bool).all() else column


def _columns(table: pd.DataFrame, names: Sequence[str]) -> list[pd.Series]:
    return [column for name in names if (column := _column(table, [name])) is not None]


def id_columns(table: pd.DataFrame) -> tuple[list[pd.Series], list[pd.Series]]:
    """The columns that name samples, and those that name patients. With neither, the first names patients."""
    samples, patients = (
        [column for name in _spellings(names) if (column := find_column(table, [name])) is not None]
        for names in (_SAMPLE_IDS, _PATIENT_IDS)
    )
    return samples, patients if samples or patients else [table.iloc[:, 0]]


def cancer_type_columns(table: pd.DataFrame) -> list[pd.Series]:
    return _columns(table, _CANCER_TYPES)


def named_column(table: pd.DataFrame, name: str) -> pd.Series:
    """The column with this heading, else with a usual heading for it, else the only one with this word."""
    wanted = plain_name(name)
    column = _column(table, [wanted, *_USUAL_HEADINGS.get(wanted, "").split()])
    if column is not None:
        return column
    similar = [heading for heading in table if wanted in re.split(r"[\W_]+", heading.lower())]
    columns = _columns(table, [plain_name(heading) for heading in similar])
    if len(columns) > 1:
        raise InputError(f"{name!r} could mean {some((column.name for column in columns), 12)}. Name one.")
    if not columns:
        raise InputError(f"No clinical column {name!r} has a value. The columns are: {some(table, 30)}.")
    return columns[0]


def typed(column: pd.Series) -> pd.Series:
    """Numbers if the column holds a measurement or only numbers, and else text. Blanks become NaN."""
    values = column.mask(by_value(column, is_blank, bool))
    distinct = pd.Series(values.dropna().unique(), dtype=object)
    is_number = distinct.str.fullmatch(r"[<>]?[-+]?[\d.,]+([eE][-+]?\d+)?\+?")
    # A word among many different numbers is a slip, and `to_numbers` names it.
    if is_number.all() or is_number.sum() > max(10, len(distinct) / 2):
        return to_numbers(column.str.strip("<>").str.removesuffix("+"))  # ages are published as >89 or 90+
    # Among words, `None` can be a treatment, and beside `+`, `-` is a result.
    is_word = (column.str.lower() == "none") | ((column == "-") & (column == "+").any())
    values = values.mask(is_word, column)
    spelling = values.groupby(values.str.lower().to_numpy()).transform("first")
    return spelling.astype(object)


def read_outcome(table: pd.DataFrame, endpoint: str, name: str) -> Outcome:
    """The status and time of one of `ENDPOINTS`. `name` stands for the table in messages."""
    code = ENDPOINTS[endpoint][0].upper()
    status = _status_column(table, endpoint)
    if status is None and endpoint in _STANDS_IN:
        endpoint = _STANDS_IN[endpoint]
        status = _status_column(table, endpoint)
    if status is None:
        others = [other for other in ENDPOINTS if _status_column(table, other) is not None]
        advice = f" Its endpoints (--endpoint) are: {', '.join(others)}." if others else ""
        raise InputError(
            f"{name} has no column of survival status, such as {code}_STATUS. "
            f"It has: {some(table, 12)}.{advice}"
        )
    times = _time_columns(table.drop(columns=status.name), endpoint)
    if not times:
        raise InputError(
            f"{name} has no column of survival time, such as {code}_MONTHS. It has: {some(table, 12)}."
        )
    event = _events(status, endpoint)
    months, used = zip(*(_months(column, code) for column in times), strict=True)
    return Outcome(event, months[0], list(months[1:]), f"{' or '.join(used)} and {status.name!r}")


def _time_columns(table: pd.DataFrame, endpoint: str) -> list[pd.Series]:
    """The column whose heading says most surely that it is the time, or those of deaths and of visits."""

    def first(names: Sequence[str]) -> list[pd.Series]:
        column = _column(table, names)
        return [] if column is None else [column]

    words = [word + end for word in ENDPOINTS[endpoint] for end in ("", "time")]
    if endpoint != "overall":
        return first([*_with_units(words), *words])
    words += _SURVIVAL_TIMES
    deaths, visits = first(_DAYS_TO_DEATH), _columns(table, _DAYS_TO_VISIT)
    both = deaths + visits if deaths and visits else []
    return (
        first(_with_units(words))
        or both
        or first([*words, *_with_units(_ANY_TIMES)])
        or deaths + visits[:1]
        or first([*_ANY_TIMES, *_with_units([""])])
    )


def _statuses(words: Sequence[str]) -> list[str]:
    return [word + end for end in ("status", "event") for word in words]


def _with_units(words: Sequence[str]) -> list[str]:
    names = []
    for word in words:
        for unit in MONTHS_IN:
            names += [f"{word}{unit}s", f"{word}in{unit}s", f"{unit}s{word}"]
            if word:  # alone, `year` or `day` is part of a date
                names.append(word + unit)
    return names


def _status_column(table: pd.DataFrame, endpoint: str) -> pd.Series | None:
    words = ENDPOINTS[endpoint]
    names = [*_statuses(words), *words, *(_DEATH_STATUSES if endpoint == "overall" else [])]
    # `OS` heads the status in some tables, and the time in others.
    for column in _columns(table, names):
        is_time = (
            plain_name(column.name) in words and column.str.fullmatch(r"0*[2-9][\d.,]*|\d\d[\d.,]*").any()
        )
        if not is_time and column.nunique() <= 10:
            return column
    return None


def _events(status: pd.Series, endpoint: str) -> pd.Series:
    meanings = [(_NO_EVENT, 0.0), (rf"1|true|yes|event|{_DEAD}", 1.0), ("awd", 0.0)]
    if endpoint == "disease-specific":
        meanings.insert(0, (_OTHER_CAUSE, 0.0))
    elif endpoint != "overall":
        meanings = [(_RELAPSED, 1.0), (_FREE, 0.0), *meanings]

    def event(text: str) -> float | None:
        code, word = re.findall(r"^(?:(\d)\s*[:=-]\s*)?(.*?)(?:[.,]0+)?$", text.lower(), re.DOTALL)[0]
        if is_blank(word):
            return None
        # In `1:DECEASED` the word decides. What counts as any other event is the study's choice.
        if code in ("0", "1") and endpoint != "overall":
            return float(code)
        for pattern, value in meanings:
            if re.fullmatch(pattern, word):
                return value
        raise InputError(
            f"Column {status.name!r}, row {(status == text).idxmax()}: {text!r} says neither that the event "
            "happened (1, Dead, 1:DECEASED) nor that it did not (0, Alive, 0:LIVING)."
        )

    return by_value(status, event, float)


def _months(column: pd.Series, code: str) -> tuple[pd.Series, str]:
    """The time in months, and how to name its column in a note."""
    time, heading = _numbers(column), plain_name(column.name)
    unit = next((unit for unit in MONTHS_IN if unit in heading), None)
    if heading.startswith("donor"):  # ICGC's times are days, and do not say so
        unit = "day"
    if unit is None and time.max() > USUAL_MONTHS:
        return time * MONTHS_IN["day"], f"{column.name!r} (days, since it reaches {time.max():,.0f})"
    if unit is None:
        raise InputError(
            f"Column {column.name!r} could hold days, months or years. Name it {code}_DAYS or {code}_MONTHS."
        )
    if heading == "years" and time.median() > LONGEST_MEDIAN_YEARS:
        raise InputError(f"Column {column.name!r} looks like age. If it is the time, name it {code}_YEARS.")
    if time.max() * MONTHS_IN[unit] > LONGEST_MONTHS:
        raise InputError(f"Column {column.name!r} reaches {time.max():,.0f}, which cannot be {unit}s.")
    return time * MONTHS_IN[unit], repr(column.name)


def _numbers(column: pd.Series) -> pd.Series:
    return to_numbers(column.mask(column == "-Inf", ""))  # R's greatest of no follow-up dates
