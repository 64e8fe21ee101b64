"""Columns of a user's text: comparing names, and reading numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from driverlab.errors import InputError

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)  # ten times faster than columns of Python strings
CHROMOSOMES = [*map(str, range(1, 23)), "X", "Y"]
SPREADSHEET_ERROR = r"#(N/A|NULL!|VALUE!|DIV/0!|REF!|NAME\?|NUM!)"  # a value, and no comment
_BLANK = re.compile(
    r"|[-.?–—]+|'--|n\.?/?a\.?|nan|null|none|nd|missing|_*unknown_*|not (available|applicable|reported)"
    rf"|\[.*\]|{SPREADSHEET_ERROR}|<na>",
    re.IGNORECASE,
)
_POINT = r"[-+]?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d*)?([eE][-+]?\d+)?"
_COMMA = r"[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d*)?([eE][-+]?\d+)?"


@lru_cache(10_000)
def plain_name(name: object) -> str:
    """A heading without case, spaces or punctuation: `Start_Position` and `start position` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(name)).lower())


def is_blank(value: str) -> bool:
    """Whether a cell is one of the ways to write "no value". Never ask this of a sample's name."""
    return _BLANK.fullmatch(value) is not None


def by_value(column: pd.Series, function: Callable[[str], object], dtype: object = TEXT) -> pd.Series:
    """Like `Series.map`, calling the function once for each distinct value."""
    codes, values = pd.factorize(column)
    results = [function(value) for value in values.tolist()]
    if column.dtype == dtype == TEXT and results == values.tolist():
        return column
    return pd.Series(results, dtype=dtype).take(codes).set_axis(column.index)


def is_among(column: pd.Series, names: Iterable[str]) -> pd.Series:
    """Like `Series.isin`, which is slow for `TEXT` and thousands of names."""
    return by_value(column, set(names).__contains__, bool)


def with_values(column: pd.Series, values: pd.Series) -> pd.Series:
    """A column with a sorted index, with `values` at their labels. Assigning to `TEXT` is much slower."""
    if values.empty:
        return column
    order = np.arange(len(column))
    order[column.index.searchsorted(values.index)] = len(column) + np.arange(len(values))
    return (
        pd.concat([column, values.astype(column.dtype)], ignore_index=True).take(order).set_axis(column.index)
    )


def is_bare(column: pd.Series) -> bool:
    """A quick test that no cell of `TEXT` holds a space or a quote, by the lowest of its (signed) bytes."""
    buffers = (chunk.buffers()[2] or b"" for chunk in pa.chunked_array(pa.array(column)).chunks)
    return all(np.frombuffer(data, np.int8).min(initial=127) > ord('"') for data in buffers)


def as_text(column: pd.Series) -> pd.Series:
    """A column of any type as stripped text, with "" for what is missing, and 17.0 as `17`."""
    if isinstance(column.dtype, pd.StringDtype):
        text = column if column.dtype == TEXT and not column.hasnans else column.astype(TEXT).fillna("")
        return text if is_bare(text) else text.str.strip()
    if pd.api.types.is_integer_dtype(column):
        return column.astype("int64[pyarrow]").astype("large_string[pyarrow]").astype(TEXT).fillna("")
    codes, values = pd.factorize(column)
    text = pd.Series([*map(cell_text, values.tolist()), ""], dtype=TEXT, name=column.name)
    return text.take(codes).set_axis(column.index)  # a missing value has the code -1


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def to_numbers(column: pd.Series) -> pd.Series:
    """Floats, with NaN for blanks such as `NA`. The whole column decides between 1,234.5 and 1.234,5."""
    text = (
        column.astype(TEXT).str.replace("\u2212", "-").str.replace("[ '\u00a0\u202f\u2019]", "", regex=True)
    )
    has_digit = text.str.contains(r"\d")
    point, comma = (has_digit & text.str.fullmatch(pattern) for pattern in (_POINT, _COMMA))
    odd = column[~(point | comma)]
    _refuse(odd[~by_value(odd, is_blank, bool)], "is not a number")
    only_comma = comma & ~point
    if only_comma.any():
        _refuse(
            column[point & ~comma], f"has a decimal point, but {column[only_comma].iloc[0]!r} has a comma"
        )
        text = text.str.replace(".", "").str.replace(",", ".")
    elif comma[point].all():
        _refuse(column[point & text.str.contains(",")], "could have a decimal or a thousands comma")
    return text.str.replace(",", "").where(point | comma).astype(float)


def _refuse(cells: pd.Series, fault: str) -> None:
    if len(cells):
        raise InputError(f"Column {cells.name!r}, row {cells.index[0]}: {cells.iloc[0]!r} {fault}.")


def some(values: Iterable[object], most: int = 5) -> str:
    """The first few of a list, for a message."""
    names = [str(value) for value in values]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def chromosome_name(name: str) -> str:
    """`17` for `chr17` or `NC_000017.11`, `X` for 23, and "" for any other sequence than 1 to 22, X and Y."""
    name = unicodedata.normalize("NFKC", name).upper()
    if re.fullmatch(r"\d(\.\d+)?E\+0[01]", name):  # a spreadsheet's column in exponent notation
        name = f"{float(name):g}"
    short = re.sub(r"^(CHR(OM(OSOME)?)?|NC)?[ _]?0*|[.,]\d+$", "", name)
    short = {"23": "X", "24": "Y"}.get(short, short)
    return short if short in CHROMOSOMES else ""
