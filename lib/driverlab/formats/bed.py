"""The regions that a panel captures, from a BED file or one of Picard's interval lists."""

import re
from pathlib import Path

import pandas as pd

from driverlab.formats.files import first_lines
from driverlab.formats.lists import list_lines
from driverlab.formats.text import chromosome_name
from driverlab.formats.workbook import is_workbook

_REGION = re.compile(r"(\S+)[ \t]+(\d{1,9})[ \t]+(\d{1,9})(?:[ \t]+(\S+).*|\s*)")
_PREAMBLE = ("#", "track", "browser", "@")


def read_regions(path: Path) -> pd.DataFrame | None:
    """chrom, start (from 0), end and name; or None if the file is some other kind of list."""
    if is_workbook(path) or not _regions(first_lines(path, 5_000)[-20:]):
        return None
    return pd.DataFrame(_regions(list_lines(path)), columns=["chrom", "start", "end", "name"])


def _regions(lines: list[str]) -> list[tuple[str, int, int, str]]:
    matches = filter(None, (_REGION.fullmatch(line) for line in lines if not line.startswith(_PREAMBLE)))
    regions = [(chromosome_name(match[1]), int(match[2]), int(match[3]), match[4] or "") for match in matches]
    return [region for region in regions if region[0]]
