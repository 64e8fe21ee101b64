"""Each tumour's own mutation rate q, by empirical Bayes with a uniform prior (Youn and Simon, 2.3)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

CLASS_WIDTH = 0.1  # tumours whose counts are within 10% share a posterior, so that work stays bounded


@dataclass(frozen=True)
class TumourRates:
    """The prior's `bounds`, the class of each tumour, and each class's posterior on the grid `q`."""

    bounds: tuple[float, float]
    classes: np.ndarray
    q: np.ndarray
    posterior: np.ndarray

    @property
    def means(self) -> np.ndarray:
        """The posterior mean of each tumour."""
        return (self.posterior @ self.q)[self.classes]

    def chance_of_any(self, exposure: np.ndarray) -> np.ndarray:
        """1 - E[exp(-q * exposure)], the chance of a mutation, with a last axis added for the classes."""
        logs = np.log(np.maximum(exposure, 1e-6))
        grid = np.linspace(logs.min(), logs.max() + 0.01, 400)
        # Per unit of exposure, the chance changes slowly enough to interpolate.
        table = -np.expm1(-np.outer(np.exp(grid), self.q)) @ self.posterior.T / np.exp(grid)[:, None]
        part, cell = np.modf((logs - grid[0]) / (grid[1] - grid[0]))
        cell = cell.astype(int)
        chance = np.diff(table, axis=0)[cell]  # in place from here on, since it can be large
        chance *= part[..., None]
        chance += table[cell]
        chance *= exposure[..., None]
        return np.minimum(chance, 1 - 1e-9, out=chance)


def fit_tumour_rates(counts: np.ndarray, exposure: np.ndarray | float) -> TumourRates:
    """Tumour j has `counts[j]` ~ Poisson(q_j * `exposure[j]`), and q is uniform between two bounds.

    The bounds maximise the marginal likelihood. A tumour with no mutation still gets a rate above 0.
    """
    exposure = np.broadcast_to(exposure, counts.shape)
    keys = np.column_stack([np.floor(np.log(counts + 0.5) / CLASS_WIDTH), exposure])
    _, first, classes, sizes = np.unique(
        keys, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    count, exposure = np.bincount(classes, counts) / sizes, exposure[first]

    # The grid spans the rates that any tumour could have, by the quantiles of its gamma likelihood.
    lowest, highest = gammaincinv(count + 1, [[1e-3], [1 - 1e-6]]) / exposure
    edges = np.geomspace(lowest.min(), highest.max(), 501)
    q, width = np.sqrt(edges[:-1] * edges[1:]), np.diff(edges)
    log_likelihood = np.outer(count, np.log(q)) - np.outer(exposure, q)
    mass = np.exp(np.maximum(log_likelihood - log_likelihood.max(axis=1, keepdims=True), -600)) * width

    def best_extent(cells: slice) -> int:
        """How many of these cells the prior should cover, less one."""
        return int(np.argmax(sizes @ np.log(mass[:, cells].cumsum(axis=1) / width[cells].cumsum())))

    low = 0
    while True:  # move one bound at a time, inwards
        high = low + best_extent(slice(low, None))
        previous, low = low, high - best_extent(slice(high, None, -1))
        if low <= previous:
            break
    mass = mass[:, low : high + 1]
    bounds = float(edges[low]), float(edges[high + 1])
    return TumourRates(bounds, classes, q[low : high + 1], mass / mass.sum(axis=1, keepdims=True))
