"""GATK's Funcotator, as a MAF or in a VCF's FUNCOTATION field.

It classes everything within two bases of an exon's edge as a splice site, and gives the effect on the
codon as the secondary class.
"""

import re

import pandas as pd

from driverlab.formats.columns import find_matching
from driverlab.formats.effects import consequence_of
from driverlab.formats.records import Record
from driverlab.formats.text import by_value, plain_name, with_values
from driverlab.formats.transcripts import Annotation, Effect

FUNCOTATOR_HEADING = r"gencode\d*secondaryvariantclassification"
_NEEDED = ["hugosymbol", "variantclassification", "secondaryvariantclassification", "proteinchange"]
_ESCAPE = re.compile("_%([0-9A-F]{2})_")


def _is_substitution(secondary: str) -> bool:
    return consequence_of(secondary) in ("missense", "nonsense", "silent")


def with_conventions(calls: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    secondary = find_matching(table, FUNCOTATOR_HEADING)
    if secondary is None or "variant_class" not in calls:
        return calls
    in_codon = secondary[by_value(secondary, _is_substitution, bool)]
    return calls.assign(variant_class=with_values(calls.variant_class, in_codon))


def annotation(infos: dict[str, str]) -> Annotation | None:
    layout = re.search(r'fields are: ?(.*?)"', infos.get("FUNCOTATION", ""))
    if not layout:
        return None
    headings = layout[1].split("|")
    names = [re.sub(r"^gencode\d*", "", plain_name(heading)) for heading in headings]
    places = [names.index(name) if name in names else len(names) for name in _NEEDED]
    allele_place = names.index("tumorseqallele2") if "tumorseqallele2" in names else len(names)

    def effects(record: Record, index: int) -> list[Effect]:
        # Commas part the alleles, and # the transcripts of one. The first transcript is Funcotator's choice.
        alleles = re.findall(r"\[([^\]]*)\](?:#\[[^\]]*\])*", record.info.get("FUNCOTATION", ""))
        entries = [
            cells + [""] * (len(names) + 1 - len(cells)) for cells in (one.split("|") for one in alleles)
        ]
        if len(entries) == len(record.alts):
            entries = [entries[index]]
        else:
            entries = [cells for cells in entries if cells[allele_place] == record.alts[index]]
        return [_effect(cells, places) for cells in entries]

    return Annotation(headings, effects)


def _effect(cells: list[str], places: list[int]) -> Effect:
    gene, primary, secondary, change = (cells[place] for place in places)
    change = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), change)
    return Effect(gene, secondary if _is_substitution(secondary) else primary, change, cells=cells)
