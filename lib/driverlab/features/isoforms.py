"""Placing variants on the aligned protein, whichever transcript numbered them.

GNAS R201 is R844 in TCGA's files, so a residue number alone can point at the wrong place. The genomic
position cannot: it gives a codon of the reference transcript, and each exon of that transcript lies on the
aligned protein at some shift. With no genome at hand, the shifts are found from the reference amino acids
of known mutations.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from driverlab.features.amino_acids import amino_acid_codes, encode_protein

# In agreeing codons. A new shift needs three, so that one or two chance matches cannot move an exon.
SHIFT_PENALTY = 2.5


def encode_variants(rows: pd.DataFrame) -> np.ndarray:
    """From pos (GRCh37), residue, ref_aa and alt_aa to records of base, site, ref and alt, all from 0."""
    base, site = (rows[name].astype("Int64").to_numpy(int, na_value=0) - 1 for name in ("pos", "residue"))
    codes = [amino_acid_codes(rows.ref_aa), amino_acid_codes(rows.alt_aa)]
    fields = [(name, int) for name in ("base", "site", "ref", "alt")]
    return np.asarray(np.rec.fromarrays([base, site, *codes], fields))


@dataclass(frozen=True)
class Isoform:
    """A protein, laid on its gene's exons (records of start, end and strand, in coding order).

    By exon, `shift` is the protein's residue less the transcript's codon, and `shared` says whether the
    protein has that exon. `numbered_alike` says whether mutation files are known to number as it does.
    """

    protein: str
    exons: np.ndarray
    shift: np.ndarray
    shared: np.ndarray
    numbered_alike: bool

    def place(self, variants: np.ndarray) -> np.ndarray:
        """For `encode_variants` records, the site (from 0) on this protein, or -1 if none has their ref.

        The position decides. Failing that the row's own number serves, except in an exon that is not shared.
        """
        exon, codon = _codons(self.exons, variants["base"])
        # Exon -1, for a position outside them all, reads the appended value.
        shift, shared = np.append(self.shift, 0)[exon], np.append(self.shared, self.numbered_alike)[exon]
        by_position = np.where(exon >= 0, codon + shift, -1)
        by_number = np.where(self.numbered_alike, variants["site"], -1)
        protein = encode_protein(self.protein)
        fits = [shared & holds(protein, site, variants["ref"]) for site in (by_position, by_number)]
        return np.where(fits[0], by_position, np.where(fits[1], by_number, -1))


def choose_isoform(proteins: list[str], exons: np.ndarray, known: np.ndarray) -> Isoform:
    """The first of the proteins that agree best with the gene's `known` variants."""
    exons = exons[np.argsort(np.where(exons["strand"] == "-", -1, 1) * exons["start"])]
    anchors = np.column_stack([*_codons(exons, known["base"]), known["ref"]])
    exon, codon, ref = np.unique(anchors[(anchors >= 0).all(axis=1)], axis=0).T
    fits = []
    for protein in proteins:
        codes = encode_protein(protein)
        shift = _exon_shifts(codes, exon, codon, ref, len(exons))
        agrees = holds(codes, codon + shift[exon], ref)
        shared = np.bincount(exon, np.where(agrees, 1, -1), len(exons)) >= 0
        alike = holds(codes, known["site"], known["ref"]).sum() >= len(known) / 4  # chance gives 1 in 16
        fits.append((agrees.sum(), Isoform(protein, exons, shift, shared, alike)))
    return max(fits, key=lambda fit: fit[0])[1]


def holds(protein: np.ndarray, site: np.ndarray, ref: np.ndarray) -> np.ndarray:
    """Whether the protein's codes have `ref` at each `site`, which may lie beyond its ends."""
    return (site >= 0) & (site < len(protein)) & (ref >= 0) & (protein.take(site, mode="clip") == ref)


def _codons(exons: np.ndarray, base: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each base's exon and codon, counted from 0 along the transcript. The exon is -1 outside."""
    if not len(exons):
        return np.full(len(base), -1), base
    start, end = exons["start"], exons["end"]
    order = np.argsort(start)
    exon = order[np.searchsorted(start[order], base, side="right") - 1]
    within = end[exon] - 1 - base if exons["strand"][0] == "-" else base - start[exon]
    before = np.cumsum(end - start) - (end - start)
    return np.where((base >= start[exon]) & (base < end[exon]), exon, -1), (before[exon] + within) // 3


def _exon_shifts(
    protein: np.ndarray, exon: np.ndarray, codon: np.ndarray, ref: np.ndarray, n_exons: int
) -> np.ndarray:
    """By Viterbi's algorithm, the shifts that maximise agreeing codons less a penalty for each change."""
    zero = codon.max(initial=0)
    width = zero + len(protein)
    anchor, site = np.nonzero(ref[:, None] == protein)
    votes = np.bincount(exon[anchor] * width + site - codon[anchor] + zero, minlength=n_exons * width)
    best = [np.where(np.arange(width) == zero, 0, -SHIFT_PENALTY)]
    for exon_votes in votes.reshape(n_exons, width):
        best.append(np.maximum(best[-1], best[-1].max() - SHIFT_PENALTY) + exon_votes)
    shifts, shift = [], best[-1].argmax()
    for scores in best[:0:-1]:
        if scores[shift] < scores.max() - SHIFT_PENALTY:
            shift = scores.argmax()
        shifts.append(shift - zero)
    return np.array(shifts[::-1], int)
