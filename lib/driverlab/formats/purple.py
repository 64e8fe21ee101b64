"""The IMPACT field that Hartwig's PAVE and PURPLE write: one effect, on the canonical transcript."""

import re

from driverlab.formats.records import Record
from driverlab.formats.transcripts import Annotation, Effect

_NEEDED = ["Gene", "CanonicalEffect", "HgvsProteinImpact"]


def annotation(infos: dict[str, str]) -> Annotation | None:
    layout = re.search(r"\[(.*)\]", infos.get("IMPACT", ""))
    names = re.split(r",\s*", layout[1]) if layout else []
    if not set(_NEEDED) <= set(names):
        return None

    def effects(record: Record, index: int) -> list[Effect]:
        fields = dict(zip(names, record.info.get("IMPACT", "").split(","), strict=False))
        gene, words, change = (fields.get(name, "") for name in _NEEDED)
        # PAVE leaves the field out between genes.
        return [Effect(gene, words if gene else "intergenic", change)]

    return Annotation([], effects)
