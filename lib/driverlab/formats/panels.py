"""Gene panels by name, and the tables that say which sample was sequenced on which."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from driverlab.errors import InputError
from driverlab.formats.cbioportal import read_meta
from driverlab.formats.columns import HEADINGS, find_column
from driverlab.formats.lists import Names
from driverlab.formats.tables import read_table
from driverlab.formats.text import is_blank
from driverlab.formats.workbook import is_workbook

Panels: TypeAlias = Names | Mapping[str, Names] | Sequence[str | Path]
UNNAMED = "panel"
_FILE_ENDING = re.compile(r"\.(txt|tsv|csv|bed|xlsx|list)(\.gz)?$", re.IGNORECASE)
_IDS = [*HEADINGS["sample"], *HEADINGS["patient"]]
_MATRIX_COLUMN = "mutations"  # cBioPortal's panel matrix has a column for each kind of data


def named_panels(genes: Panels | None) -> dict[str, Names]:
    """By name, each panel of a list of genes, a file, several files, a folder of files, or a mapping."""
    if genes is None:
        return {}
    if isinstance(genes, Mapping):
        panels = {str(name): source for name, source in genes.items()}
    elif isinstance(genes, str | Path):
        panels = _by_name(_files(Path(genes).expanduser()))
    else:
        entries = list(genes)
        are_files = entries and all(isinstance(e, Path) or _FILE_ENDING.search(str(e)) for e in entries)
        panels = _by_name([Path(e).expanduser() for e in entries]) if are_files else {UNNAMED: entries}
    if not panels:
        raise InputError("No panel was given, or their folder holds no list of genes.")
    return panels


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [file for file in sorted(path.glob("[!.]*")) if _FILE_ENDING.search(file.name)]


def _by_name(files: list[Path]) -> dict[str, Names]:
    """A cBioPortal panel states its name. Any other has its file's."""
    panels: dict[str, Names] = {}
    for file in files:
        stated = "" if is_workbook(file) else read_meta(file).get("stable_id", "")
        name = stated or _FILE_ENDING.sub("", file.name)
        if name in panels:
            raise InputError(f"Two files, one of them {file.name}, hold a panel named {name}.")
        panels[name] = file
    return panels


def is_panel_matrix(path: Path) -> bool:
    """Whether a table of samples has cBioPortal's column of panels, and not a count of that name."""
    values = find_column(read_table(path, [*_IDS, _MATRIX_COLUMN]), [_MATRIX_COLUMN])
    return values is not None and not values.str.fullmatch(r"[\d.,]+|yes|no|true|false", case=False).any()


def read_by_sample(path: Path, column: str) -> dict[str, str]:
    """By sample or patient, a table's `panel` or `cancer_type`, "" where blank. Empty if it has none."""
    headings = HEADINGS[column]
    if column == "panel" and is_panel_matrix(path):
        headings = [*headings, _MATRIX_COLUMN]
    table = read_table(path, [*_IDS, *headings])
    ids, values = find_column(table, _IDS), find_column(table, headings)
    if ids is None or values is None:
        return {}
    return {name: "" if is_blank(value) else value for name, value in zip(ids, values, strict=True)}


def one_value_each(sample: pd.Series, values: pd.Series) -> tuple[dict[str, str], list[str]]:
    """By sample, the value of a column of the calls; and the samples whose rows give more than one."""
    pairs = pd.DataFrame({"sample": sample, "value": values}).drop_duplicates()
    pairs = pairs[~pairs.value.map(is_blank).astype(bool)]
    return dict(pairs.to_numpy()), list(pairs["sample"][pairs["sample"].duplicated()].unique())
