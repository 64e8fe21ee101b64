"""The GDC_FILTER column, read as the GDC reads it when it makes its open-access MAFs."""

from functools import cache

import pandas as pd

from driverlab.formats.columns import find_column
from driverlab.formats.text import TEXT, is_blank, plain_name, with_values

# What makes the GDC keep a flagged call, and the value that says so.
_RESCUES = {"hotspot": "y", "mc3overlap": "true", "gdcvalidsomatic": "true", "gdcvalidationstatus": "valid"}
_NEVER_RESCUED = {"gapfiller", "contest", "multiallelic", "nonselectedaliquot", "bcrduplicate", "badseq"}
_DESCRIPTIONS = {"nonexonic", "wgapair"}  # of the site or the sample: they cast no doubt on the call
GDC_HEADING = "|".join(["gdcfilter", *_RESCUES])


def with_conventions(calls: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The flags that count against a call join its filter. A rescued common variant is marked as such."""
    flags = find_column(table, ["gdcfilter"])
    if flags is None or (flags := flags[flags != ""]).empty:
        return calls
    rescues = pd.DataFrame({name: _says(table, name, yes, flags.index) for name, yes in _RESCUES.items()})
    failed = pd.Series(map(_failing, flags.tolist(), rescues.any(axis=1)), flags.index, TEXT)
    failed = failed[failed != ""]
    empty = pd.Series("", calls.index, TEXT)
    filters = calls.get("filter", empty)
    both = (filters[failed.index] + ";" + failed).str.replace(r"^(PASS|\.)?;", "", regex=True)
    common = pd.Series("TRUE", flags.index[flags.str.contains("common") & ~rescues.hotspot], TEXT)
    return calls.assign(filter=with_values(filters, both), common=with_values(empty, common))


def _says(table: pd.DataFrame, heading: str, yes: str, rows: pd.Index) -> pd.Series:
    column = find_column(table, [heading])
    return pd.Series(False, rows) if column is None else column[rows].str.lower() == yes


@cache
def _failing(flags: str, is_rescued: bool) -> str:
    words = [
        word for word in flags.split(";") if not is_blank(word) and plain_name(word) not in _DESCRIPTIONS
    ]
    return ";".join(word for word in words if not is_rescued or plain_name(word) in _NEVER_RESCUED)
