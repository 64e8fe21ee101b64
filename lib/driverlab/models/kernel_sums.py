"""Sums of Gaussian kernels, in bounded memory, with each distance computed once for all bandwidths."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
from scipy.spatial.distance import cdist
from scipy.special import factorial

from driverlab.compiling import compiled

DISTANCES_AT_ONCE = 2**17  # a megabyte, which stays in the processor's cache
SPARSE = 0.2  # with a smaller share of values other than 0, as in 4-mers, skipping the zeros pays
MOMENTS = 6  # terms of the Taylor series
BIN_BITS = 4  # 16 bins for each doubling of the squared distance
NEGLIGIBLE = 36.0  # a kernel below exp(-36) of the nearest one is lost in rounding
_SHIFT = 52 - BIN_BITS
_FIRST_BIN = 1023 << BIN_BITS  # the leading bits of the float 1.0


def _with_norms(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([rows, np.einsum("ij,ij->i", rows, rows), np.ones(len(rows))])


@compiled(fastmath=True)
def _sparse_product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right`, skipping the zeros of `left` and adding four rows of `right` in each pass."""
    product, used = np.zeros((len(left), right.shape[1])), np.zeros(left.shape[1] + 4, np.uint64)
    factors = np.zeros(len(used))
    for row in range(len(left)):
        count = 0
        for column in range(left.shape[1]):
            used[count], factors[count] = column, left[row, column]
            count += left[row, column] != 0
        factors[count:] = 0
        for first in range(0, count, 4):
            i, j, k, m = used[first], used[first + 1], used[first + 2], used[first + 3]
            a, b, c, d = factors[first], factors[first + 1], factors[first + 2], factors[first + 3]
            for n in range(right.shape[1]):
                product[row, n] += a * right[i, n] + b * right[j, n] + c * right[k, n] + d * right[m, n]
    return product


def squared_distances(queries: np.ndarray, points: np.ndarray, bandwidth: float) -> Iterator[np.ndarray]:
    """Blocks of rows of the table of squared distances, as exact as this bandwidth needs."""
    is_sparse = np.count_nonzero(points) < SPARSE * points.size
    centre = 0.0 if is_sparse else points.mean(axis=0)
    # |q - p|^2 = (q, |q|^2, 1) . (-2 p, 1, |p|^2): one matrix product, far faster than subtraction.
    right = np.ascontiguousarray(_with_norms(points - centre).T)
    rounding_is_harmless = right[-2].max() < 1e6 * bandwidth**2
    right[:-2] *= -2
    right[-2:] = right[[-1, -2]]
    multiply = _sparse_product if is_sparse else np.matmul
    step = max(DISTANCES_AT_ONCE // len(points), 64)
    for block in np.split(queries, range(step, len(queries), step)):
        if rounding_is_harmless:
            yield multiply(np.ascontiguousarray(_with_norms(block - centre)), right)
        else:
            yield cdist(block, points, "sqeuclidean")


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, and which of them each row is. Narrow windows and resamples repeat many."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(rows))]
    as_bytes = pa.Array.from_buffers(pa.binary(rows.itemsize * rows.shape[1]), len(rows), buffers)
    which = as_bytes.dictionary_encode().indices.to_numpy()
    _, first = np.unique(which, return_index=True)
    return rows[first], which


def _over_distinct_rows(
    queries: np.ndarray, points: np.ndarray, bandwidth: float, log_sums: Callable[..., np.ndarray]
) -> np.ndarray:
    """Apply `log_sums(squared distances, each query's smallest, each point's count)` block by block."""
    (queries, which_query), (points, which_point) = distinct_rows(queries), distinct_rows(points)
    counts = np.bincount(which_point).astype(float)
    blocks = squared_distances(queries, points, bandwidth)
    # The nearest point is factored out, so that no sum can underflow.
    return np.concatenate([log_sums(squares, squares.min(axis=1), counts) for squares in blocks])[which_query]


@compiled()
def direct_log_sums(squares: np.ndarray, nearest: np.ndarray, counts: np.ndarray, rate: float) -> np.ndarray:
    """By row, log sum(counts exp(-rate squares)), where `nearest` is the row's smallest square."""
    sums = np.zeros(len(squares))
    for row in range(len(squares)):
        reach = nearest[row] + NEGLIGIBLE / rate
        for point in range(len(counts)):
            if squares[row, point] <= reach:
                sums[row] += counts[point] * np.exp(rate * (nearest[row] - squares[row, point]))
    return np.log(sums) - rate * nearest


def log_kernel_sum(queries: np.ndarray, points: np.ndarray, bandwidth: float) -> np.ndarray:
    """For each query q, log of the sum over points p of exp(-|q - p|^2 / (2 h^2))."""
    return _over_distinct_rows(queries, points, bandwidth, partial(direct_log_sums, rate=0.5 / bandwidth**2))


@lru_cache(maxsize=4)
def _taylor_table(rates: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The centres of bins of z >= 1, and about each the Taylor series of exp(-r (z - 1)) for each rate r."""
    bins = int(np.log2(1 + NEGLIGIBLE / min(rates)) + 1) << BIN_BITS
    edges = ((np.arange(bins + 1) + _FIRST_BIN) << _SHIFT).view(np.float64)
    centres, powers, slopes = (edges[:-1] + edges[1:]) / 2, np.arange(MOMENTS)[:, None], -np.array(rates)
    exponents = (centres[:, None, None] - 1) * slopes
    heights = np.exp(exponents) * (exponents > -NEGLIGIBLE)  # tiny floats are slow to multiply
    return centres, heights * slopes**powers / factorial(powers)


@compiled(fastmath=True)
def _taylor_log_sums(
    squares: np.ndarray,
    nearest: np.ndarray,
    counts: np.ndarray,
    rates: np.ndarray,
    largest_rate: float,  # given, since `max` is slow to compile
    centres: np.ndarray,
    series: np.ndarray,
) -> np.ndarray:
    sums, moments = np.zeros((len(squares), len(rates))), np.zeros((len(centres), MOMENTS))
    z, last = np.empty(len(counts)), centres[-1]
    bits = z.view(np.int64)  # a float's leading bits number its logarithmic bin
    for row in range(len(squares)):
        for point in range(len(z)):
            z[point] = min(max((squares[row, point] - nearest[row]) * largest_rate + 1, 1.0), last)
        for point in range(len(z)):
            if z[point] == last:
                continue
            slot = np.uint64((bits[point] >> _SHIFT) - _FIRST_BIN)
            offset, power = z[point] - centres[slot], counts[point]
            for order in range(MOMENTS):
                moments[slot, order] += power
                power *= offset
        for bin_ in range(len(centres)):
            if moments[bin_, 0]:
                for column in range(len(rates)):
                    total = sums[row, column]
                    for order in range(MOMENTS):
                        total += moments[bin_, order] * series[bin_, order, column]
                    sums[row, column] = total
        moments[:] = 0
        for column in range(len(rates)):
            sums[row, column] = np.log(sums[row, column]) - rates[column] * nearest[row]
    return sums


def binned_log_sums(
    squares: np.ndarray, nearest: np.ndarray, counts: np.ndarray, rates: np.ndarray
) -> np.ndarray:
    """`direct_log_sums` for several rates, as rows by rates, to about 1e-7.

    A row's squared distances go into narrow logarithmic bins, which keep their first moments. Each
    rate then costs a short Taylor series for each bin, and no exponential for each point.
    """
    table = _taylor_table(tuple(rates / rates.max()))
    return _taylor_log_sums(squares, nearest, counts, rates, rates.max(), *table)


def log_kernel_sums(queries: np.ndarray, points: np.ndarray, bandwidths: np.ndarray) -> np.ndarray:
    """`log_kernel_sum` for a grid of bandwidths, as queries by bandwidths, to about 1e-7."""
    log_sums = partial(binned_log_sums, rates=0.5 / bandwidths**2)
    return _over_distinct_rows(queries, points, bandwidths.min(), log_sums)
