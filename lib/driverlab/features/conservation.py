"""What the orthologues of a protein say about each residue and each substitution."""

from collections.abc import Iterable

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.special import entr
from scipy.stats import rankdata

from driverlab.features.amino_acids import BLOSUM62, encode_protein

# Row a is the chance of each amino acid in place of a. BLOSUM62 is in half bits.
_EXCHANGE = 2 ** (BLOSUM62 / 2) / (2 ** (BLOSUM62 / 2)).sum(axis=1, keepdims=True)
PSEUDOCOUNT_SHARE = 0.1
CONSERVATION_FEATURES = [
    "conservation",
    "conservation_rank",
    "conservation_within_1",
    "conservation_within_3",
    "conservation_within_10",
    "log_odds",
    "distance_to_alt",
    "distance_to_change",
    "distance_to_change_nearby",
    "distance_preserved",
    "unlike_any_seen",
]


def alignment(human: str, orthologues: Iterable[str]) -> np.ndarray:
    """Sequences by residues, as codes with -1 for a gap: the human protein, then ever less similar ones.

    Gene models of other species often have a wrong exon, which would pass for tolerated change. So where
    15 residues of a sequence match the human ones far less than its 10 nearest peers' do, it gets gaps.
    """
    codes = encode_protein("".join([human, *orthologues])).reshape(-1, len(human))
    codes = codes[np.argsort(_distances(codes), kind="stable")]
    local = uniform_filter1d(codes == codes[0], 15, axis=1, output=np.float32)
    return np.where(local < uniform_filter1d(local, 11, axis=0) - 0.25, np.int8(-1), codes)


def _distances(codes: np.ndarray) -> np.ndarray:
    """Each sequence's share of aligned residues that differ from the human protein."""
    aligned = np.count_nonzero(codes >= 0, axis=1)
    return 1 - np.count_nonzero((codes == codes[0]) & (codes >= 0), axis=1) / aligned.clip(1)


def conservation_features(codes: np.ndarray, site: np.ndarray, alt: np.ndarray) -> dict[str, np.ndarray]:
    """`CONSERVATION_FEATURES`, sift_like and orthologues, for changes to `alt` at `site` (from 0).

    conservation is minus the column's entropy in nats, less its share of gaps. A distance is that of a
    whole orthologue from the human protein: the nearest one that has `alt`, the nearest that has any other
    amino acid, and the farthest that keeps the human one. sift_like is the chance of `alt` over that of the
    column's likeliest amino acid, as in SIFT (Ng and Henikoff 2003); it alone is low when damaging.
    """
    length, human, distance = codes.shape[1], codes[0], _distances(codes)
    cell = (codes + (21 * np.arange(length) + 1)).ravel()  # 21 cells a column, the gap first
    counts = np.bincount(cell, minlength=21 * length).reshape(length, 21)[:, 1:]
    nearest = np.ones(21 * length)
    np.minimum.at(nearest, cell, np.repeat(distance, length))
    nearest = nearest.reshape(length, 21)[:, 1:]
    to_change = np.where(np.arange(20) == human[:, None], 1, nearest).min(axis=1)

    depth = counts.sum(axis=1)
    frequency = counts / depth.clip(1)[:, None]
    conservation = -entr(frequency).sum(axis=1) - (1 - depth / len(codes))
    chance = ((1 - PSEUDOCOUNT_SHARE) * frequency + PSEUDOCOUNT_SHARE * frequency @ _EXCHANGE)[site]
    of_ref, of_alt = (chance[np.arange(len(site)), residue] for residue in (human[site], alt))
    nearby = {f"conservation_within_{width}": gaussian_filter1d(conservation, width) for width in (1, 3, 10)}
    return {
        "conservation": conservation[site],
        "conservation_rank": rankdata(conservation)[site] / length,
        **{name: values[site] for name, values in nearby.items()},
        "log_odds": np.log(of_ref / of_alt),
        "distance_to_alt": nearest[site, alt],
        "distance_to_change": to_change[site],
        "distance_to_change_nearby": gaussian_filter1d(to_change, 2)[site],
        "distance_preserved": ((codes[:, site] == human[site]) * distance[:, None]).max(axis=0),
        "unlike_any_seen": -np.where(counts[site] > 0, BLOSUM62[alt], BLOSUM62.min()).max(axis=1),
        "sift_like": of_alt / chance.max(axis=1),
        "orthologues": depth[site] - 1,
    }
