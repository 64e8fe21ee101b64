"""Tables as text for a reader."""

import re
from numbers import Integral, Real

import numpy as np
import pandas as pd

from driverlab.formats.tsv import has_row_labels


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as text, under headings in words. No small number is rounded to 0."""
    shown = table.astype(object).map(_cell)
    for position, name in enumerate(table.columns):
        if re.search(r"\b[pq]([_ -]|$)", str(name)):  # a p-value of 0 is one too small for a float
            shown.isetitem(position, shown.iloc[:, position].replace("0", "<1e-300"))
    if has_row_labels(table):
        names = [name or "" for name in table.index.names]
        shown = shown.reset_index(names=names, allow_duplicates=True)
    return shown.rename(columns=_heading).rename_axis(columns=[None] * shown.columns.nlevels)


def _heading(name: object) -> object:
    if not isinstance(name, str):
        return name
    words = name.replace("_value", "-value").split("_")
    return " ".join(
        word.upper() if word in ("auc", "mcc", "f1", "fdr", "ppv", "npv") else word for word in words
    )


def _cell(value: object) -> str:
    if pd.isna(value) is True:
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    number = float(value)
    if isinstance(value, Integral) or number.is_integer() or abs(number) >= 1000:
        return f"{number:,.0f}"
    if abs(number) < 0.001:
        return f"{number:.1e}"
    return f"{number:.3f}" if abs(number) < 10 else f"{number:.1f}"
