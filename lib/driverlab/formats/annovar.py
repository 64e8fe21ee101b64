"""ANNOVAR's multianno tables and VCFs, on any of its gene models."""

import re

import pandas as pd

from driverlab.errors import InputError
from driverlab.formats import callers
from driverlab.formats.columns import find_matching, holds_a_value
from driverlab.formats.delimited import Header, split
from driverlab.formats.effects import consequence_of, effect_of, short_change
from driverlab.formats.records import FIXED, Record, record_of
from driverlab.formats.text import TEXT, as_text, is_blank, plain_name
from driverlab.formats.transcripts import Annotation, Effect, choose_effect

_MODEL = r"((ref|ens|known|ccds)gene|wgencodegencode|gencode|ncbirefseq)\w*"
_FIELDS = [f"func({_MODEL})?", f"exonicfunc({_MODEL})?", f"gene{_MODEL}", f"aachange({_MODEL})?"]
_OTHER_INFO = r"otherinfo\d*"
ANNOVAR_HEADING = "|".join([*_FIELDS, _OTHER_INFO])
_ESCAPE = re.compile(r"\\x([0-9a-f]{2})")
_CHECKED_ROWS = 20  # in which to look for the columns of the VCF


def wrote(table: pd.DataFrame) -> bool:
    return any(re.fullmatch(f"func{_MODEL}", plain_name(heading)) for heading in table.columns)


def with_other_info(header: Header, rows: list[str]) -> Header:
    """In older versions one last heading, Otherinfo, stands over all the input's own columns."""
    *names, last = header.names
    if last != "Otherinfo" or not rows:
        return header
    count = max(len(split(row, header.separator)) for row in rows) - len(names)
    numbered = [f"Otherinfo{number + 1}" for number in range(count)]
    return header._replace(names=names + numbered) if count > 1 else header


def effects(region: str, exonic: str, genes: str, changes: str) -> list[Effect]:
    """`exonic` is the worst effect on any transcript. `exonic;splicing` only says that an edge is near."""
    words = exonic if consequence_of(exonic) or region.startswith("exonic") else region
    found = []
    for entry in re.split("[,;]", changes):
        if change := short_change(entry):
            is_substitution = "_" not in change and not any(map(str.islower, change))
            own_words = effect_of("", change) if is_substitution else words
            found.append(
                Effect(entry.partition(":")[0] if ":" in entry else genes, own_words or words, change)
            )
    return found or [Effect(re.split("[,;]", genes)[0], words)]


def annotation(infos: dict[str, str]) -> Annotation | None:
    keys = [
        key
        for key, line in infos.items()
        if "ANNOVAR" in line or re.fullmatch(ANNOVAR_HEADING, plain_name(key))
    ]
    fields = [next((key for key in keys if re.fullmatch(field, plain_name(key))), "") for field in _FIELDS]
    if not any(re.fullmatch(f"func{_MODEL}", plain_name(key)) for key in keys):
        return None

    def of_allele(record: Record, index: int) -> list[Effect]:
        # Each allele has a block of its own, with the same keys.
        blocks = record.info_text.split("ANNOVAR_DATE=")[1:] or [record.info_text]
        if len(blocks) != len(record.alts):
            return []
        items = (item.partition("=") for item in blocks[index].partition("ALLELE_END")[0].split(";"))
        values = {key: _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value) for key, _, value in items}
        cells = [values.get(key, "") for key in keys]
        return [effect._replace(cells=cells) for effect in effects(*(values.get(key, "") for key in fields))]

    return Annotation(["ANNOVAR AF" if key == "AF" else key for key in keys], of_allele)


def with_conventions(calls: pd.DataFrame, table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Add the effects, where no other column has them, and the verdicts of the VCF that was annotated."""
    columns = [find_matching(table, field) for field in _FIELDS]
    if (
        columns[-1] is None
        and "protein_change" in calls
        and calls.protein_change[:1000].str.contains(":exon").any()
    ):
        columns[-1] = calls.protein_change
    if any(column is not None for column in columns):
        texts = ([""] * len(calls) if column is None else column.tolist() for column in columns)
        chosen = map(choose_effect, map(effects, *texts))
        rows = [(effect.gene, effect.words, effect.change, isoforms) for effect, isoforms in chosen]
        found = pd.DataFrame(rows, calls.index, ["gene", "variant_class", "protein_change", "isoforms"], TEXT)
        # A list of changes under a MAF's heading is ANNOVAR's too.
        own = [
            key
            for key in found
            if key in calls and holds_a_value(calls[key]) and not calls[key].equals(columns[-1])
        ]
        calls = calls.assign(**found.drop(columns=own))
    return _with_verdicts(calls, table, name)


def _with_verdicts(calls: pd.DataFrame, table: pd.DataFrame, name: str) -> pd.DataFrame:
    places = [place for place, heading in enumerate(table) if re.fullmatch(_OTHER_INFO, plain_name(heading))]
    columns = [as_text(table.iloc[:, place]) for place in places]
    if not columns or "filter" in calls:
        return calls
    # In a CSV file they share one cell, between tabs.
    lines = [
        "\t".join(cells).split("\t") for cells in zip(*(column.tolist() for column in columns), strict=True)
    ]
    starts = [start for cells in lines[:_CHECKED_ROWS] if (start := _vcf_start(cells)) is not None]
    if not starts:
        # With the others cut out, the tenth is still the FILTER of a VCF given with -vcfinput.
        tenth = find_matching(table, "otherinfo10")
        return calls.assign(filter=tenth) if tenth is not None and (tenth == "PASS").any() else calls
    cut = (cells[starts[0] :] for cells in lines)
    records = [record_of(0, cells + [""] * (len(FIXED) - len(cells))) for cells in cut]
    verdicts = [
        _verdict(record, ref, alt) for record, ref, alt in zip(records, calls.ref, calls.alt, strict=True)
    ]
    holders = [held for _, _, held in verdicts]
    found = pd.DataFrame([verdict[:2] for verdict in verdicts], calls.index, ["filter", "status"], TEXT)
    if "sample" not in calls:
        found["genotype"] = pd.array(_genotypes(records, holders, found["filter"], name), TEXT)
    return calls.assign(**found)


def _vcf_start(cells: list[str]) -> int | None:
    """Where CHROM is: before a position, an id and two alleles."""
    for start in range(len(cells) - FIXED.index("FILTER")):
        _, pos, _, ref, alt = cells[start : start + 5]
        if pos.isdigit() and re.fullmatch("[ACGTN]+ [ACGTN,*]+", f"{ref} {alt}".upper()):
            return start
    return None


def _verdict(record: Record, ref: str, alt: str) -> tuple[str, str, list[int]]:
    """The filter, the status and the samples that hold the ALT which this row stands for."""
    growth = len(alt.strip("-")) - len(ref.strip("-"))
    alike = [index for index, other in enumerate(record.alts) if len(other) - len(record.ref) == growth]
    index = next((index for index in alike if alt in record.alts[index]), alike[0] if alike else 0)
    tumour = 0 if len(record.samples) == 1 else None
    return (
        callers.filters(record, index, tumour),
        callers.status(record, tumour),
        callers.holders(record, index),
    )


def _genotypes(records: list[Record], holders: list[list[int]], filters: pd.Series, name: str) -> list[str]:
    """The samples have lost their names. Of two, the normal is the one with no passing call of its own."""
    width = max(sum(not is_blank(cell) for cell in record.samples) for record in records)
    alone = [
        held[0]
        for held, words in zip(holders, filters, strict=True)
        if len(held) == 1 and callers.passes(words)
    ]
    tumour = max(set(alone), key=alone.count, default=0)
    if width > 2 or alone.count(tumour) < callers.OWN_SHARE * len(alone):
        raise InputError(
            f"{name} holds the genotypes of several tumours, and no names for them. "
            "Give the multianno.vcf file that ANNOVAR wrote beside it."
        )
    return [callers.IN_NORMAL if set(held) - {tumour} else "" for held in holders]
