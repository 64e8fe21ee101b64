"""Each row's site and alleles, in one spelling."""

import re
from os.path import commonprefix

import pandas as pd

from driverlab.formats.effects import consequence_of
from driverlab.formats.text import by_value, chromosome_name, is_blank, with_values

POSITION_BITS = 28  # the longest chromosome has 249 million bases


def tidy_variants(calls: pd.DataFrame) -> pd.DataFrame:
    """Give chrom, pos, ref and alt as a MAF has them. What cannot be read becomes "", or position 0."""
    ref, alt = by_value(calls.ref, _allele), by_value(calls.alt, _allele)
    if "other_allele" in calls and (is_open := (alt == ref) | (calls.alt == "")).any():
        other = by_value(calls.other_allele[is_open], _allele)
        alt = with_values(alt, other[other != ref[is_open]])
    ref, alt = _with_dashes(ref, alt, calls.ref, calls), _with_dashes(alt, ref, calls.alt, calls)
    pos = _positions(calls.pos)

    # A VCF writes an indel with the bases around it.
    long = ref.index[(ref.str.len() + alt.str.len() > 2) & (pos > 0)]
    has_bases = ~ref[long].isin(["", "-"]) & ~alt[long].isin(["", "-"])
    padded = long[has_bases & (ref[long] != alt[long])]
    short = pd.DataFrame(map(trimmed, ref[padded], alt[padded]), padded, ["shift", "ref", "alt"])
    tidy = {
        "sample": by_value(calls["sample"], str, "category"),
        "chrom": by_value(calls.chrom, chromosome_name, "category"),
        "pos": with_values(pos, pos[padded] + short["shift"]),
        "ref": with_values(ref, short.ref),
        "alt": with_values(alt, short.alt),
    }
    return pd.DataFrame({**calls, **tidy}, copy=False)


def _with_dashes(
    allele: pd.Series, other: pd.Series, as_written: pd.Series, calls: pd.DataFrame
) -> pd.Series:
    """Some tables leave the empty side of an indel blank. Only its class tells that from a missing allele."""
    rows = allele.index[allele == ""]
    dashes = [
        row
        for row, written, bases, words in zip(
            rows, as_written[rows], other[rows], calls.variant_class[rows], strict=True
        )
        if is_blank(written) and bases.strip("-") and _is_indel(words, bases)
    ]
    return with_values(allele, pd.Series("-", dashes, allele.dtype))


def _is_indel(words: str, bases: str) -> bool:
    consequence = consequence_of(words)
    if consequence in ("splice", "noncoding"):
        return len(bases) > 1 or re.search("del|ins", words.lower()) is not None
    return consequence in ("frameshift", "inframe")


def trimmed(ref: str, alt: str) -> tuple[int, str, str]:
    """Without the bases both alleles share: how far the position moves, ref and alt.

    An insertion keeps the position of the base before it.
    """
    tail = len(commonprefix([ref[:0:-1], alt[:0:-1]]))  # the end first, so that the change stays leftmost
    ref, alt = ref[: len(ref) - tail], alt[: len(alt) - tail]
    head = len(commonprefix([ref, alt]))
    ref, alt = ref[head:], alt[head:]
    tail = len(commonprefix([ref[::-1], alt[::-1]]))  # at a contig's first base the padding comes after
    ref, alt = ref[: len(ref) - tail], alt[: len(alt) - tail]
    return head - (not ref), ref or "-", alt or "-"


def _allele(text: str) -> str:
    allele = text.upper().lstrip("'")  # a spreadsheet guards "-" with an apostrophe
    if re.fullmatch("[-–—−]+", allele):
        return "-"
    if allele == "TRUE":  # R reads a column of T as logical
        return "T"
    return allele if re.fullmatch("[ACGT]+", allele) else ""


def _positions(text: pd.Series) -> pd.Series:
    is_plain = text.str.fullmatch(r"[0-9]{1,9}")
    pos = text.where(is_plain, "0").astype("int64[pyarrow]").astype(int)
    if not is_plain.all():
        pos[~is_plain] = by_value(text[~is_plain], _position, int)
    return pos.where(pos < 2**POSITION_BITS, 0)


def _position(text: str) -> int:
    """A position written as 7,577,538, 7.577.538, 7577538.0 or 7.577538e+06, or else 0."""
    if match := re.fullmatch(r"\+?(\d{1,3}(?:([,.'’\s_])\d{3})(?:\2\d{3})?|\d{1,9})(?:[.,]0*)?", text):
        return int(re.sub(r"\D", "", match[1]))
    match = re.fullmatch(r"\d(?:[.,](\d+))?([eE])\+?0*(\d)", text)
    # R leaves out only zeros, but a spreadsheet's 7.58E+06 has lost its last digits.
    has_every_digit = match and len(match[1] or "") >= int(match[3])
    if has_every_digit or re.fullmatch(r"\d(\.\d)?e\+0\d", text):
        return round(float(text.replace(",", ".")))
    return 0
