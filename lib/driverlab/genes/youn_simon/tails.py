"""Tail probabilities of a sum over tumours, each of which adds a weight if it is mutated.

Tumours come in classes. For one gene, `sizes[c]` tumours each add `weights[c, k]` with probability
`chances[c, k]` and otherwise nothing, and `observed[c, k]` of them did. The p-value is the chance of a sum at
least as large as the observed one.
"""

import math

import numpy as np

from driverlab.compiling import compiled

PRECISE_BELOW = 0.1  # a larger p-value decides nothing, so a coarse lattice serves it
COARSE_CELLS, FINE_CELLS = 256, 2048
FEW_HITS, FINEST_CELLS = 5, 8192  # with this few mutated tumours, a single sum can carry much of the tail
FINEST_BELOW = 0.02  # the finest lattice is most of the work, and above this the fine one is within 4% of it
# Where the saddlepoint is trusted. The tests hold it to enumeration and to simulation.
SMOOTH_HITS = 25  # this many terms leave no gap between sums
SMOOTH_VARIETY = 30  # and so do a few, if they are drawn from this many different weights
LATTICE_MOST_HITS, LATTICE_LEAST_P = 500, 1e-10  # past these, the lattice is slow or loses its digits


def tail_probabilities(
    weights: np.ndarray, chances: np.ndarray, sizes: np.ndarray, observed: np.ndarray
) -> np.ndarray:
    """One p-value per gene, which is the first axis of every array. Weights must not be negative.

    The saddlepoint serves where the sum is smooth. Where it is lumpy, because few tumours are mutated or
    all weigh the same, the distribution is built up on a lattice.
    """
    totals = np.einsum("gck,gck->g", weights, observed)
    # With one memory layout, the code is compiled only once.
    arrays = [np.ascontiguousarray(array) for array in (weights, chances, sizes, observed)]
    return _tails(*arrays, totals)


@compiled()
def _tails(
    weights: np.ndarray, chances: np.ndarray, sizes: np.ndarray, observed: np.ndarray, totals: np.ndarray
) -> np.ndarray:
    result = np.ones(len(weights))
    for gene in range(len(weights)):
        w, p, n, seen = weights[gene], chances[gene], sizes[gene], observed[gene]
        total, hits = totals[gene], seen.sum()
        if total == 0:
            continue
        if hits > 2:
            result[gene], spread, variety = _saddlepoint(w, p, n, total)
            # Sums of like weights form a comb. Its teeth fade with their spread, and gaps fill with variety.
            no_comb = 2 * math.pi**2 * hits * spread > 3
            no_gaps = hits >= SMOOTH_HITS or (hits >= FEW_HITS and variety >= SMOOTH_VARIETY)
            beyond_lattice = hits > LATTICE_MOST_HITS or result[gene] < LATTICE_LEAST_P
            smooth_enough = no_comb and (no_gaps or result[gene] > PRECISE_BELOW)
            if (smooth_enough or beyond_lattice) and not math.isnan(result[gene]):
                continue
        cells = max(COARSE_CELLS, 16 * int(hits))
        result[gene] = _lattice(w, p, n, seen, total, cells)
        if result[gene] < PRECISE_BELOW:
            finer = FINEST_CELLS if hits <= FEW_HITS and result[gene] < FINEST_BELOW else FINE_CELLS
            result[gene] = _lattice(w, p, n, seen, total, max(cells, finer))
    return result


@compiled(error_model="numpy")
def _lattice(
    weights: np.ndarray,
    chances: np.ndarray,
    sizes: np.ndarray,
    observed: np.ndarray,
    total: float,
    cells: int,
) -> float:
    """Exact for weights rounded to one of `cells` steps of the observed `total`. Ties stay ties.

    Plain loops stand where slices would read better: numba compiles and runs them several times as fast.
    """
    classes, scores = weights.shape
    steps = np.empty((classes, scores), np.int64)
    goal, hits, smallest = 0, 0, cells
    for c in range(classes):
        for k in range(scores):
            steps[c, k] = np.rint(weights[c, k] * (cells / total))
            goal += steps[c, k] * observed[c, k]
            hits += observed[c, k]
            smallest = min(smallest, steps[c, k])
    # Rounding can part two equal sums by a step for each term. That matters while single sums weigh much.
    if 1 < hits <= FEW_HITS:
        goal -= hits
    if goal <= 0:
        return 1.0
    # `below` is the chance of each sum under the goal.
    below, term, grown = np.zeros(goal), np.zeros(goal), np.zeros(goal)
    below[0] = 1.0
    for c in range(classes):
        unmutated, lightest = 1.0, goal
        for k in range(scores):
            unmutated -= chances[c, k]
            lightest = min(lightest, steps[c, k])
        scale = unmutated ** sizes[c]
        for i in range(goal):
            below[i] *= scale
        for i in range(goal - lightest):  # a larger sum has no room for another tumour
            term[i] = below[i]
        start = 0
        # The binomial theorem: add the ways with 1, 2, ... mutated tumours, until all pass the goal.
        for mutated in range(1, sizes[c] + 1):
            if start + lightest >= goal:
                break
            grown[start + lightest :].fill(0)
            first = max(start + 1, smallest)  # no sum lies between 0 and the smallest step
            ways = (sizes[c] - mutated + 1) / mutated / unmutated
            for k in range(scores):
                step, odds = steps[c, k], chances[c, k] * ways
                if odds > 0 and start + step < goal:
                    grown[start + step] += odds * term[start]
                    _add_scaled(grown, term, odds, first, step)
            start += lightest
            term, grown = grown, term
            _add_scaled(below, term, 1.0, start, 0)
    return max(1 - below.sum(), 1e-14)  # smaller values have lost their digits


@compiled(fastmath=True)
def _add_scaled(target: np.ndarray, source: np.ndarray, factor: float, first: int, shift: int) -> None:
    """Add the source from `first` on, moved up by `shift`. Unsigned places let the loop be vectorised."""
    for i in range(first, len(target) - shift):
        target[np.uint64(i + shift)] += factor * source[np.uint64(i)]


@compiled()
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
        # Newton's step on the log scale, where the mean is nearly straight.
        tilt += math.log(total / mean) * mean / variance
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
    rng = np.random.default_rng(random_state)
    sums = np.zeros(draws)
    for c in np.repeat(np.arange(len(sizes)), sizes):
        chance = chances[c].sum()
        # Few draws mutate this tumour, so it is quicker to pick those than to toss a coin for each.
        mutated = rng.choice(draws, rng.binomial(draws, chance), replace=False, shuffle=False)
        sums[mutated] += rng.choice(weights[c], len(mutated), p=chances[c] / chance)
    as_large = (sums >= (weights * observed).sum() - 1e-9).sum()
    return float((as_large + 1) / (draws + 1))  # the observed sum counts as a draw, so that p is never 0
