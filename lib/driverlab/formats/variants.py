"""Each row's site, alleles and verdict from the caller, in one spelling."""

import re
from collections.abc import Collection
from os.path import commonprefix

import pandas as pd

from driverlab.formats.text import by_value, chromosome_name, is_blank, plain_name, with_values

POSITION_BITS = 28  # the longest chromosome has 249 million bases
# MC3 marks every call from amplified DNA with the last two. They describe the sample, and fail no call.
PASSING = frozenset({"pass", "passed", "wga", "nativewgamix"})
NOT_SOMATIC = frozenset({"germline", "loh", "wildtype", "uncalled", "invalid"})


def tidy_variants(calls: pd.DataFrame) -> pd.DataFrame:
    """Give chrom, pos, ref and alt as a MAF has them. What cannot be read becomes "", or position 0."""
    ref, alt = by_value(calls.ref, _allele), by_value(calls.alt, _allele)
    if "other_allele" in calls:
        alt = alt.mask((alt == ref) | (calls.alt == ""), by_value(calls.other_allele, _allele))
    pos = _positions(calls.pos)
    # A VCF writes an indel with the bases around it.
    is_padded = (
        (ref.str.len() + alt.str.len() > 2) & (ref != alt) & ~ref.isin(["", "-"]) & ~alt.isin(["", "-"])
    )
    padded = ref.index[is_padded & (pos > 0)]
    short = pd.DataFrame(map(trimmed, ref[padded], alt[padded]), padded, ["shift", "ref", "alt"])
    pos = with_values(pos, pos[padded] + short["shift"])
    ref, alt = with_values(ref, short.ref), with_values(alt, short.alt)
    sample, chrom = (
        by_value(calls["sample"], str, "category"),
        by_value(calls.chrom, chromosome_name, "category"),
    )
    return pd.DataFrame(
        {**calls, "sample": sample, "chrom": chrom, "pos": pos, "ref": ref, "alt": alt}, copy=False
    )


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
    if match and (len(match[1] or "") >= int(match[3]) or re.fullmatch(r"\d(\.\d)?e\+0\d", text)):
        return round(float(text.replace(",", ".")))
    return 0


def faults_of(calls: pd.DataFrame, keep_filters: Collection[str]) -> dict[str, pd.Series]:
    """For each reason to leave out a row of `tidy_variants`, the rows that it holds for."""
    faults = {
        "no position": calls.pos == 0,
        "not on chromosomes 1 to 22, X or Y": calls.chrom == "",
        "an allele is missing, or is not DNA bases (such as * or <DEL>)": (calls.ref == "")
        | (calls.alt == ""),
        "the tumour's allele is the reference": calls.ref == calls.alt,
    }
    if "filter" in calls:
        passing = PASSING | set(map(plain_name, keep_filters))
        faults["failed its filter"] = by_value(calls["filter"], lambda text: _fails(text, passing), bool)
    for column in ("status", "validation"):
        if column in calls:
            is_other = by_value(calls[column], lambda text: plain_name(text) in NOT_SOMATIC, bool)
            faults[f"not somatic, by its {column}"] = is_other
    return faults


def _fails(words: str, passing: frozenset[str]) -> bool:
    return not all(is_blank(word) or plain_name(word) in passing for word in re.split(r"\s*[;,|]\s*", words))
