"""Sums of Gaussian kernels, in bounded memory, with each distance computed once for all bandwidths."""

from collections.abc import Iterator
from functools import lru_cache

import numba
import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import factorial

DISTANCES_AT_ONCE = 2**17  # distances held at once
MOMENTS = 6
BIN_BITS = 4  # 16 bins for each doubling of the squared distance
NEGLIGIBLE = 60.0  # a kernel below exp(-60) of the nearest one adds nothing
_SHIFT = 52 - BIN_BITS
_FIRST_BIN = 1023 << BIN_BITS  # the leading bits of the float 1.0


def _with_norms(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([rows, np.einsum("ij,ij->i", rows, rows), np.ones(len(rows))])


def _squared_distances(queries: np.ndarray, points: np.ndarray, bandwidth: float) -> Iterator[np.ndarray]:
    """Blocks of rows of the table of squared distances."""
    centre = points.mean(axis=0)
    # |q - p|^2 = (q, |q|^2, 1) . (-2 p, 1, |p|^2): one matrix product, far faster than subtraction.
    right = _with_norms(points - centre)
    rounding_is_harmless = right[:, -2].max() < 1e6 * bandwidth**2
    right[:, :-2] *= -2
    right[:, -2:] = right[:, [-1, -2]]
    step = max(DISTANCES_AT_ONCE // len(points), 64)
    for block in np.split(queries, range(step, len(queries), step)):
        yield (
            _with_norms(block - centre) @ right.T
            if rounding_is_harmless
            else cdist(block, points, "sqeuclidean")
        )


@numba.njit(cache=True)
def _direct_sums(squares: np.ndarray, nearest: np.ndarray, rate: float) -> np.ndarray:
    sums = np.zeros(len(squares))
    for row in range(len(squares)):
        for square in squares[row]:
            exponent = rate * (square - nearest[row])
            if exponent < NEGLIGIBLE:
                sums[row] += np.exp(-exponent)
    return sums


def log_kernel_sum(queries: np.ndarray, points: np.ndarray, bandwidth: float) -> np.ndarray:
    """For each query q, log of the sum over points p of exp(-|q - p|^2 / (2 h^2))."""
    rate, sums = 0.5 / bandwidth**2, []
    for squares in _squared_distances(queries, points, bandwidth):
        nearest = squares.min(axis=1)  # factored out, so that the sum cannot underflow
        sums.append(np.log(_direct_sums(squares, nearest, rate)) - rate * nearest)
    return np.concatenate(sums)


@lru_cache(maxsize=4)
def _taylor_table(rates: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The centres of bins of z >= 1, and about each the Taylor series of exp(-r (z - 1)) for each rate r."""
    bins = int(np.log2(1 + NEGLIGIBLE / min(rates)) + 1) << BIN_BITS
    edges = ((np.arange(bins + 1) + _FIRST_BIN) << _SHIFT).view(np.float64)
    centres, powers, slopes = (edges[:-1] + edges[1:]) / 2, np.arange(MOMENTS)[:, None], -np.array(rates)
    exponents = (centres[:, None, None] - 1) * slopes
    heights = np.exp(exponents) * (exponents > -NEGLIGIBLE)  # tiny floats are slow to multiply
    return centres, heights * slopes**powers / factorial(powers)


@numba.njit(cache=True, fastmath=True)
def _binned_sums(
    squares: np.ndarray, nearest: np.ndarray, scale: float, centres: np.ndarray, series: np.ndarray
) -> np.ndarray:
    sums = np.zeros((len(squares), series.shape[2]))
    moments = np.zeros((len(centres), MOMENTS))
    for row in range(len(squares)):
        z = np.minimum(np.maximum((squares[row] - nearest[row]) * scale + 1, 1.0), centres[-1])
        bits = z.view(np.int64)  # a float's leading bits number its logarithmic bin
        for point in range(len(z)):
            slot = np.uint64((bits[point] >> _SHIFT) - _FIRST_BIN)
            offset, power = z[point] - centres[slot], 1.0
            for order in range(MOMENTS):
                moments[slot, order] += power
                power *= offset
        for bin_ in np.flatnonzero(moments[:, 0]):
            for column in range(series.shape[2]):
                total = 0.0
                for order in range(MOMENTS):
                    total += moments[bin_, order] * series[bin_, order, column]
                sums[row, column] += total
            moments[bin_] = 0
    return sums


def log_kernel_sums(queries: np.ndarray, points: np.ndarray, bandwidths: np.ndarray) -> np.ndarray:
    """`log_kernel_sum` for a grid of bandwidths, as queries by bandwidths, to about 1e-7.

    A query's squared distances go into narrow logarithmic bins, which keep their first moments. Each
    bandwidth then costs a short Taylor series for each bin, and no exponential for each point.
    """
    rates = 0.5 / bandwidths**2
    table, sums = _taylor_table(tuple(rates / rates.max())), []
    for squares in _squared_distances(queries, points, bandwidths.min()):
        nearest = squares.min(axis=1)
        sums.append(np.log(_binned_sums(squares, nearest, rates.max(), *table)) - np.outer(nearest, rates))
    return np.concatenate(sums)
