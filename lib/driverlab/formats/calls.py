"""A table of mutations under our column names, with its producer's conventions applied."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from driverlab.errors import InputError
from driverlab.formats import annovar, frequencies, funcotator, gdc, varscan, vep
from driverlab.formats.columns import HEADINGS, find_places, first_filled, holds_a_value
from driverlab.formats.text import as_text, by_value, is_blank, plain_name, some, with_values

REQUIRED = {
    "chrom": "Chromosome",
    "pos": "Start_Position",
    "ref": "Reference_Allele",
    "alt": "Tumor_Seq_Allele2",
}
_STAND_INS = [("sample", "patient"), ("sample", "case_id"), ("alt", "other_allele")]
_LISTED = frozenset(name for names in HEADINGS.values() for name in names)
_OF_PRODUCERS = [
    annovar.ANNOVAR_HEADING,
    frequencies.FREQUENCY_HEADING,
    funcotator.FUNCOTATOR_HEADING,
    gdc.GDC_HEADING,
    varscan.VARSCAN_HEADING,
]
_PATTERN = re.compile("|".join(_OF_PRODUCERS))


class NoMutationTable(InputError):
    """The file holds something else than mutations, such as patients or copy numbers."""


class CallHeadings:
    """The plain headings that are worth reading from a table of mutations."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self._names = _LISTED | set(map(plain_name, given.values()))

    def __contains__(self, name: object) -> bool:
        return name in self._names or _PATTERN.fullmatch(str(name)) is not None


class TableCalls(NamedTuple):
    """`is_one_tumour` says that the producer writes a file for each tumour, with no column to name it."""

    calls: pd.DataFrame
    frequency_headings: list[str]
    is_one_tumour: bool


def check_headings(headings: list[str], given: Mapping[str, str], name: str) -> None:
    """Refuse a table that lacks a column which every call needs."""
    vep.refuse_tab_output(headings, name)
    found = set(find_places(headings, given))
    if "other_allele" in found:
        found.add("alt")
    if missing := [column for column in REQUIRED if column not in found]:
        has_site, has_change = found & {"chrom", "pos"}, found & {"ref", "alt", "protein_change"}
        has_classed_sites = {"chrom", "pos", "variant_class"} <= found
        fault = InputError if (has_site and has_change) or has_classed_sites else NoMutationTable
        wanted = ", ".join(f"{REQUIRED[column]} (or {column})" for column in missing)
        raise fault(f"{name} has no column {wanted}. {column_advice(headings, missing)}")
    check_given(given, headings, name)


def without_outranked(names: list[str], first_row: list[str], given: Mapping[str, str]) -> list[str]:
    """The headings, with "" for each that need not be read, since a more trusted column has a value."""
    needed, outranked = {0}, set()
    for column, (best, *others) in find_places(names, given).items():
        is_settled = (
            column != "population_frequency" and best < len(first_row) and not is_blank(first_row[best])
        )
        needed.update([best] if is_settled else [best, *others])
        outranked.update(others)
    is_of_producer = [_PATTERN.fullmatch(plain_name(name)) is not None for name in names]
    return [
        "" if at in outranked - needed and not is_of_producer[at] else name for at, name in enumerate(names)
    ]


def check_given(given: Mapping[str, str], headings: list[str], name: str) -> None:
    present = set(map(plain_name, headings))
    for column, heading in given.items():
        if plain_name(heading) not in present:
            raise InputError(f"{name} has no column {heading!r} for {column}. It has: {some(headings, 20)}.")


def column_advice(headings: Iterable[object], missing: list[str]) -> str:
    options = " ".join(f"--column {column}=HEADING" for column in missing)
    return f"Its headings are: {some(headings, 20)}. Say which to use with {options} (columns= in Python)."


def under_short_names(table: pd.DataFrame, given: Mapping[str, str], name: str) -> TableCalls:
    """The columns of `HEADINGS` that a table has, as text. Its headings have passed `check_headings`."""
    places = find_places(list(table.columns), given)
    frequency, frequency_headings = _population_frequency(table, places.pop("population_frequency", []))
    calls = {column: first_filled(table, found) for column, found in places.items()}
    for column, stand_in in _STAND_INS:
        if column not in calls and stand_in in calls:
            calls[column] = calls[stand_in]
    if frequency is not None:
        calls["population_frequency"] = frequency
    frame = pd.DataFrame(calls, copy=False)
    frame = annovar.with_conventions(frame, table, name)
    frame = funcotator.with_conventions(frame, table)
    frame = gdc.with_conventions(frame, table)
    frame = varscan.with_conventions(frame)
    return TableCalls(frame, frequency_headings, annovar.wrote(table) or varscan.wrote(table))


def _population_frequency(table: pd.DataFrame, places: list[int]) -> tuple[pd.Series | None, list[str]]:
    """Each row's first frequency among these columns, and the headings of those that gave any."""
    frequency, used = None, []
    for column in filter(holds_a_value, (as_text(table.iloc[:, place]) for place in places)):
        if frequency is not None:
            further = column[by_value(frequency, is_blank, bool) & ~by_value(column, is_blank, bool)]
            if further.empty:
                continue
            column = with_values(frequency, further).rename(column.name)
        frequency = column
        used.append(str(column.name))
    return frequency, used
