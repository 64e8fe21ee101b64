"""Excel workbooks, parsed by calamine."""

import zipfile
from collections.abc import Container
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from driverlab.errors import InputError
from driverlab.formats.files import HEADER_SEARCH, check_bytes, opened
from driverlab.formats.text import cell_text, plain_name

MAX_WORKBOOK_BYTES = 2 * 2**30  # unpacked: about 40 million cells, which all stay in memory


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def best_sheet(path: Path, known: Container[str]) -> CalamineSheet:
    """The sheet with the most known headings, or the first that holds anything."""

    def merit(sheet: CalamineSheet) -> tuple[int, bool]:
        hits = (sum(plain_name(cell) in known for cell in row) for row in top_rows(sheet))
        return max(hits, default=0), sheet.height > 0

    with opened(path):  # for its messages about a missing or unreadable file
        try:
            _refuse_if_large(path)
            with CalamineWorkbook.from_path(path) as book:
                names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
                return max(
                    (book.get_sheet_by_name(name, load_merged_cells=False) for name in names), key=merit
                )
        except zipfile.BadZipFile as error:
            raise InputError(f"{path.name} is cut off, or is not an xlsx workbook.") from error
        except CalamineError as error:
            raise InputError(f"{path.name} cannot be read as an xlsx workbook: {error}.") from error


def _refuse_if_large(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    check_bytes(unpacked, path)
    if unpacked > MAX_WORKBOOK_BYTES:
        limit = MAX_WORKBOOK_BYTES // 2**30
        raise InputError(f"{path.name} unpacks to more than {limit} GB, the limit. Save the table as text.")


def top_rows(sheet: CalamineSheet) -> list[list[str]]:
    """As text, the rows from the sheet's first to those that could hold the header, and some below."""
    first_filled = sheet.start[0] if sheet.start else 0
    rows = sheet.to_python(skip_empty_area=False, nrows=first_filled + 2 * HEADER_SEARCH)
    return [list(map(cell_text, row)) for row in rows]


def columns_of(sheet: CalamineSheet, places: list[int], skipped: int) -> dict[int, list[str]]:
    """As text, these columns without their first rows."""
    rows = sheet.to_python(skip_empty_area=False)[skipped:]
    return {place: [cell_text(row[place]) for row in rows] for place in places}
