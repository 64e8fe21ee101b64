"""The GDC_FILTER column, read as the GDC reads it when it makes its open-access MAFs."""

import pandas as pd

from driverlab.formats.columns import find_column
from driverlab.formats.text import TEXT, by_value, is_blank, plain_name

# What makes the GDC keep a flagged call, and the value that says so.
_RESCUES = {"hotspot": "y", "mc3overlap": "true", "gdcvalidsomatic": "true", "gdcvalidationstatus": "valid"}
_NEVER_RESCUED = {"gapfiller", "contest", "multiallelic", "nonselectedaliquot", "bcrduplicate", "badseq"}
_DESCRIPTIONS = {"nonexonic", "wgapair"}  # of the site or the sample: they cast no doubt on the call
HEADING = "|".join(["gdcfilter", *_RESCUES])


def with_conventions(calls: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The flags that count against a call join its filter. A rescued common variant is marked as such."""
    flags = find_column(table, ["gdcfilter"])
    if flags is None:
        return calls
    rescues = pd.DataFrame(
        {heading: _says(table, heading, yes) for heading, yes in _RESCUES.items()}, calls.index
    )
    failed = by_value(flags, lambda text: _failing(text, is_rescued=False))
    failed = failed.mask(rescues.any(axis=1), by_value(flags, lambda text: _failing(text, is_rescued=True)))
    filters = calls.get("filter", pd.Series("", calls.index, TEXT))
    if (is_failed := failed != "").any():
        filters = filters.mask(
            is_failed, (filters + ";" + failed).str.replace(r"^(PASS|\.)?;", "", regex=True)
        )
    is_common = by_value(flags, lambda text: "common" in text, bool) & ~rescues.hotspot
    common = pd.array(["", "TRUE"], TEXT).take(is_common.to_numpy(int))
    return calls.assign(filter=filters, common=common)


def _says(table: pd.DataFrame, heading: str, yes: str) -> pd.Series | bool:
    column = find_column(table, [heading])
    return column is not None and by_value(column, lambda text: text.lower() == yes, bool)


def _failing(flags: str, is_rescued: bool) -> str:
    words = [
        word for word in flags.split(";") if not is_blank(word) and plain_name(word) not in _DESCRIPTIONS
    ]
    return ";".join(word for word in words if not is_rescued or plain_name(word) in _NEVER_RESCUED)
