"""A VCF as one row for each alternative allele and each tumour that has it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from driverlab.errors import InputError
from driverlab.formats import annovar, bcftools, callers, funcotator, purple, vep
from driverlab.formats.calls import check_given
from driverlab.formats.columns import SCORES, find_places
from driverlab.formats.pairs import GivenNormals, Pairs, find_pairs, sample_names
from driverlab.formats.records import Record, VcfHeader, declared, read_records
from driverlab.formats.species import stated_build
from driverlab.formats.text import some
from driverlab.formats.transcripts import Annotation, choose_effect

_ANNOTATORS = [bcftools, vep, funcotator, annovar, purple]  # bcftools' header line would pass for VEP's
_OF_CALL = ["row", "sample", "filter", "status", "genotype", "chrom", "pos", "ref", "alt"]
_OF_EFFECT = ["gene", "variant_class", "protein_change", "biotype", "isoforms"]
_NO_VALUE = ("", ".", "NA")
FIRST_CELLS = 500_000  # of the sample columns, which are searched for the normals before any row is made
BATCH = 50_000  # rows that are Python's objects at a time


class VcfCalls(NamedTuple):
    """The rows as text, but for `row`. A file with no sample columns has one tumour, named ""."""

    rows: pa.Table
    tumours: list[str]
    normals: list[str]
    frequency_headings: list[str]
    notes: list[str]


class _Layout(NamedTuple):
    """What to take from each record: `sources` gives, by short name, places among the `headings`.

    Those are the annotation's `cell_places`, and then the `info_keys`.
    """

    annotation: Annotation
    headings: list[str]
    cell_places: list[int]
    info_keys: list[str]
    sources: dict[str, list[int]]


def read_vcf(path: Path, header: VcfHeader, columns: Mapping[str, str], normal: GivenNormals) -> VcfCalls:
    build = stated_build(header.meta, path.name)
    layout = _layout(tuple(declared(header.meta, "INFO").items()), tuple(columns.items()))
    check_given(columns, layout.headings, path.name)
    records = callers.with_filters_run(read_records(path, header), header.meta)
    first = list(islice(records, FIRST_CELLS // max(len(header.samples), 10)))
    names = sample_names(header) or [""]
    pairs = find_pairs(header, first, normal, path.name) if header.samples else {0: []}
    has_genotypes = any(callers.is_genotyped(one, tumour) for one in first if one.samples for tumour in pairs)
    if len(pairs) > 1 and first and not has_genotypes and not any("AD" in one.keys for one in first):
        raise InputError(f"{path.name} has no genotypes (GT) to tell which of its samples has each variant.")

    rows = _rows(chain(first, records) if pairs else [], layout, names, pairs, has_genotypes)
    used: set[str] = set()
    batches = [_as_table(batch, layout, build, used) for batch in iter(lambda: list(islice(rows, BATCH)), [])]
    table = pa.concat_tables(batches or [_as_table([], layout, build, used)], promote_options="default")
    normals = [place for place in range(len(names)) if place not in pairs]
    return VcfCalls(
        table,
        [names[place] for place in pairs],
        [name for place in normals for name in dict.fromkeys([names[place], header.samples[place]])],
        [heading for heading in layout.headings if heading in used],
        _notes(header, names, pairs, normals, path.name),
    )


def _notes(header: VcfHeader, names: list[str], pairs: Pairs, normals: list[int], file: str) -> list[str]:
    notes = []
    if guessed := [names[place] for place in normals if header.samples[place].upper() != "NORMAL"]:
        notes.append(
            f"In {file}, {some(guessed)} {'was' if len(guessed) == 1 else 'were'} taken as normal tissue."
        )
    if normals and (unpaired := [names[tumour] for tumour, own in pairs.items() if not own]):
        notes.append(f"In {file}, no normal was matched to {some(unpaired)}.")
    return notes


@lru_cache(100)  # the files of a folder mostly share one
def _layout(info_lines: tuple[tuple[str, str], ...], columns: tuple[tuple[str, str], ...]) -> _Layout:
    infos, given = dict(info_lines), dict(columns)
    found = (annotator.annotation(infos) for annotator in _ANNOTATORS)
    annotation = next(filter(None, found), Annotation([], lambda record, index: []))
    # A bare AF among the INFO keys is the share of reads or of samples, whatever stands beside it.
    keys = [key for key in infos if key not in annotation.headings and (key != "AF" or key in given.values())]
    headings = [*annotation.headings, *keys]
    places = {
        name: at for name, at in find_places(headings, given).items() if name in SCORES or name in given
    }
    wanted = sorted(set().union(*places.values()))
    return _Layout(
        annotation,
        [headings[place] for place in wanted],
        [place for place in wanted if place < len(annotation.headings)],
        [headings[place] for place in wanted if place >= len(annotation.headings)],
        {name: [wanted.index(place) for place in at] for name, at in places.items()},
    )


def _rows(
    records: Iterable[Record], layout: _Layout, names: list[str], pairs: Pairs, has_genotypes: bool
) -> Iterator[tuple[object, ...]]:
    """The values of `_OF_CALL`, `_OF_EFFECT` and the layout's headings."""
    for record in records:
        for index, alt in enumerate(record.alts):
            effect, isoforms = choose_effect(layout.annotation.effects(record, index))
            scores = [effect.cells[place] if effect.cells else "" for place in layout.cell_places]
            scores += [_of_allele(record, key, index) for key in layout.info_keys]
            allele = (record.chrom, record.pos, record.ref, alt, *effect[:4], isoforms, *scores)
            for tumour, genotype in _carriers(record, index, pairs, has_genotypes):
                verdict = callers.filters(record, index, tumour), callers.status(record, tumour), genotype
                yield record.row, names[tumour], *verdict, *allele


def _of_allele(record: Record, key: str, index: int) -> str:
    """An INFO value may have a part for each ALT, or for REF too."""
    values = record.info.get(key, "").split(",")
    spare = len(values) - len(record.alts)
    return values[index + spare] if spare in (0, 1) else values[0]


def _carriers(record: Record, index: int, pairs: Pairs, has_genotypes: bool) -> list[tuple[int, str]]:
    """The tumours with an allele, and whether their normals have it. An allele of no tumour gets one row."""
    holders = callers.holders(record, index)
    tumours = [sample for sample in holders if sample in pairs]
    if len(pairs) > 1:  # Mutect2 gives each tumour of a patient 0/1, even with no such read
        tumours = [tumour for tumour in tumours if callers.reads(record, tumour, index) != (0, 0)]
    elif not has_genotypes or "GT" not in record.keys:  # as in Strelka's files
        tumours = list(pairs)
    if tumours:
        in_normal = (any(normal in holders for normal in pairs[tumour]) for tumour in tumours)
        return [
            (tumour, callers.IN_NORMAL if has else "") for tumour, has in zip(tumours, in_normal, strict=True)
        ]
    if set(holders).difference(pairs):
        return [(next(iter(pairs)), callers.IN_NORMAL)]
    return _carriers_by_reads(record, index, pairs) or [(next(iter(pairs)), callers.IN_NO_TUMOUR)]


def _carriers_by_reads(record: Record, index: int, pairs: Pairs) -> list[tuple[int, str]]:
    carriers = []
    for tumour, normals in pairs.items():
        count, share = callers.reads(record, tumour, index) or (0, 0)
        if count >= callers.FEWEST_READS:
            shares = [(callers.reads(record, normal, index) or (0, 0))[1] for normal in normals]
            is_inherited = max(shares, default=0) > callers.NORMAL_SHARE * share
            carriers.append((tumour, callers.IN_NORMAL if is_inherited else ""))
    return carriers


def _as_table(rows: list[tuple[object, ...]], layout: _Layout, build: str, used: set[str]) -> pa.Table:
    """Columns with no value are left out. `used` gains the headings that gave a population frequency."""
    fixed = [*_OF_CALL, *_OF_EFFECT]
    width = len(fixed) + len(layout.headings)
    values: list[Sequence[object]] = list(zip(*rows, strict=True)) if rows else [()] * width
    columns, scores = dict(zip(fixed, values, strict=False)), values[len(fixed) :]
    for name, places in layout.sources.items():
        merged: Sequence[object] = [""] * len(rows)
        for place in places:
            before = merged
            merged = [
                new if old == "" and new not in _NO_VALUE else old
                for old, new in zip(before, scores[place], strict=True)
            ]
            if name == "population_frequency" and merged != before:
                used.add(layout.headings[place])
        columns[name] = merged
    columns["build"] = [build] * len(rows)
    arrays = {"row": pa.array(columns.pop("row"), pa.int64())}
    for name, cells in columns.items():
        if name in _OF_CALL or any(cells):
            arrays[name] = pa.array(cells, pa.large_string())
    return pa.table(arrays)
