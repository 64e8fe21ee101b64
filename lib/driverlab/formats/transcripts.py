"""One rule, for every annotator, to choose among an allele's effects on several transcripts."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from driverlab.formats.effects import CONSEQUENCE_RANK, consequence_of
from driverlab.formats.records import Record
from driverlab.formats.text import is_blank

_CODING_BIOTYPES = ("protein_coding", "coding", "mrna")
_RESIDUE = re.compile(r"(?:^|p\.)[(A-Za-z*]{0,4}(\d+)")


class Effect(NamedTuple):
    """An allele's effect on one transcript, in the annotator's words. `cells` are all of its fields."""

    gene: str = ""
    words: str = ""
    change: str = ""
    biotype: str = ""
    mane: str = ""
    canonical: str = ""
    pick: str = ""
    cells: Sequence[str] = ()


class Annotation(NamedTuple):
    """How to read a VCF's annotations: the headings of the cells, and the effects of an ALT (from 0)."""

    headings: list[str]
    effects: Callable[[Record, int], list[Effect]]


@cache
def transcript_rank(words: str, biotype: str, mane: str, canonical: str, pick: str) -> tuple[int, ...]:
    """Lowest for the effect to report. The longest protein settles a tie."""
    consequence = consequence_of(words)
    is_coding = biotype.lower() in _CODING_BIOTYPES or is_blank(biotype)
    is_flank = consequence == "noncoding" and re.search("stream|flank|intergenic", words.lower()) is not None
    is_mane = not is_blank(mane) and "clinical" not in mane.lower()
    is_usual = is_mane or canonical.upper() in ("YES", "TRUE", "1")
    return (
        not is_coding,
        is_flank,  # the variant is not in this transcript at all
        not is_usual,
        consequence in ("noncoding", ""),  # the intron of one gene may hold the exon of another
        not is_mane,
        pick != "1",
        CONSEQUENCE_RANK[consequence],
    )


def choose_effect(effects: list[Effect]) -> tuple[Effect, str]:
    """The effect to report, and as lines of words and change, those on its gene's proteins.

    `cohort.isoforms` chooses among the lines again where it knows the usual protein from the position.
    """
    if len(effects) < 2:
        return (effects[0] if effects else Effect()), ""
    ranks = [transcript_rank(one.words, one.biotype, one.mane, one.canonical, one.pick) for one in effects]
    lowest = min(ranks)
    best = max((effect for effect, rank in zip(effects, ranks, strict=True) if rank == lowest), key=_residue)
    isoforms = [
        f"{effect.words}\t{effect.change}"
        for effect, (is_untranslated, *_) in zip(effects, ranks, strict=True)
        if effect.change and effect.gene == best.gene and not is_untranslated
    ]
    return best, "" if isoforms == [f"{best.words}\t{best.change}"] else "\n".join(isoforms)


def _residue(effect: Effect) -> int:
    match = _RESIDUE.search(effect.change.rpartition(":")[2])
    return int(match[1]) if match else 0
