"""What a mutation does to the protein, from each annotator's words to ours."""

import re
from functools import cache
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from Bio.Data.IUPACData import protein_letters_3to1
from Bio.Seq import translate

from driverlab.formats.text import TEXT, by_value, plain_name, with_values
from driverlab.genetic_code import CODONS

_WORST_FIRST = str.split("splice frameshift nonsense nonstop start_lost inframe missense silent noncoding")
CONSEQUENCE_RANK = {consequence: rank for rank, consequence in enumerate([*_WORST_FIRST, ""])}
# What a term holds, as `plain_name` gives it. MAF, the Sequence Ontology, ANNOVAR, COSMIC and others build
# their terms from the same few words. The first pattern that fits decides.
_TERM_PATTERNS = [
    (
        "noncoding",
        "utr|flank|intron|intergenic|intragenic|stream|noncoding|ncrna|mirna|nmdtranscript|mediateddecay"
        "|regulatory|promoter|tfb|denovostart|splice.*(region|tract|5thbase)",
    ),
    ("splice", "splic|transcriptablation|exonloss"),
    ("missense", "missense|nonsynonymous|rareaminoacid|nonframeshift(block)?substitution"),
    (
        "inframe",
        "inframe|nonframeshift|proteinaltering|^cds(del|ins|indel)|^itd$|internaltandemdup|codon(deletion|insertion)",
    ),
    ("frameshift", "frameshift"),
    ("silent", "silent|synonymous|(stop|start)retained"),
    ("nonsense", "nonsense|stopgain"),
    ("nonstop", "nonstop|stoplos[st]|stopcodon(del|ins)"),
    ("start_lost", "startlos[st]|translationstart|initiatorcodon|startcodon"),
    (
        "noncoding",
        "^(exon|igr|rna|targetedregion|transcript|gene|coding(sequence|transcript)|sequencefeature"
        "|structuralinteraction|proteinproteincontact|incompleteterminalcodon)(variant)?$",
    ),
]
AMINO_ACID_OF = {codon: translate(codon) for codon in CODONS}
_ONE_LETTER = {name.upper(): letter for name, letter in protein_letters_3to1.items()} | {
    "TER": "*",
    "XAA": "X",
}
_THREE_LETTERS = re.compile("|".join(name.title() for name in _ONE_LETTER))
_AMINO_ACID = f"({'|'.join(_ONE_LETTER)}|[A-Z*])"
_SUBSTITUTION = re.compile(rf"{_AMINO_ACID}(\d+)(?:{_AMINO_ACID}|=)")
_SHORT_SUBSTITUTION = re.compile(r"([A-Z*])(\d+)([A-Z*])")


@cache
def consequence_of(words: str) -> str:
    """The worst consequence in a list of terms, or "" if none is known."""
    return min(map(_consequence_of_term, re.split("[,;&+|]", words)), key=CONSEQUENCE_RANK.__getitem__)


def _consequence_of_term(term: str) -> str:
    return next((name for name, pattern in _TERM_PATTERNS if re.search(pattern, plain_name(term))), "")


def short_change(change: str) -> str:
    """`R248Q` for `p.Arg248Gln`, `ENSP00000269305.4:p.(Arg248Gln)` and the like; "" if it has no residue."""
    change = unquote(change).split(",")[0].rpartition(":")[2]
    change = re.sub(r"^[pP]\.|^p(?=[A-Z(])|[()]", "", change)
    if not re.search(r"\d", change) or re.match(r"[cgne]\.?[-*\d]+[-+_A-Z]|ENS", change):
        return ""
    match = _SUBSTITUTION.fullmatch(change.upper())
    if not match:
        return _THREE_LETTERS.sub(lambda name: _ONE_LETTER[name[0].upper()], change)
    before, after = (_ONE_LETTER.get(name, name) for name in (match[1], match[3] or match[1]))
    return f"{before}{match[2]}{'*' if after == 'X' else after}"


def short_changes(changes: pd.Series) -> pd.Series:
    """`short_change` of a column. Nearly all are short already, and need no call."""
    short = changes.str.removeprefix("p.")
    is_other = ~short.str.fullmatch(r"[A-Z*]\d+([A-WY*]|[A-Z]?fs\*?\d*|_splice)|")
    return with_values(short, by_value(changes[is_other], short_change))


def change_parts(changes: pd.Series) -> pd.DataFrame:
    """ref_aa, residue and alt_aa of short protein changes. Only a substitution has an alt_aa."""
    # Oncotator writes an indel as `WQ288fs` or `600_601insFRE`.
    pattern = r"^-?(?P<ref_aa>[A-Z*]?)(?P<more>[A-Z*]*)(?P<residue>\d{1,6})(?P<alt_aa>[A-Z*]$)?"
    ref_aa, more, residue, alt_aa = pc.extract_regex(pa.chunked_array(pa.array(changes)), pattern).flatten()
    alt_aa = pc.if_else(pc.equal(more, ""), alt_aa, "")
    parts = {
        "ref_aa": TEXT.__from_arrow__(ref_aa.fill_null("")),
        "residue": pd.Int64Dtype().__from_arrow__(residue.cast(pa.int64())),
        "alt_aa": TEXT.__from_arrow__(alt_aa.fill_null("")),
    }
    return pd.DataFrame(parts, changes.index)


def substitution_effect(before: str, after: str, residue: int) -> str:
    """The consequence of replacing some amino acids, starting at `residue`, by as many others."""
    if before == after:
        return "silent"
    if "*" in before and "*" not in after:
        return "nonstop"
    if residue == 1 and before[0] == "M" != after[0]:
        return "start_lost"
    return "nonsense" if after.count("*") > before.count("*") else "missense"


def effect_of(words: str, change: str) -> str:
    """The consequence of a call with an annotator's words and a short protein change."""
    # Some annotators class an exon's last bases by the splice site nearby. Here the codon decides.
    if _is_at_exon_edge(words) and _SHORT_SUBSTITUTION.fullmatch(change):
        return _effect_of_change(change)
    return consequence_of(words) or _effect_of_change(change)


@cache
def _is_at_exon_edge(words: str) -> bool:
    return "splic" in words.lower() and consequence_of(words) in ("splice", "noncoding")


def with_effects(calls: pd.DataFrame, terms: pd.Series | None = None) -> pd.DataFrame:
    """Add each row's consequence, as `effect_of` gives it, and shorten protein_change."""
    changes = short_changes(calls.protein_change)
    consequence = by_value(calls.variant_class, consequence_of)
    is_open = by_value(
        calls.variant_class, lambda words: _is_at_exon_edge(words) or not consequence_of(words), bool
    )
    rows = calls.index[is_open]
    settled = pd.Series(
        map(effect_of, calls.variant_class[rows].tolist(), changes[rows].tolist()), rows, TEXT
    )
    if terms is not None:
        # vcf2maf's Splice_Region hides whether VEP's terms beside it said synonymous or intron.
        vague = rows[settled.isin(["", "noncoding"])]
        told = by_value(terms[vague], consequence_of)
        settled = with_values(settled, told[told != ""])
    return calls.assign(consequence=with_values(consequence, settled), protein_change=changes)


def _effect_of_change(change: str) -> str:
    if not change:
        return ""
    if match := _SHORT_SUBSTITUTION.fullmatch(change):
        return substitution_effect(match[1], match[3], int(match[2]))
    marks = {
        "splice": "splice",
        "fs": "frameshift",
        "ext": "nonstop",
        r"^M1\?": "start_lost",
        "del|ins|dup": "inframe",
    }
    return next((name for mark, name in marks.items() if re.search(mark, change)), "")
