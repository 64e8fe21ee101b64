"""Writing a table that is safe to open in a spreadsheet."""

from pathlib import Path
from typing import TextIO

import pandas as pd


def write_table(table: pd.DataFrame, path: Path | TextIO) -> None:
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
