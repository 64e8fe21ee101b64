"""Which columns of a VCF are normal tissue, and whose. Where nothing tells, the user is asked."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from os.path import isfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from driverlab.errors import InputError
from driverlab.formats import callers
from driverlab.formats.columns import HEADINGS, find_column
from driverlab.formats.records import Record, VcfHeader, declared
from driverlab.formats.tables import read_table
from driverlab.formats.text import is_blank, some

Normals = str | Path | Iterable[str] | Mapping[str, str]
Pairs = dict[int, list[int]]  # by the column of each tumour, those of its normals
_NORMAL_HEADINGS = ["normal", "normalid", "normalsample", "normalsampleid", "matchednormsamplebarcode"]
_BARCODE = r"(?<=^TCGA-\w\w-\w{4}-)"
_SURE_NORMAL = re.compile(rf"(?<![a-z])(normal|germline)|{_BARCODE}1\d.*", re.IGNORECASE)
_LIKELY_NORMAL = re.compile(r"(?<![a-z])(blood|control|buffy|pbmc|(norm|n)(?![a-z]))", re.IGNORECASE)
_TUMOUR = re.compile(
    rf"(?<![a-z])(tumou?r|primary|relapse|metasta|(met|t)(?![a-z]))|{_BARCODE}0\d.*|_vs_.*", re.IGNORECASE
)
STRAY_SHARE = 0.02  # of a tumour's calls, the most that its normal has in a file of somatic calls
FEWEST_IN_BOTH = 3  # calls, for two columns to look like one patient's
MOST_COMPARED = 2_000  # columns, each with every other
LOPSIDED = 20  # times the other's calls: such a column of two looks like a germline genome
FEWEST_FOR_EMPTY = 5  # calls in a usual column, for empty ones to look like normals


class GivenNormals(NamedTuple):
    """The user's word: names or patterns of normals, by tumour its own, or that there are none."""

    patterns: tuple[str, ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()
    has_none: bool = False

    def names(self, spellings: Iterable[str]) -> bool:
        """Whether a sample that goes by these names is given as a normal."""
        normals = {normal for _, normal in self.pairs}.union(self.patterns)
        return any(
            name in normals or any(fnmatchcase(name, one) for one in self.patterns) for name in spellings
        )


def given_normals(normal: Normals | None) -> GivenNormals:
    if isinstance(normal, Path) or (isinstance(normal, str) and isfile(Path(normal).expanduser())):
        return _read_pairs(Path(normal).expanduser())
    if isinstance(normal, Mapping):
        return GivenNormals(pairs=tuple((str(tumour), str(own or "")) for tumour, own in normal.items()))
    entries = [
        str(entry).strip() for entry in (normal.split(",") if isinstance(normal, str) else normal or [])
    ]
    if [entry.lower() for entry in entries] == ["none"]:
        return GivenNormals(has_none=True)
    parts = [entry.partition("=") for entry in entries if entry]
    pairs = tuple((tumour.strip(), own.strip()) for tumour, equals, own in parts if equals)
    return GivenNormals(tuple(name for name, equals, _ in parts if not equals), pairs)


def _read_pairs(path: Path) -> GivenNormals:
    table = read_table(path, [*HEADINGS["sample"], *_NORMAL_HEADINGS])
    tumours, normals = find_column(table, HEADINGS["sample"]), find_column(table, _NORMAL_HEADINGS)
    if tumours is None or normals is None:
        raise InputError(f"{path.name} needs the columns tumour and normal, to pair the samples.")
    pairs = zip(tumours, normals, strict=True)
    return GivenNormals(pairs=tuple((tumour, "" if is_blank(own) else own) for tumour, own in pairs))


def sample_names(header: VcfHeader) -> list[str]:
    """Each column's name: the GDC's and Sanger's ##SAMPLE lines give it for TUMOR and NORMAL."""
    lines = declared(header.meta, "SAMPLE")
    names = [_stated_name(lines.get(column, "")) or column for column in header.samples]
    # Some callers head a column with the path of its alignments.
    names = [re.sub(r"^(/|[A-Z]:\\).*[/\\]|\.(bam|cram)$", "", name) for name in names]
    return names if len(set(names)) == len(names) else header.samples


def _stated_name(line: str) -> str:
    match = re.search(r',(?:NAME|SampleName|SampleID)="?([^,>"]+)', line, re.IGNORECASE)
    return "" if not match or is_blank(match[1]) else match[1]


def is_sure_normal(name: str) -> bool:
    match = _normal_word(name)
    return match is not None and match.re is _SURE_NORMAL


def _normal_word(name: str) -> re.Match[str] | None:
    """The word that marks a name as a normal's, unless one that marks a tumour's ends after it."""
    word = _SURE_NORMAL.search(name) or next(reversed(list(_LIKELY_NORMAL.finditer(name))), None)
    is_overruled = word and any(other.end() >= word.end() for other in _TUMOUR.finditer(name))
    return None if is_overruled else word


def find_pairs(header: VcfHeader, records: list[Record], given: GivenNormals, file: str) -> Pairs:
    """Each tumour's normals: by the user, else the header, else the names, else the first `records`."""
    columns, names = header.samples, sample_names(header)
    everyone = range(len(columns))
    spellings = [{column, name} for column, name in zip(columns, names, strict=True)]
    normals = [place for place in everyone if given.names(spellings[place])]
    is_given = given.has_none or bool(normals) or any(tumour in names for tumour, _ in given.pairs)
    if len(columns) == 1 or (is_given and not normals):
        return {place: [] for place in everyone if place not in normals}

    calls = _Calls(records)
    stated_pairs, stated_tumours = list(given.pairs), set[str]()
    if not is_given:
        stated_normals, stated_tumours, stated_pairs = _stated_roles(header)
        normals = [place for place in everyone if columns[place] in stated_normals]
        unstated = [place for place in everyone if columns[place] not in stated_normals | stated_tumours]
        if len(columns) == 2 and len(unstated) == 1:
            normals = normals or unstated
        elif named := _normals_by_name(columns, unstated):
            normals += named
            _refuse_if_swapped(calls, named, columns, file)
        elif len(unstated) > 1 and (stated_tumours or not normals):
            normals += _normals_by_calls(calls, columns, unstated, file)

    pairs = {}
    for tumour in (place for place in everyone if place not in normals):
        stated = {own for name, own in stated_pairs if name in spellings[tumour]}
        if stated:
            pairs[tumour] = [normal for normal in normals if spellings[normal] & stated]
        else:
            pairs[tumour] = _normals_named_alike(columns, tumour, normals)
    if len(normals) == 1 and not any(pairs.values()):
        return dict.fromkeys(pairs, normals)
    settled = {name for name, _ in stated_pairs}
    for tumour in (tumour for tumour in pairs if not pairs[tumour] and not spellings[tumour] & settled):
        pairs[tumour] = _unpaired_normals(calls, columns, tumour, normals, pairs, file)
    return pairs


def _stated_roles(header: VcfHeader) -> tuple[set[str], set[str], list[tuple[str, str]]]:
    """The normals, tumours and pairs in the lines of Mutect2, MuTect, and the specification's PEDIGREE."""
    normals = set(re.findall(r"##normal_sample=(.+)", header.meta))
    normals |= set(re.findall(r'normal[-_]sample(?:_name=| )([^\s"]+)', header.meta))
    tumours = set(re.findall(r"##tumor_sample=(.+)", header.meta))
    pairs = []
    for line in re.findall(r"##PEDIGREE=<(.*)>", header.meta):
        fields = dict(re.findall(r"(\w+)=([^,]+)", line))
        if "Original" in fields:
            pairs.append((fields.get("Derived") or fields.get("ID", ""), fields["Original"]))
    # A metastasis may derive from a primary tumour.
    tumours |= {tumour for tumour, _ in pairs}
    normals |= {original for _, original in pairs} - tumours
    for role, line in declared(header.meta, "SAMPLE").items():
        if role.upper() == "NORMAL":
            normals.add(_stated_name(line))
    return normals, tumours, [(tumour, normal) for tumour, normal in pairs if normal in normals]


def _normals_by_name(columns: list[str], among: list[int]) -> list[int]:
    """N12 may be a well on a plate, so such a name counts only beside a tumour's or its patient's."""
    named = [place for place in among if _normal_word(columns[place])]
    others = [place for place in range(len(columns)) if place not in named]
    if not others:
        return []
    if len(columns) == 2 or any(_TUMOUR.search(columns[place]) for place in others):
        return named
    matched = {
        normal
        for other in others
        for normal in _normals_named_alike(columns, other, named)
        if _around_word(columns[normal])[0]
    }
    return [place for place in named if place in matched or is_sure_normal(columns[place])]


def _parts(text: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", text.lower())


def _around_word(name: str) -> tuple[list[str], list[str]]:
    """The parts of a normal's name before and after the word that marks it, or around its last letters."""
    word = _normal_word(name) or re.search(r"(?<![A-Za-z])[A-Za-z]+$", name)
    return (_parts(name[: word.start()]), _parts(name[word.end() :])) if word else (_parts(name), [])


def _normals_named_alike(columns: list[str], tumour: int, normals: list[int]) -> list[int]:
    """P1_N for P1_T or P1_met2, N1 for T1, 2:NORMAL for 2:TUMOR. A patient may have two."""
    parts, merits = _parts(columns[tumour]), {}
    for normal in normals:
        before, after = _around_word(columns[normal])
        names_patient = any(map(str.isdigit, before)) or not after
        ends_alike = parts[len(parts) - len(after) :] == after
        if parts[: len(before)] == before and (ends_alike or names_patient):
            merits[normal] = len(before) + len(after) * ends_alike
    return [normal for normal, merit in merits.items() if merit == max(merits.values())]


class _Calls:
    """Who holds each allele that the caller neither failed nor called inherited."""

    def __init__(self, records: list[Record]) -> None:
        passing = [
            record
            for record in records
            if callers.passes(record.filter) and callers.status(record, None) in ("", "Somatic")
        ]
        self.records = passing or records
        self.held = [callers.holders(one, index) for one in self.records for index in range(len(one.alts))]
        self.counts = Counter(sample for held in self.held for sample in held)

    def is_genotyped(self, sample: int) -> bool:
        return any(callers.is_genotyped(record, sample) for record in self.records)


def _refuse_if_swapped(calls: _Calls, normals: list[int], columns: list[str], file: str) -> None:
    """In a leukaemia the blood is the tumour."""
    in_normals = [[sample in normals for sample in held] for held in calls.held if held]
    only_normals, only_tumours = sum(map(all, in_normals)), len(in_normals) - sum(map(any, in_normals))
    if only_normals > 1 and only_normals > callers.OWN_SHARE * (only_normals + only_tumours):
        names = some(columns[place] for place in normals)
        raise _unclear(file, f"{names} is named like normal tissue, but has calls that the others lack")


def _normals_by_calls(calls: _Calls, columns: list[str], among: list[int], file: str) -> list[int]:
    """The one of two columns that has next to no calls; or none, if all look like unrelated tumours."""
    if all(_TUMOUR.search(columns[place]) for place in among):
        return []
    counts, names = calls.counts, some(columns[place] for place in among)
    mutated = [place for place in among if counts[place]]
    if not mutated:
        raise _unclear(file, f"no genotypes (GT) tell the tumours among {names}")
    if len(columns) == 2:
        fewer, more = sorted(among, key=counts.__getitem__)
        if (
            counts[fewer] < STRAY_SHARE * counts[more]
            and [fewer] not in calls.held
            and calls.is_genotyped(fewer)
        ):
            return [fewer]
        if counts[more] > LOPSIDED * counts[fewer] > 0:
            raise _unclear(file, f"{columns[more]} has far more calls than {columns[fewer]}")
    if _share_with_a_partner(calls, mutated[:MOST_COMPARED]) >= 0.5:
        raise _unclear(file, f"{names} share most of their calls, as a tumour and its normal do")
    is_half_empty = len(columns) > 2 and 2 * len(mutated) <= len(among)
    if is_half_empty and np.median([counts[place] for place in mutated]) >= FEWEST_FOR_EMPTY:
        raise _unclear(file, f"half of {names} have no call, as normals do")
    return []


def _share_with_a_partner(calls: _Calls, columns: list[int]) -> float:
    """The share of the columns that are in a pair of which one has most of its calls in the other too."""
    holds = np.array([[column in held for column in columns] for held in map(set, calls.held)], np.float32)
    shared, counts = holds.T @ holds, holds.sum(axis=0)
    is_pair = (shared >= FEWEST_IN_BOTH) & (2 * shared > np.minimum.outer(counts, counts))
    np.fill_diagonal(is_pair, False)
    return float(is_pair.any(axis=1).mean())


def _unpaired_normals(
    calls: _Calls, columns: list[str], tumour: int, normals: list[int], pairs: Pairs, file: str
) -> list[int]:
    """A tumour that no normal is named after has none, unless a normal that is left over could be its own."""
    spare = set(normals).difference(*pairs.values())
    if len(normals) == 1 and not _TUMOUR.search(columns[tumour]):
        return normals
    if any(tumour in held and spare.intersection(held) for held in calls.held):
        names = some(columns[place] for place in sorted(spare))
        raise _unclear(file, f"nothing tells which of {names} is the normal of {columns[tumour]}")
    return []


def _unclear(file: str, cause: str) -> InputError:
    return InputError(
        f"In {file}, {cause}. Name the normal with --normal NAME, or the pairs with --normal TUMOUR=NORMAL,… "
        "or a table of them. If every column is a tumour, give --normal none (normal= in Python)."
    )
