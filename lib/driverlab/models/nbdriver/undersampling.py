"""Dropping the passengers that lie among drivers."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

NEIGHBOURS = 3  # imbalanced-learn's default, which the authors keep


def edited_rows(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The rows that imbalanced-learn's `RepeatedEditedNearestNeighbours` keeps, class by class.

    Each round drops the rows of the larger class that have a neighbour of the smaller one. Only a row
    that has just lost a neighbour can have a new one, so no other is searched again.
    """
    classes, sizes = np.unique(y, return_counts=True)
    in_larger = y != classes[sizes.argmin()]
    is_kept, neighbours = np.full(len(y), True), np.zeros((len(y), NEIGHBOURS), int)
    stale = np.flatnonzero(in_larger)
    while len(stale) and (is_kept & in_larger).sum() >= sizes.min():
        kept = np.flatnonzero(is_kept)
        search = NearestNeighbors(n_neighbors=NEIGHBOURS + 1).fit(X[kept])
        neighbours[stale] = kept[search.kneighbors(X[stale], return_distance=False)[:, 1:]]
        is_kept[stale] = in_larger[neighbours[stale]].all(axis=1)
        stale = np.flatnonzero(is_kept & in_larger & ~is_kept[neighbours].all(axis=1))
    kept = np.flatnonzero(is_kept)
    return kept[np.argsort(y[kept], kind="stable")]
