"""The genetic code, applied to every possible substitution of a coding sequence at once."""

from itertools import product

import numpy as np
import pandas as pd
from Bio.Seq import translate

BASES = list("ACGT")
CODONS = ["".join(codon) for codon in product(BASES, repeat=3)]
AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")
RESIDUES = [*AMINO_ACIDS, "*"]
_RESIDUE_OF_CODON = np.array([RESIDUES.index(translate(codon)) for codon in CODONS])


def possible_snvs(cds: str) -> pd.DataFrame:
    """The three substitutions of each base of an in-frame sequence of A, C, G and T, on the coding strand.

    Columns: offset (from 0), residue (from 1), ref, alt, ref_aa, alt_aa, consequence, and cpg, which
    says whether the base is in a CpG as far as this sequence shows.
    """
    bases = np.searchsorted(np.frombuffer(b"ACGT", np.uint8), np.frombuffer(cds.encode(), np.uint8))
    offset = np.repeat(np.arange(len(bases)), 3)
    ref = bases[offset]
    alt = (ref + np.tile([1, 2, 3], len(bases))) % 4
    place = np.array([16, 4, 1])
    codon = (bases.reshape(-1, 3) @ place)[offset // 3]
    before, after = _RESIDUE_OF_CODON[codon], _RESIDUE_OF_CODON[codon + (alt - ref) * place[offset % 3]]
    stop = RESIDUES.index("*")
    effect = np.select([before == after, after == stop, before == stop], [0, 1, 2], 3)
    starts_cpg = np.append((bases[:-1] == 1) & (bases[1:] == 2), False)
    labelled = pd.Categorical.from_codes
    return pd.DataFrame(
        {
            "offset": offset,
            "residue": offset // 3 + 1,
            "ref": labelled(ref, BASES),
            "alt": labelled(alt, BASES),
            "ref_aa": labelled(before, RESIDUES),
            "alt_aa": labelled(after, RESIDUES),
            "consequence": labelled(effect, ["silent", "nonsense", "nonstop", "missense"]),
            "cpg": (starts_cpg | np.roll(starts_cpg, 1))[offset],
        }
    )
