"""A user's table, as it was saved: any common separator, gzipped or xlsx, under titles and comments."""

import csv
import io
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from driverlab.cohort.text import TEXT, cell_text, is_bare, plain_name
from driverlab.errors import InputError

MAX_ROWS = 10_000_000
SEPARATORS = "\t,;| "
HEADER_SEARCH = 50  # lines other than comments among which the header must be
BLOCK = 2**22


class Header(NamedTuple):
    row: int  # from 1; 0 for a file without one
    names: list[str]
    separator: str = "\t"


def read_table(path: str | Path, known: Collection[str] = (), header: Header | None = None) -> pd.DataFrame:
    """Every cell as stripped text, "" where empty, indexed by the row number that a spreadsheet shows.

    `known` lists headings in the form of `plain_name`. If given, the header is the line with the most of
    them, and only their columns are read. `attrs["headings"]` lists all the headings.
    """
    path = Path(path).expanduser()
    sheet = _best_sheet(path, known) if is_workbook(path) else None
    if header is None:
        header = _find_header(_splits(first_lines(path)) if sheet is None else {"\t": sheet}, known)
    if header is None:
        raise InputError(f"{path.name} is empty.")
    places = [i for i, name in enumerate(header.names) if i == 0 or not known or plain_name(name) in known]
    if sheet is None:
        table = _read_delimited(path, header, places)
    else:
        table = _from_cells(dict(enumerate(sheet[header.row :], header.row + 1)), places)
    table = _data_rows(table, [header.names[i] for i in places], path)
    filled = [bool(name) or (table.iloc[:, i] != "").any() for i, name in enumerate(table)]
    table = table.loc[:, filled].rename_axis("row")
    table.attrs["headings"] = [name for name in header.names if name]
    return table


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def check_size(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} has more than {MAX_ROWS:,} rows, the limit. Split it by cancer type.")


@contextmanager
def _opened(path: Path) -> Iterator[pa.NativeFile]:
    """The file's bytes, unzipped. What goes wrong while reading them becomes a message."""
    if not path.is_file():
        raise InputError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    try:
        with path.open("rb") as file:
            compression = "gzip" if file.read(2) == b"\x1f\x8b" else None
        with pa.input_stream(path, compression) as stream:
            yield stream
    except PermissionError as error:
        raise InputError(f"There is no permission to read {path}.") from error
    except (OSError, pa.ArrowInvalid) as error:
        if "UTF8" in str(error):
            raise _not_text(path) from error
        raise InputError(f"{path.name} is cut off or damaged: {error}") from error


def _not_text(path: Path) -> InputError:
    return InputError(f"{path.name} is not UTF-8 text. Save it with the encoding UTF-8, or as xlsx.")


def _blocks(path: Path) -> Iterator[bytes]:
    with _opened(path) as stream:
        yield from iter(lambda: stream.read(BLOCK), b"")


def first_lines(path: Path, most: int = HEADER_SEARCH) -> list[str]:
    """The top of a text file, as far as `most` lines that are neither empty nor comments."""
    lines = []
    with _opened(path) as stream:
        for line in io.TextIOWrapper(stream, "utf-8-sig", errors="replace"):
            if "\0" in line:
                raise _not_text(path)
            lines.append(line.removesuffix("\n"))
            most -= bool(line.strip()) and not line.startswith("#")
            if not most:
                break
    return lines


def split(line: str, separator: str) -> list[str]:
    """A line's cells. Between tabs a quote protects nothing: annotators write unmatched ones."""
    if separator == "\t":
        return [_unquoted(cell.strip()) for cell in line.split("\t")]
    return [cell.strip() for cell in next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator))]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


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

    with _opened(path), warnings.catch_warnings():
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


def _read_delimited(path: Path, header: Header, places: list[int]) -> pd.DataFrame:
    ragged: dict[int, str] = {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    lines = first_lines(path)[header.row :]
    if not any(lines):
        return _from_cells({}, places)
    if path.stat().st_size / (sum(map(len, lines)) / len(lines) + 1) > MAX_ROWS:
        _refuse_if_long(path, header.row)
    names, tabs = [str(i) for i in range(len(header.names))], header.separator == "\t"
    wanted = [names[i] for i in places]
    options = (
        pa.csv.ReadOptions(use_threads=False, block_size=BLOCK, skip_rows=header.row, column_names=names),
        pa.csv.ParseOptions(
            delimiter=header.separator,
            quote_char=False if tabs else '"',
            newlines_in_values=not tabs,
            ignore_empty_lines=False,  # so that rows keep their numbers
            invalid_row_handler=set_aside,
        ),
        pa.csv.ConvertOptions(include_columns=wanted, column_types=dict.fromkeys(wanted, pa.large_string())),
    )
    batches, count = [], 0
    with _opened(path) as stream:
        reader = pa.csv.open_csv(stream, *options)
        for batch in reader:
            batches.append(batch)
            count += len(batch)
            check_size(count + len(ragged), path.name)
    table = pa.Table.from_batches(batches, reader.schema).combine_chunks()
    table = table.to_pandas(types_mapper=lambda _: TEXT).set_axis(places, axis=1)
    table = pd.DataFrame({place: _tidy_cells(table[place], tabs) for place in places})
    numbers = pd.RangeIndex(header.row + 1, header.row + 1 + count + len(ragged))
    if not ragged:
        return table.set_axis(numbers)
    mended = _from_cells(_ragged_cells(ragged, header, path, numbers[-1]), places)
    return pd.concat([table.set_axis(numbers.difference(list(ragged))), mended]).sort_index()


def _refuse_if_long(path: Path, skipped: int) -> None:
    """Counting lines is much faster than parsing them."""
    rows = -skipped
    for block in _blocks(path):
        rows += block.count(b"\n")
        check_size(rows, path.name)


def _tidy_cells(column: pd.Series, unquote: bool) -> pd.Series:
    if is_bare(column):
        return column
    column = column.str.strip()
    if unquote and column.str.startswith('"').any():
        column = column.str.replace(r'^"\s*(.*?)\s*"$', r"\1", regex=True).str.replace('""', '"')
    return column


def _ragged_cells(rows: dict[int, str], header: Header, path: Path, last: int) -> dict[int, list[str]]:
    """The cells of rows that are not as wide as the header. Many programs leave off empty last cells."""
    width = len(header.names)
    cells = {number: split(row, header.separator) for number, row in rows.items() if row[:1] != "#"}
    for number, row in cells.items():
        if any(row[width:]):
            raise InputError(f"{path.name}, row {number}: {len(row)} cells under a header of {width}.")
        if rows[number].count('"') % 2 and "\n" in rows[number]:
            raise InputError(f"{path.name}, row {number}: a quotation mark is never closed.")
    shortest = min((len(row) for number, row in cells.items() if number != last and any(row)), default=width)
    if any(cells.get(last, [])) and len(cells[last]) < shortest:
        *_, ending = (block[-1:] for block in _blocks(path))
        if ending not in b"\r\n":
            raise InputError(f"{path.name} is cut off: its last row has {len(cells[last])} of {width} cells.")
    return cells


def _from_cells(rows: dict[int, list[str]], places: list[int]) -> pd.DataFrame:
    columns = {i: [row[i] if i < len(row) else "" for row in rows.values()] for i in places}
    return pd.DataFrame(columns, pd.Index(list(rows), dtype=int), dtype=TEXT)


def _data_rows(table: pd.DataFrame, names: list[str], path: Path) -> pd.DataFrame:
    """Name the columns. Leave out empty rows, comments, and the header's repeats in joined files."""
    first, *others = (table[place] for place in table)
    is_empty = (first == "") | first.str.startswith("#")
    for column in others:
        is_empty &= column == ""
    is_header = first.isin(names) & (others[0].isin(set(names) - {""}) if others else True)
    changed = (table[is_header] != names).any(axis=1)
    if changed.any():
        raise InputError(f"{path.name}, row {changed.idxmax()}: a second header, with other columns.")
    left_out = is_empty | is_header
    return (table[~left_out] if left_out.any() else table).set_axis(names, axis=1)
