"""Naming each change on its gene's usual protein, whichever transcript the annotator took.

The position gives the codon. A file's R844C becomes R201C only if that base change can turn R into C in
this reading frame, so a change in another frame, such as p14ARF's, keeps its number.
"""

import re
from functools import cache

import numpy as np
import pandas as pd
from Bio.Seq import complement

from driverlab.cohort.exons import known_exons, site_numbers
from driverlab.datasets.cache import remembered
from driverlab.datasets.reference import usual_numbering
from driverlab.formats.effects import AMINO_ACID_OF, change_parts, effect_of, short_change
from driverlab.formats.text import TEXT, with_values
from driverlab.genetic_code import CODONS

# In codons. HGVS moves an indel to the end of a repeat, and names the first amino acid that changes.
INDEL_SLACK = 5
_RESIDUE_NUMBERS = re.compile(r"(^[-A-Z*]*|_[A-Z*]?)(\d+)")


def on_usual_protein(calls: pd.DataFrame, build: str) -> tuple[pd.DataFrame, pd.Index]:
    """The calls with their effects on the usual proteins, and the rows that were on them already."""
    rows = _in_numbered_exons(calls, build)
    if rows.empty:
        return calls, rows.index
    if "isoforms" in rows:
        rows = _with_nearest_isoform(rows)
    parts = change_parts(rows.protein_change)
    offset = (rows.usual_residue - parts.residue).astype(float)
    is_snv = rows.ref.str.fullmatch("[ACGT]") & rows.alt.str.fullmatch("[ACGT]") & (parts.alt_aa != "")
    is_usual = offset.abs() <= np.where(is_snv, 0, INDEL_SLACK)

    others = rows[is_snv & ~is_usual].join(parts[["ref_aa", "alt_aa"]])
    facts = others[["ref", "alt", "is_reverse", "phase", "ref_aa", "alt_aa"]].itertuples(index=False)
    in_frame = pd.Series([_can_cause(*fact) for fact in facts], others.index, bool)
    snv_shift = offset.where(is_snv & is_usual | in_frame.reindex(rows.index, fill_value=False))
    shift = snv_shift.where(is_snv, _indel_shifts(rows, offset, snv_shift))

    moved = shift[shift.notna() & (shift != 0) & (parts.residue + shift > 0).fillna(False)]
    changes = list(map(_renumbered, rows.protein_change[moved.index], moved.astype(int)))
    changes = with_values(rows.protein_change, pd.Series(changes, moved.index, TEXT))
    effects = {"consequence": rows.consequence, "protein_change": changes}
    calls = calls.copy(deep=False)
    for column, values in effects.items():
        calls[column] = with_values(calls[column], values[values != calls[column][rows.index]])
    return calls, rows.index[is_usual]


@remembered
def _numbered_exons(build: str) -> pd.DataFrame:
    exons = known_exons(build).join(usual_numbering(), how="inner")
    exons = exons.assign(first_site=site_numbers(exons.chrom, exons.start + 1))
    return exons.sort_values("first_site", ignore_index=True)


def _in_numbered_exons(calls: pd.DataFrame, build: str) -> pd.DataFrame:
    """The calls in exons of their genes' usual proteins, with the codon and the base in it (phase)."""
    exons = _numbered_exons(build)
    sites, first_sites = site_numbers(calls.chrom, calls.pos), exons.first_site.to_numpy()
    number = np.searchsorted(first_sites, sites, side="right") - 1
    into, size = sites - first_sites[number], (exons.end - exons.start).to_numpy()[number]
    inside = np.flatnonzero((number >= 0) & (into < size))
    rows, exon = calls.take(inside), exons.take(number[inside])
    is_reverse = exon.strand.to_numpy() == "-"
    base = exon.bases_before.to_numpy() + np.where(is_reverse, (size - 1 - into)[inside], into[inside])
    rows = rows.assign(
        exon=number[inside],
        is_reverse=is_reverse,
        phase=base % 3,
        exon_shift=exon["shift"].to_numpy(),
        usual_residue=base // 3 + 1 + exon["shift"].to_numpy(),
    )
    return rows[(rows.gene.to_numpy() == exon.gene.to_numpy()) | (rows.gene == "")]


def _with_nearest_isoform(rows: pd.DataFrame) -> pd.DataFrame:
    """Of the effects that a file lists for a call, the one whose residue is the usual protein's."""
    listed = rows[rows.isoforms != ""]
    nearest = {}
    for label, isoforms, usual in zip(listed.index, listed.isoforms, listed.usual_residue, strict=True):
        effects = []
        for isoform in isoforms.split("\n"):
            words, _, change = isoform.partition("\t")
            if residue := _RESIDUE_NUMBERS.match(change := short_change(change)):
                effects.append((abs(int(residue[2]) - usual), effect_of(words, change), change))
        if effects and min(effects)[0] <= INDEL_SLACK:
            nearest[label] = min(effects)[1:]
    columns = ["consequence", "protein_change"]
    found = pd.DataFrame(nearest.values(), list(nearest), columns, TEXT)
    return rows.assign(**{column: with_values(rows[column], found[column]) for column in columns})


@cache
def _can_cause(ref: str, alt: str, is_reverse: bool, phase: int, ref_aa: str, alt_aa: str) -> bool:
    """Whether some codon of `ref_aa` becomes one of `alt_aa` by this change of its base number `phase`."""
    if is_reverse:
        ref, alt = complement(ref), complement(alt)
    codons = [codon for codon in CODONS if codon[phase] == ref and AMINO_ACID_OF[codon] == ref_aa]
    return any(AMINO_ACID_OF[codon[:phase] + alt + codon[phase + 1 :]] == alt_aa for codon in codons)


def _indel_shifts(rows: pd.DataFrame, offset: pd.Series, snv_shift: pd.Series) -> pd.Series:
    """An indel moves as its exon's substitutions do, or as the reference transcript does if it is on that."""
    by_exon = snv_shift.groupby(rows.exon)
    agreed = by_exon.transform("min").where(by_exon.transform("nunique") == 1)
    on_reference = ((offset - rows.exon_shift).abs() <= INDEL_SLACK) & (offset.abs() > INDEL_SLACK)
    return agreed.where((offset - agreed).abs() <= INDEL_SLACK, rows.exon_shift.where(on_reference))


def _renumbered(change: str, shift: int) -> str:
    return _RESIDUE_NUMBERS.sub(lambda match: f"{match[1]}{int(match[2]) + shift}", change)
