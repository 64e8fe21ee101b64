"""Tables as files for a spreadsheet, and as text for a reader."""

from numbers import Integral, Real
from pathlib import Path

import numpy as np
import pandas as pd


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a TSV in which text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = table.reset_index(drop=not has_row_labels(table), allow_duplicates=True)
    for position in range(table.shape[1]):
        column = table.iloc[:, position]
        if not pd.api.types.is_numeric_dtype(column):
            formulas = {text: f"'{text}" for text in column.dropna().unique() if _looks_like_formula(text)}
            if formulas:
                table.isetitem(position, column.astype(object).replace(formulas))
    table.to_csv(path, sep="\t", index=False, float_format="%.6g")


def _looks_like_formula(text: object) -> bool:
    return (
        isinstance(text, str)
        and text != "-"
        and text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    )


def has_row_labels(table: pd.DataFrame) -> bool:
    return table.index.names != [None] or not pd.api.types.is_integer_dtype(table.index)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as text, under headings in words. No small number is rounded to 0."""
    shown = table.astype(object).map(_cell).rename(columns=_heading)
    return shown.rename_axis(index=[_heading(name) for name in shown.index.names])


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
