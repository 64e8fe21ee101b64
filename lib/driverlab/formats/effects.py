"""What a mutation does to the protein, from each annotator's words to ours."""

import re
from functools import cache
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from Bio.Data.IUPACData import protein_letters_3to1

from driverlab.formats.text import TEXT, by_value, plain_name, with_values

# MAF classes, Sequence Ontology terms and ANNOVAR's words, as `plain_name` gives them. The worst come first.
_TERMS = {
    "splice": "splicesite splicing spliceacceptor splicedonor essentialsplice splicesitesnp splicesitedel "
    "splicesiteins transcriptablation exonloss",
    "frameshift": "frameshiftdel frameshiftins frameshiftdeletion frameshiftinsertion frameshiftsubstitution "
    "frameshiftindel",
    "nonsense": "stopgained stopgain stopgainsnv",
    "nonstop": "stoplost stoploss stoplosssnv stopcodondel stopcodonins",
    "start_lost": "startloss translationstartsite initiatorcodon startcodonsnp startcodondnp startcodononp "
    "startcodondel startcodonins",
    "inframe": "inframedel inframeins inframedeletion inframeinsertion inframeindel proteinaltering "
    "conservativeinframedeletion conservativeinframeinsertion disruptiveinframedeletion "
    "disruptiveinframeinsertion nonframeshiftdeletion nonframeshiftinsertion",
    "missense": "nonsynonymous nonsynonymoussnv nonsynonymouscoding rareaminoacid nonframeshiftsubstitution",
    "silent": "synonymous synonymoussnv synonymouscoding stopretained startretained",
    "noncoding": "exon igr rna lincrna targetedregion transcript gene codingsequence codingtranscript "
    "sequencefeature structuralinteraction proteinproteincontact incompleteterminalcodon",
}
CONSEQUENCE_RANK = {consequence: rank for rank, consequence in enumerate([*_TERMS, ""])}
_CONSEQUENCE_OF = {
    term: name for name, terms in _TERMS.items() for term in [plain_name(name), *terms.split()]
}
_NONCODING = re.compile(
    "utr|flank|intron|intergenic|intragenic|stream|noncoding|ncrna|mirna|nmdtranscript|regulatory|promoter"
    "|tfb|denovostart|splice.*(region|tract|5thbase)"
)
_ONE_LETTER = {name.upper(): letter for name, letter in protein_letters_3to1.items()} | {
    "TER": "*",
    "XAA": "X",
}
_THREE_LETTERS = re.compile("|".join(name.title() for name in _ONE_LETTER))
_AMINO_ACID = f"({'|'.join(_ONE_LETTER)}|[A-Z*])"
_SUBSTITUTION = re.compile(rf"{_AMINO_ACID}(\d+)(?:{_AMINO_ACID}|=)")


@cache
def consequence_of(words: str) -> str:
    """The worst consequence in a list of terms, or "" if none is known."""
    terms = (re.sub("(variant|mutation)$", "", plain_name(term)) for term in re.split("[,;&+|]", words))
    known = (_CONSEQUENCE_OF.get(term, "noncoding" if _NONCODING.search(term) else "") for term in terms)
    return min(known, key=CONSEQUENCE_RANK.__getitem__)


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


def with_effects(calls: pd.DataFrame) -> pd.DataFrame:
    """Add consequence, from variant_class or else from the protein change, and shorten protein_change."""
    changes = short_changes(calls.protein_change)
    consequence = by_value(calls.variant_class, consequence_of)
    untold = (consequence == "") & (changes != "")
    consequence = with_values(consequence, by_value(changes[untold], _effect_of_change))
    return calls.assign(consequence=consequence, protein_change=changes)


def _effect_of_change(change: str) -> str:
    if match := re.fullmatch(r"([A-Z*])(\d+)([A-Z*])", change):
        return substitution_effect(match[1], match[3], int(match[2]))
    marks = {
        "splice": "splice",
        "fs": "frameshift",
        "ext": "nonstop",
        r"^M1\?": "start_lost",
        "del|ins|dup": "inframe",
    }
    return next((name for mark, name in marks.items() if re.search(mark, change)), "")
