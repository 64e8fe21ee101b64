"""A user's table, as it was saved: any common separator, gzipped or xlsx, under titles and comments."""

import io
import warnings
import zipfile
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from driverlab.errors import InputError
from driverlab.formats.delimited import (
    HEADER_SEARCH,
    Header,
    first_lines,
    opened,
    read_delimited,
    refuse_if_long,
    split,
)
from driverlab.formats.text import TEXT, cell_text, plain_name

SEPARATORS = "\t,;| "


def read_table(path: str | Path, known: Collection[str] = (), header: Header | None = None) -> pd.DataFrame:
    """Every cell as stripped text, "" where empty, indexed by the row number that a spreadsheet shows.

    `known` lists headings in the form of `plain_name`. If given, the header is the line with the most of
    them, and only their columns are read. `attrs["headings"]` lists all the headings.
    """
    path = Path(path).expanduser()
    sheet = _best_sheet(path, known) if is_workbook(path) else None
    lines = first_lines(path) if sheet is None else []
    if header is None:
        header = _find_header(_splits(lines) if sheet is None else {"\t": sheet}, known)
    if header is None:
        raise InputError(f"{path.name} is empty.")
    places = [i for i, name in enumerate(header.names) if i == 0 or not known or plain_name(name) in known]
    if sheet is None and any(lines[header.row :]):
        refuse_if_long(path, lines[header.row :], header.row)
        table = read_delimited(path, header, places, quoted=header.separator != "\t")
    else:
        rows = (sheet or [])[header.row :]
        numbers = pd.RangeIndex(len(rows)) + header.row + 1
        table = pd.DataFrame({i: [row[i] for row in rows] for i in places}, numbers, dtype=TEXT)
    table = _data_rows(table, [header.names[i] for i in places], path)
    table.index.name = "row"
    if "" in table:
        table = table.loc[:, [bool(name) or (cells != "").any() for name, cells in table.items()]]
    table.attrs["headings"] = [name for name in header.names if name]
    return table


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def _splits(lines: list[str]) -> dict[str, list[list[str]]]:
    # A space separates columns only where nothing else could, since names and titles hold spaces.
    last = next((line for line in reversed(lines) if line.strip()), "")
    separators = SEPARATORS[:-1] if any(mark in last for mark in SEPARATORS[:-1]) else SEPARATORS
    lines = ["" if line.startswith("##") else line for line in lines]
    return {separator: [split(line, separator) for line in lines] for separator in separators}


def _find_header(splits: dict[str, list[list[str]]], known: Collection[str]) -> Header | None:
    """The line with the most known headings, or else the first that is as wide as the table."""
    candidates = []
    for separator, rows in splits.items():
        top = [(number, cells) for number, cells in enumerate(rows, 1) if any(cells)]
        top = top[: HEADER_SEARCH + sum(cells[0].startswith("#") for _, cells in top[:1000])]
        widths = [len(cells) for _, cells in top if not cells[0].startswith("#")] or [0]
        width = max(widths, key=widths.count)
        for number, cells in top:
            hits = len({plain_name(cell) for cell in cells}.intersection(known)) if known else 0
            is_wide = len(cells) >= width - 1 and sum(map(bool, cells)) > max(width / 2, 1)
            is_comment = cells[0].startswith("#")
            merit = (min(hits, 2), not is_comment, hits, is_wide, is_wide and separator != " " and width)
            candidates.append((merit, Header(number, cells, separator)))
    if not candidates:
        return None
    header = max(candidates, key=lambda candidate: candidate[0])[1]
    below = [cells for cells in splits[header.separator][header.row :][:HEADER_SEARCH] if any(cells)]
    if below and all(len(cells) == len(header.names) + 1 for cells in below):
        # R gives its row names no heading; other programs end each row with a separator.
        numbered = all(cells[0].isdigit() for cells in below) and len({c[0] for c in below}) == len(below)
        has_row_names = numbered or any(cells[-1] for cells in below)
        return header._replace(names=["", *header.names] if has_row_names else [*header.names, ""])
    return header


def _best_sheet(path: Path, known: Collection[str]) -> list[list[str]]:
    """The rows of the sheet with the most known headings, or of the first that holds anything."""
    import openpyxl  # slow to import, and seldom needed

    with opened(path), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about formatting that it does not keep
        try:
            book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
            sheets = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs record a wrong size
                sheets.append([[cell_text(value) for value in row] for row in sheet.values])
        except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
            raise InputError(f"{path.name} is cut off, or is not an xlsx workbook.") from error

    def merit(rows: list[list[str]]) -> tuple[int, bool]:
        hits = (sum(plain_name(cell) in known for cell in row) for row in rows[:HEADER_SEARCH])
        return max(hits, default=0), any(map(any, rows))

    rows = max(sheets, key=merit)
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _data_rows(table: pd.DataFrame, names: list[str], path: Path) -> pd.DataFrame:
    """Name the columns. Leave out empty rows, comments, and the header's repeats in joined files."""
    first, *others = (table[place].array for place in table)
    is_empty = np.logical_and.reduce(
        [table.iloc[:, 0].str.fullmatch("(#.*)?"), *(cells == "" for cells in others)]
    )
    is_header = first.isin(names) & (others[0].isin(list(set(names) - {""})) if others else True)
    if is_header.any() and (changed := (table[is_header] != names).any(axis=1)).any():
        raise InputError(f"{path.name}, row {changed.idxmax()}: a second header, with other columns.")
    left_out = is_empty | is_header
    return (table[~left_out] if left_out.any() else table).set_axis(names, axis=1, copy=False)
