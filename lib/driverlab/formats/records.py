"""The lines of a VCF, as the specification lays them out."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from driverlab.errors import InputError
from driverlab.formats.delimited import split
from driverlab.formats.files import check_bytes, check_rows, refuse_if_large, text_lines
from driverlab.formats.text import is_blank

FIXED = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"]
_CHECK_EVERY = 256  # lines, between checks of the limits


class VcfHeader(NamedTuple):
    row: int  # of the #CHROM line, from 1
    meta: str  # the lines before it
    names: list[str]  # of all the columns

    @property
    def samples(self) -> list[str]:
        return self.names[len(FIXED) + 1 :]


class Record(NamedTuple):
    """One line. `keys` gives the place of each FORMAT key in the `samples`' cells."""

    row: int
    chrom: str
    pos: str
    ref: str
    alts: list[str]
    filter: str
    info_text: str
    info: dict[str, str]
    keys: dict[str, int]
    samples: list[str]

    def field(self, sample: int, key: str) -> str:
        """A sample's value for a FORMAT key. Trailing ones may be left off."""
        if key not in self.keys:
            return ""
        values = self.samples[sample].split(":")
        return values[self.keys[key]] if self.keys[key] < len(values) else ""


def vcf_header(lines: list[str], name: str) -> VcfHeader | None:
    """The header among a file's first lines, or None if the file is no VCF."""
    for row, line in enumerate(lines, 1):
        if not line.startswith("##") and "CHROM" in line[:9].upper():
            names = split(line.rstrip(), "\t")
            if [heading.upper() for heading in names[: len(FIXED)]] != FIXED:
                continue
            if len(set(names)) < len(names):
                raise InputError(f"{name} names a sample twice.")
            return VcfHeader(row, _meta(lines[: row - 1]), names)
    if lines and lines[0].startswith("##fileformat=VCF"):
        raise InputError(f"{name} is a VCF with no #CHROM line between tabs. It is cut off or damaged.")
    return None


def _meta(lines: list[str]) -> str:
    """A spreadsheet quotes the lines that hold quotes, and pads all with tabs."""
    text = "\n".join(map(str.rstrip, lines))
    return "\n".join(split(line, "\t")[0] for line in lines) if '\n"##' in text else text


def declared(meta: str, kind: str) -> dict[str, str]:
    """By ID, the rest of each structured header line of a kind, such as INFO."""
    return dict(re.findall(rf"##{kind}=<ID=([^,>\n]+)(.*)", meta))


def read_records(path: Path, header: VcfHeader) -> Iterator[Record]:
    refuse_if_large(path, header.row)
    width, size = len(header.names), 0
    for row, line in enumerate(islice(text_lines(path), header.row, None), header.row + 1):
        size += len(line)
        if row % _CHECK_EVERY == 0:
            check_rows(row - header.row, path.name)
            check_bytes(size, path)
        cells = split(line, "\t") if " " in line or '"' in line else line.rstrip("\n").split("\t")
        if len(cells) != width or cells[0][:1] in "#":
            if _is_no_record(cells, header, f"{path.name}, row {row}"):
                continue
            cells = _at_width(cells, width, line, f"{path.name}, row {row}")
        yield record_of(row, cells)


def record_of(row: int, cells: list[str]) -> Record:
    chrom, pos, _, ref, alts, _, filters, info, *rest = cells
    values = {key: value for key, _, value in (item.partition("=") for item in info.split(";"))}
    keys = _format_keys(rest[0]) if rest else {}
    return Record(row, chrom, pos, ref, alts.split(","), filters, info, values, keys, rest[1:])


@lru_cache(1_000)
def _format_keys(text: str) -> dict[str, int]:
    return {key: place for place, key in enumerate(text.split(":"))}


def _is_no_record(cells: list[str], header: VcfHeader, where: str) -> bool:
    """An empty line, a comment, a remark at the foot, or the header again in joined files."""
    filled = [cell for cell in cells if cell]
    if cells[0].upper() == FIXED[0] and filled != header.names:
        raise InputError(f"{where}: a second header, with other columns.")
    is_comment = cells[0].startswith("#") and not is_blank(cells[0])
    return not filled or is_comment or (len(filled) == 1 and not filled[0].isalnum())


def _at_width(cells: list[str], width: int, line: str, where: str) -> list[str]:
    """Spare tabs do no harm. A missing cell does, since VCF writes a dot for no value."""
    if len(cells) < width or any(cells[width:]):
        cause = "" if line.endswith("\n") else " The file is cut off."
        raise InputError(f"{where}: {len(cells)} cells under a header of {width}.{cause}")
    return cells[:width]
