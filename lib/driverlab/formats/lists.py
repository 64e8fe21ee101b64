"""Lists of samples and of genes, as files: one name per line, a table, or cBioPortal's own layouts."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from driverlab.datasets.symbols import is_approved
from driverlab.errors import InputError
from driverlab.formats.columns import HEADINGS, find_column
from driverlab.formats.delimited import MAX_ROWS, Header, first_lines, split
from driverlab.formats.tables import is_workbook, read_table
from driverlab.formats.text import cell_text, is_blank, plain_name

_PATIENT_HEADINGS = [*HEADINGS["patient"], *HEADINGS["case_id"]]
Names = str | Path | Iterable[str]
_LIST_HEADINGS = {
    "sample": [*HEADINGS["sample"], "samples", "tumours", "tumors", *_PATIENT_HEADINGS, "id", "name"],
    "gene": [*HEADINGS["gene"], "genes", "name"],
}
_TITLE = re.compile(r"x|V1|\D*(sample|tumou?r|barcode|patient|case)\D*", re.IGNORECASE)  # x and V1 are R's


def read_names(source: Names, kind: str) -> list[str]:
    """The distinct names of a `sample` or `gene` list, in order."""
    names = _in_file(Path(source).expanduser(), kind) if isinstance(source, str | Path) else source
    distinct = [name for name in dict.fromkeys(map(cell_text, names)) if name]
    if not distinct:
        raise InputError(f"The list of {kind}s is empty.")
    return distinct


def _in_file(path: Path, kind: str) -> Iterable[str]:
    headings = _LIST_HEADINGS[kind]
    if is_workbook(path):
        table = read_table(path, header=Header(0, [""]))
        lines = table.iloc[:, 0].tolist() if table.size else []
        column = find_column(read_table(path, headings), headings)
        return lines if column is None else column
    lines = first_lines(path, MAX_ROWS)
    if any("\ufffd" in line for line in lines):
        raise InputError(f"{path.name} is not UTF-8 text. Save it with the encoding UTF-8.")
    for line in lines:
        if line.startswith(("case_list_ids:", "gene_list:")):
            return line.partition(":")[2].split("\t" if kind == "sample" and "\t" in line else None)
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    separator = next((mark for mark in "\t,;" if lines and mark in lines[-1]), "\t")
    rows = [split(line, separator) for line in lines]
    if any(plain_name(cell) in headings for row in rows[:10] for cell in row):
        column = find_column(read_table(path, headings), headings)
        if column is not None:
            return column
    if kind == "gene" and re.search(r"\.bed(\.gz)?$", path.name):
        return [row[3] for row in rows if len(row) > 3]
    if len(rows) == 1:
        return rows[0] if kind == "sample" else " ".join(rows[0]).split()
    if kind == "gene":
        beside = pd.Series([cell for row in rows for cell in row[1:]], dtype=object)
        return [*(row[0] for row in rows), *beside[is_approved(beside)]]
    is_title = [bool(_TITLE.fullmatch(row[0])) for row in rows[:2]] == [True, False]
    return [row[0] for row in rows[is_title:]]


def read_patients(path: str | Path) -> dict[str, str]:
    """The patient of each sample, from a table with both columns. Any other file gives none."""
    table = read_table(path, [*HEADINGS["sample"], *_PATIENT_HEADINGS])
    sample, patient = find_column(table, HEADINGS["sample"]), find_column(table, _PATIENT_HEADINGS)
    return {} if sample is None or patient is None else named_patients(sample, patient)


def named_patients(sample: pd.Series, patient: pd.Series) -> dict[str, str]:
    """A blank is no patient, and nor is a placeholder that more than 50 samples share."""
    is_first = ~sample.duplicated()
    pairs = pd.DataFrame({"sample": sample[is_first], "patient": patient[is_first]})
    pairs = pairs[pairs.groupby("patient").patient.transform("size") <= 50]
    return {sample: patient for sample, patient in pairs.to_numpy() if not is_blank(patient)}
