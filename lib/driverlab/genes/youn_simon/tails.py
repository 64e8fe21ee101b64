"""Tail probabilities of a sum over tumours, each of which adds a weight if it is mutated.

Tumours come in classes. For one gene, `sizes[c]` tumours each add `weights[c, k]` with probability
`chances[c, k]` and otherwise nothing, and `observed[c, k]` of them did. The p-value is the chance of a sum at
least as large as the observed one.
"""

import math

import numpy as np
from numba import njit


@njit(cache=True)
def tail_probabilities(
    weights: np.ndarray, chances: np.ndarray, sizes: np.ndarray, observed: np.ndarray
) -> np.ndarray:
    """One p-value per gene, which is the first axis of every array. Weights must not be negative.

    The saddlepoint serves where the sum is smooth. Where it is lumpy, because few tumours are mutated or
    all weigh the same, the distribution is built up on a lattice.
    """
    result = np.ones(len(weights))
    for gene in range(len(weights)):
        w, p, n, seen = weights[gene], chances[gene], sizes[gene], observed[gene]
        total, hits = (w * seen).sum(), seen.sum()
        if total == 0:
            continue
        if hits > 2:
            result[gene], spread, variety = _saddlepoint(w, p, n, total)
            # Sums of like weights form a comb. Its teeth fade with their spread, and gaps fill with variety.
            no_comb = 2 * math.pi**2 * hits * spread > 3
            no_gaps = hits >= 25 or (hits >= 5 and variety >= 30) or result[gene] > 0.1
            beyond_lattice = hits > 500 or result[gene] < 1e-10
            if ((no_comb and no_gaps) or beyond_lattice) and not math.isnan(result[gene]):
                continue
        cells = max(256, 16 * int(hits))
        result[gene] = _lattice(w, p, n, seen, cells)
        if result[gene] < 0.1:
            result[gene] = _lattice(w, p, n, seen, max(cells, 8192 if hits <= 5 else 2048))
    return result


@njit(cache=True)
def _lattice(
    weights: np.ndarray, chances: np.ndarray, sizes: np.ndarray, observed: np.ndarray, cells: int
) -> float:
    """Exact for weights rounded to one of `cells` steps of the observed sum. Ties stay ties."""
    steps = np.rint(weights * (cells / (weights * observed).sum())).astype(np.int64)
    # Rounding can part two equal sums by a step for each term. That matters while single sums weigh much.
    goal = int((steps * observed).sum()) - (observed.sum() if 1 < observed.sum() <= 5 else 0)
    if goal <= 0:
        return 1.0
    below, term, grown = np.zeros(goal), np.zeros(goal), np.zeros(goal)
    below[0] = 1.0
    smallest = steps.min()
    for c in range(len(sizes)):
        unmutated = 1 - chances[c].sum()
        below *= unmutated ** sizes[c]
        term[:] = below
        start = 0
        # The binomial theorem: add the ways with 1, 2, ... mutated tumours, until all pass the goal.
        for mutated in range(1, sizes[c] + 1):
            if start + steps[c].min() >= goal:
                break
            grown[start:] = 0
            for k in range(steps.shape[1]):
                step = steps[c, k]
                odds = chances[c, k] / unmutated * (sizes[c] - mutated + 1) / mutated
                if odds > 0 and start + step < goal:
                    grown[start + step] += odds * term[start]
                    first = max(start + 1, smallest)  # no sum lies between 0 and the smallest step
                    _add_scaled(grown[first + step :], term[first:], odds)
            start += steps[c].min()
            term, grown = grown, term
            _add_scaled(below[start:], term[start:], 1.0)
    return max(1 - below.sum(), 1e-14)  # smaller values have lost their digits


@njit(cache=True, fastmath=True)
def _add_scaled(target: np.ndarray, source: np.ndarray, factor: float) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@njit(cache=True)
def _saddlepoint(
    weights: np.ndarray, chances: np.ndarray, sizes: np.ndarray, total: float
) -> tuple[float, float, float]:
    """Barndorff-Nielsen's approximation. Then, of the tilted weights: their variance over their squared
    mean, and the effective number of different ones."""
    tilt, low, high = 0.0, -20.0, 20.0
    for _ in range(60):
        cumulant = mean = variance = count = square = overlap = 0.0
        for c in range(len(sizes)):
            m0 = m1 = m2 = squared_mass = 0.0
            for k in range(weights.shape[1]):
                mass = chances[c, k] * math.exp(min(tilt * weights[c, k], 300.0))
                m0, m1, m2 = m0 + mass, m1 + mass * weights[c, k], m2 + mass * weights[c, k] ** 2
                squared_mass += mass**2
            norm = 1 - chances[c].sum() + m0
            overlap += squared_mass * (sizes[c] / norm) ** 2
            cumulant += sizes[c] * math.log(norm)
            mean += sizes[c] * m1 / norm
            variance += sizes[c] * (m2 / norm - (m1 / norm) ** 2)
            count, square = count + sizes[c] * m0 / norm, square + sizes[c] * m2 / norm
        if variance <= 1e-9:
            break
        if abs(mean - total) < 1e-3 * math.sqrt(variance):
            # Using the tilted mean for the total keeps both terms consistent, also near the centre.
            root = math.copysign(math.sqrt(max(2 * (tilt * mean - cumulant), 0)), tilt)
            z = root + math.log(tilt * math.sqrt(variance) / root) / root if abs(root) > 1e-4 else 0.0
            tail = max(0.5 * math.erfc(z / math.sqrt(2)), 1e-300)
            return tail, square * count / mean**2 - 1, count**2 / overlap
        low, high = (tilt, high) if mean < total else (low, tilt)
        tilt += (
            math.log(total / mean) * mean / variance
        )  # Newton's step on the log scale, where it is straight
        if not low < tilt < high:
            tilt = (low + high) / 2
    return math.nan, 0.0, 0.0


def monte_carlo_p_value(
    weights: np.ndarray,
    chances: np.ndarray,
    sizes: np.ndarray,
    observed: np.ndarray,
    draws: int = 1_000_000,
    random_state: int = 0,
) -> float:
    """The paper's way, for one gene: draw every tumour's mutation and score, and count the larger sums."""
    rng, sums = np.random.default_rng(random_state), np.zeros(draws)
    for c in np.repeat(np.arange(len(sizes)), sizes):
        chance, bounds = rng.random(draws), np.cumsum(chances[c])
        mutated = np.flatnonzero(chance < bounds[-1])
        sums[mutated] += weights[c, np.searchsorted(bounds, chance[mutated], side="right")]
    return float(np.mean(sums >= (weights * observed).sum() - 1e-9))
