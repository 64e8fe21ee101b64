"""The tail of a weighted count of mutations, when the rate behind the count is uncertain."""

from typing import NamedTuple

import numpy as np

from driverlab.compiling import compiled


class Factor(NamedTuple):
    """A gene's rate relative to the expected one: a mixture of gamma distributions, by gene and component."""

    share: np.ndarray
    shape: np.ndarray
    rate: np.ndarray

    def rows(self, genes: np.ndarray) -> "Factor":
        return Factor(self.share[genes], self.shape[genes], self.rate[genes])

    def where(self, kept: np.ndarray, other: "Factor") -> "Factor":
        """This factor in the genes for which `kept` is true, and `other` in the rest."""
        return Factor(*(np.where(kept[:, None], *parts) for parts in zip(self, other, strict=True)))

    @property
    def mean(self) -> np.ndarray:
        return (self.share * self.shape / self.rate).sum(axis=1)

    @property
    def overall_shape(self) -> np.ndarray:
        """The shape of the one gamma distribution that has the mixture's mean and variance."""
        square = (self.share * self.shape * (self.shape + 1) / self.rate**2).sum(axis=1)
        return self.mean**2 / (square - self.mean**2)


def compound_tails(
    observed: np.ndarray, first: np.ndarray, first_factor: Factor, second: np.ndarray, second_factor: Factor
) -> np.ndarray:
    """By gene, the exact chance that the weights of two independent groups of mutations reach `observed`.

    In a group, the number of mutations of whole weight w is Poisson, with the mean `first[gene, w]` times
    the gene's factor.
    """
    return _tails(observed, first, tuple(first_factor), second, tuple(second_factor)).clip(1e-300, 1)


@compiled()
def _tails(observed: np.ndarray, first: np.ndarray, one: tuple, second: np.ndarray, two: tuple) -> np.ndarray:
    result = np.ones(len(observed))
    for gene in np.flatnonzero(observed):
        goal = observed[gene]
        a = _distribution(first[gene], one[0][gene], one[1][gene], one[2][gene], goal)
        b = _distribution(second[gene], two[0][gene], two[1][gene], two[2][gene], goal)
        result[gene] = (b * np.cumsum(a[::-1])).sum()
    return result


@compiled(fastmath=True)
def _distribution(
    means: np.ndarray, share: np.ndarray, shape: np.ndarray, rate: np.ndarray, goal: int
) -> np.ndarray:
    """P(sum = 0), ..., P(sum = goal - 1) and P(sum >= goal), by Panjer's recursion."""
    weights = np.flatnonzero(means[1:]) + 1
    total, result = means[1:].sum(), np.zeros(goal + 1)
    mass = np.empty(2 * goal + 2 * len(means))
    for part in range(len(share)):
        mass[0] = below = (rate[part] / (rate[part] + total)) ** shape[part]
        beyond = 0.0
        for x in range(1, len(mass)):
            if x == goal and below < 1 - 1e-9:  # else 1 - below has lost its digits, so add up the tail
                beyond = 1 - below
                break
            value = 0.0
            for w in weights:
                if w > x:
                    break
                value += means[w] * (x + (shape[part] - 1) * w) * mass[x - w]
            mass[x] = value / (x * (rate[part] + total))
            if x < goal:
                below += mass[x]
            else:
                beyond += mass[x]
        result[:goal] += share[part] * mass[:goal]
        result[goal] += share[part] * beyond
    return result
