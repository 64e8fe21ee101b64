"""Delimited text, plain or gzipped, parsed by Arrow. Faults in the file become messages."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from driverlab.errors import InputError
from driverlab.formats.text import TEXT, is_bare

MAX_ROWS = 10_000_000
HEADER_SEARCH = 50  # lines other than comments among which the header must be
BLOCK = 2**22
# A spreadsheet quotes a cell that holds a tab or line end. Read without quotes, it falls into these halves.
_HALVES = [r'(^|\t)"([^"\t]|"")*(\t|$)', r'(^|\t)([^"\t]|"")*"(\t|$)']


class Header(NamedTuple):
    row: int  # from 1; 0 for a file without one
    names: list[str]
    separator: str = "\t"


def check_size(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} has more than {MAX_ROWS:,} rows, the limit. Split it by cancer type.")


@contextmanager
def opened(path: Path) -> Iterator[pa.NativeFile]:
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
        if re.search("UTF8|\ufffd", str(error)):
            raise _not_text(path) from error
        raise InputError(f"{path.name} is cut off or damaged: {error}") from error


def _not_text(path: Path) -> InputError:
    return InputError(
        f"{path.name} is not UTF-8 text, gzip or xlsx. If it is an archive (zip, bz2, tar), unpack it. "
        "Otherwise save it with the encoding UTF-8, or as xlsx."
    )


def _blocks(path: Path) -> Iterator[bytes]:
    with opened(path) as stream:
        yield from iter(lambda: stream.read(BLOCK), b"")


def first_lines(path: Path, most: int = HEADER_SEARCH) -> list[str]:
    """The top of a text file, as far as `most` lines that are neither empty nor comments."""
    lines = []
    with opened(path) as stream:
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


def read_delimited(path: Path, header: Header, places: list[int], quoted: bool) -> pd.DataFrame:
    ragged: dict[int, pa.csv.InvalidRow] = {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        ragged[row.number] = row
        return "skip"

    def parse(stream: pa.NativeFile, skip: int) -> pd.DataFrame:
        names = [str(i) for i in range(len(header.names))]
        types = {names[i]: pa.large_string() for i in places}
        reader = pa.csv.open_csv(
            stream,
            pa.csv.ReadOptions(use_threads=False, block_size=BLOCK, skip_rows=skip, column_names=names),
            pa.csv.ParseOptions(
                delimiter=header.separator,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,  # so that rows keep their numbers
                invalid_row_handler=set_aside,
            ),
            pa.csv.ConvertOptions(include_columns=list(types), column_types=types),
        )
        batches, count = [], 0
        for batch in reader:
            batches.append(batch)
            count += len(batch)
            check_size(count + len(ragged), path.name)
        table = pa.Table.from_batches(batches, reader.schema).combine_chunks()
        table = table.to_pandas(types_mapper=lambda _: TEXT)
        return pd.DataFrame({i: _tidy_cells(table[names[i]], not quoted) for i in places})

    with opened(path) as stream:
        table = parse(stream, header.row)
        numbers = pd.RangeIndex(header.row + 1, header.row + 1 + len(table) + len(ragged))
        if not ragged:
            return table.set_axis(numbers)
        if not quoted and all(any(re.search(half, row.text) for row in ragged.values()) for half in _HALVES):
            return read_delimited(path, header, places, quoted=True)
        _refuse_if_cut_off(ragged, numbers[-1], path)
        lines = "".join(_at_full_width(row, header.separator, path) for row in ragged.values())
        rest = list(ragged)
        mended = parse(pa.BufferReader(lines.encode()), 0).set_axis(rest)
    return pd.concat([table.set_axis(numbers.difference(rest)), mended]).sort_index()


def refuse_if_long(path: Path, first_rows: list[str], skipped: int) -> None:
    """If the first rows foretell too many, count the lines, which is much faster than parsing them."""
    if path.stat().st_size * len(first_rows) / sum(map(len, first_rows)) > MAX_ROWS:
        for rows in accumulate((block.count(b"\n") for block in _blocks(path)), initial=-skipped):
            check_size(rows, path.name)


def _tidy_cells(column: pd.Series, unquote: bool) -> pd.Series:
    if is_bare(column):
        return column
    column = column.str.strip()
    if unquote and column.str.startswith('"').any():
        column = column.str.replace(r'^"\s*(.*?)\s*"$', r"\1", regex=True).str.replace('""', '"')
    return column


def _at_full_width(row: pa.csv.InvalidRow, separator: str, path: Path) -> str:
    """A row with as many cells as the header. Many programs leave off empty last cells, or add some."""
    spare = row.actual_columns - row.expected_columns
    if row.text.startswith("#"):
        return "\n"
    if row.text.count('"') % 2 and re.search("[\r\n]", row.text):
        raise InputError(f"{path.name}, row {row.number}: a quotation mark is never closed.")
    if not row.text.endswith(separator * spare):
        cells = f"{row.actual_columns} cells under a header of {row.expected_columns}"
        raise InputError(f"{path.name}, row {row.number}: {cells}.")
    return (row.text[:-spare] if spare > 0 else row.text + separator * -spare) + "\n"


def _refuse_if_cut_off(ragged: dict[int, pa.csv.InvalidRow], last: int, path: Path) -> None:
    """The signs are a last row that is shorter than any other, and no line end after it."""
    is_remark = re.compile(r"\s*(#.*)?|[^\t,;]* [^\t,;]*").fullmatch
    widths = {number: row.actual_columns for number, row in ragged.items() if not is_remark(row.text)}
    if last in widths and widths.pop(last) < min([ragged[last].expected_columns, *widths.values()]):
        *_, ending = (block[-1:] for block in _blocks(path))
        if ending not in b"\r\n":
            cells = f"{ragged[last].actual_columns} of {ragged[last].expected_columns} cells"
            raise InputError(f"{path.name} is cut off: its last row has {cells}.")
