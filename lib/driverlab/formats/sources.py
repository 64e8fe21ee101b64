"""A file, a folder of files or a DataFrame, as one table of text under our column names."""

import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from driverlab.errors import InputError
from driverlab.formats.cbioportal import Study, find_study
from driverlab.formats.columns import KNOWN, NoMutationTable, under_short_names
from driverlab.formats.delimited import Header, check_size, first_lines, split
from driverlab.formats.tables import is_workbook, read_table
from driverlab.formats.text import TEXT, some
from driverlab.formats.vcf import read_vcf, vcf_header

_SUFFIX = re.compile(r"\.(maf|vcf|tsv|csv|txt|xlsx)(\.b?gz)?$", re.IGNORECASE)
_NO_NAME = re.compile(r"|__UNKNOWN__|TUMOU?R|SAMPLE|unknown", re.IGNORECASE)  # what programs write by default
_FIVE_COLUMNS = re.compile(r".+\t\w+\t\d+(\t([ACGT]+|-)){2}", re.IGNORECASE)


class Source(NamedTuple):
    """`samples` are those that the files name, even with no row. `calls` is indexed by row number."""

    calls: pd.DataFrame
    samples: list[str]
    notes: list[str]
    study: Study = Study()
    sample_sheet: Path | None = None


def read_source(source: str | Path | pd.DataFrame) -> Source:
    """Every row of the source, with at least row, sample, gene, variant_class and protein_change."""
    if isinstance(source, pd.DataFrame):
        name = "The table"
        check_size(len(source), name)
        table = source.reset_index(drop=not any(source.index.names), allow_duplicates=True)
        found = Source(under_short_names(table.set_axis(pd.RangeIndex(1, len(table) + 1)), name), [], [])
    elif not isinstance(source, str | Path):
        raise InputError(f"Mutations come as a path or a DataFrame, not as a {type(source).__name__}.")
    elif (path := Path(source).expanduser()).is_dir():
        name, found = str(path), _read_folder(path)
    else:
        name, found = path.name, _read_file(path)
        if "sample" in found.calls:
            found = _renamed(
                found, {"__UNKNOWN__": _stem(name)} | ({"": _stem(name)} if found.samples else {})
            )
    if "sample" not in found.calls:
        raise InputError(f"{name} has no column Tumor_Sample_Barcode (or sample) to name each row's tumour.")
    if found.calls.empty:
        raise InputError(f"{name} has a header and no mutations.")
    calls = found.calls
    for column in {"gene", "variant_class", "protein_change"}.difference(calls):
        calls[column] = pd.Series("", calls.index, TEXT)
    return found._replace(calls=calls.rename_axis("row").reset_index())


def _read_file(path: Path) -> Source:
    lines = [] if is_workbook(path) else first_lines(path)
    if header := vcf_header(lines, path.name):
        calls, samples, notes = read_vcf(path, header, lines)
        return Source(calls.astype(TEXT), samples, notes)
    calls = under_short_names(read_table(path, KNOWN, _implied_header(lines)), path.name)
    notes = []
    if any(line.startswith("#sequenced_samples") for line in lines):
        notes = ["The file's #sequenced_samples line was not used: it may list tumours never sequenced."]
    return Source(calls, [], notes)


def _implied_header(lines: list[str]) -> Header | None:
    """dNdScv's five columns often come with no header."""
    for separator in "\t,; ":
        if lines and lines[0] and _FIVE_COLUMNS.fullmatch("\t".join(cells := split(lines[0], separator))):
            return Header(0, ["sample", "chrom", "pos", "ref", "alt"], separator) if len(cells) == 5 else None
    return None


def _read_folder(folder: Path) -> Source:
    """A file that does not name its tumour gives it its own name."""
    parts, skipped, rows = [], [], 0
    study = find_study(folder)
    for path in study.mutations or sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        name = relative.as_posix()
        if not (path.is_file() and _SUFFIX.search(name)) or any(
            p.startswith((".", "~$")) for p in relative.parts
        ):
            continue
        try:
            calls, samples, notes = _read_file(path)
        except NoMutationTable:
            skipped.append(name)
            continue
        if "sample" not in calls:
            calls["sample"] = pd.Series("", calls.index, TEXT)
        named = samples or list(calls["sample"].unique()) or [""]
        unnamed = {sample: _stem(name) for sample in named if len(named) == 1 and _NO_NAME.fullmatch(sample)}
        calls["file"] = pd.Series(name, calls.index, TEXT)
        parts.append(_renamed(Source(calls, samples or list(unnamed), notes), unnamed))
        check_size(rows := rows + len(calls), str(folder))
    if not parts:
        raise InputError(f"{folder} holds no MAF, VCF or table of mutations.")
    notes = [note for part in parts for note in part.notes]
    notes = notes[:3] + [f"{len(notes) - 3:,} more notes of this kind are left out."] * (len(notes) > 3)
    notes += [f"Files with no mutation columns were skipped: {some(skipped)}."] * bool(skipped)
    calls = pd.concat(part.calls for part in parts).fillna("").astype(TEXT)
    return Source(calls, [sample for part in parts for sample in part.samples], notes, study)


def _stem(name: str) -> str:
    """The tumour that a file's name stands for. Callers write its SNVs and its indels to two files."""
    return re.sub(
        r"[._-](somatic[._])?(snvs?|snps?|indels?)$", "", _SUFFIX.sub("", name), flags=re.IGNORECASE
    )


def _renamed(source: Source, names: dict[str, str]) -> Source:
    for old, new in names.items():
        source.calls["sample"] = source.calls["sample"].mask(source.calls["sample"] == old, new)
    return source._replace(samples=[names.get(sample, sample) for sample in source.samples])
