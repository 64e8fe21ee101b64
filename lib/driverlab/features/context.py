"""The bases around a mutation, as numbers: one-hot, k-mer counts and TF-IDF (Banerjee et al. 2021)."""

from itertools import permutations, product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.validation import check_is_fitted

from driverlab.errors import InputError
from driverlab.genetic_code import BASES

SUBSTITUTION_CODES = {ref + alt: code for code, (ref, alt) in enumerate(permutations(BASES, 2), start=1)}
CHROMOSOME_CODES = {name: code for code, name in enumerate([*map(str, range(1, 23)), "X", "Y"], start=1)}
ENCODING_NAMES = ["one-hot", *(f"{weighting} {k}" for weighting in ("count", "TF-IDF") for k in (2, 3, 4))]


class Encoding(NamedTuple):
    window: int
    kind: str


# Window 1 has three bases, and so no 4-mers.
ENCODINGS = [
    Encoding(w, kind) for w in range(1, 11) for kind in ENCODING_NAMES if w > 1 or not kind.endswith("4")
]


def base_codes(windows: pd.Series, window: int) -> np.ndarray:
    """The middle 2 * `window` + 1 bases of each sequence, with A, C, G and T as 0 to 3."""
    letters = np.array(windows.tolist(), dtype=str)[:, None].view(np.uint32)  # short rows are padded with 0
    length, alphabet = letters.shape[1], [ord(base) for base in BASES]
    if not np.isin(letters, alphabet).all():
        raise InputError("The windows must be of one length, and hold only A, C, G and T.")
    if length % 2 == 0 or not 1 <= window <= length // 2:
        raise InputError(f"Window {window} cannot be centred in sequences of {length} bases.")
    return np.searchsorted(alphabet, letters[:, length // 2 - window : length // 2 + window + 1])


def kmer_counts(bases: np.ndarray, k: int) -> pd.DataFrame:
    """How often each k-mer occurs, overlaps included, in each row of `base_codes`."""
    if k > bases.shape[1]:
        raise InputError(f"A window of {bases.shape[1]} bases holds no {k}-mers.")
    kmers = np.lib.stride_tricks.sliding_window_view(bases, k, axis=1) @ 4 ** np.arange(k)[::-1]
    cells = kmers + 4**k * np.arange(len(bases))[:, None]
    counts = np.bincount(cells.ravel(), minlength=len(bases) * 4**k).reshape(len(bases), -1)
    return pd.DataFrame(counts, columns=["".join(kmer) for kmer in product(BASES, repeat=k)])


def one_hot(bases: np.ndarray) -> pd.DataFrame:
    """Four columns for each flanking base, named like `-1A`. The middle base is in the substitution."""
    window = bases.shape[1] // 2
    names = [f"{offset:+}{base}" for offset in range(-window, window + 1) if offset for base in BASES]
    return pd.DataFrame(np.eye(4)[np.delete(bases, window, axis=1)].reshape(len(bases), -1), columns=names)


class ContextEncoder(TransformerMixin, BaseEstimator):
    """From a table with chrom, ref, alt and window to a table of features. `kind` is one of `ENCODING_NAMES`.

    As in the paper, the substitution (1 to 12) and the chromosome (1 to 24) are appended unscaled.
    Only k-mers seen in `fit` get a column, and TF-IDF learns its weights there.
    """

    def __init__(self, window: int = 10, kind: str = "TF-IDF 4") -> None:
        self.window = window
        self.kind = kind

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        if self.kind not in ENCODING_NAMES:
            raise InputError(f"kind must be one of {', '.join(ENCODING_NAMES)}, not {self.kind!r}.")
        counts = self._counts(X)
        self.vocabulary_ = counts.columns[counts.any()]
        self.tfidf_ = TfidfTransformer().fit(counts[self.vocabulary_]) if "TF-IDF" in self.kind else None
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        check_is_fitted(self)
        counts = self._counts(X)[self.vocabulary_]
        values = self.tfidf_.transform(counts).toarray() if self.tfidf_ else counts.to_numpy(float)
        codes = [(X.ref + X.alt).map(SUBSTITUTION_CODES), X.chrom.astype(str).map(CHROMOSOME_CODES)]
        if any(code.isna().any() for code in codes):
            raise InputError(
                "Every mutation must be a single-base substitution on chromosome 1 to 22, X or Y."
            )
        return pd.DataFrame(np.column_stack([values, *codes]), X.index, self.get_feature_names_out())

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array([*self.vocabulary_, "substitution", "chromosome"], dtype=object)

    def _counts(self, X: pd.DataFrame) -> pd.DataFrame:
        bases = base_codes(X["window"], self.window)
        return one_hot(bases) if self.kind == "one-hot" else kmer_counts(bases, int(self.kind[-1]))
