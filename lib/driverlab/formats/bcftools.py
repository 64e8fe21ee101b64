"""The BCSQ field of `bcftools csq`: consequence, gene, transcript, biotype, strand and the two changes."""

import re

from driverlab.formats.records import Record
from driverlab.formats.transcripts import Annotation, Effect
from driverlab.formats.variants import trimmed

_WIDTH = 7
_PROTEIN_CHANGE = re.compile(r"(\d+)([A-Z*]+)(?:[^>]*>\d+([A-Z*]*).*)?")  # 248R>248Q, or 213R if silent
_DNA_CHANGE = re.compile(r"(\d+)(\w+)>(\w+)")  # a compound change joins several with +


def annotation(infos: dict[str, str]) -> Annotation | None:
    key = next((key for key, line in infos.items() if key == "BCSQ" or "BCFtools/csq" in line), None)
    if key is None:
        return None

    def effects(record: Record, index: int) -> list[Effect]:
        # An entry that begins with @ only points to the record that has the compound change.
        entries = (entry.split("|") for entry in record.info.get(key, "").split(",") if "|" in entry)
        padded = (cells + [""] * (_WIDTH - len(cells)) for cells in entries)
        return [
            Effect(gene, words, _short_change(change, words), biotype)
            for words, gene, _, biotype, _, change, dna_change, *_ in padded
            if _is_of_allele(dna_change, record, index)
        ]

    return Annotation([], effects)


def _is_of_allele(dna_change: str, record: Record, index: int) -> bool:
    """Only coding effects name their allele."""
    changes = [(int(pos), ref, alt) for pos, ref, alt in _DNA_CHANGE.findall(dna_change)]
    if not changes or not record.pos.isdigit():
        return True
    own = _minimal(int(record.pos), record.ref, record.alts[index])
    return any(_minimal(*change) == own for change in changes)


def _minimal(pos: int, ref: str, alt: str) -> tuple[int, str, str]:
    shift, ref, alt = trimmed(ref.upper(), alt.upper())
    return pos + shift, ref, alt


def _short_change(change: str, words: str) -> str:
    if not (match := _PROTEIN_CHANGE.fullmatch(change)):
        return ""
    residue, before, after = int(match[1]), match[2], match[2] if match[3] is None else match[3]
    while len(before) > 1 and before[0] == after[:1]:
        residue, before, after = residue + 1, before[1:], after[1:]
    if "frameshift" in words:
        return f"{before[0]}{residue}fs"
    if len(before) == len(after) == 1:
        return f"{before}{residue}{after}"
    return f"{before[0]}{residue}{'del' if len(after) < len(before) else 'delins'}"
