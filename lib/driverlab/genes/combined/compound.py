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
    genes = np.flatnonzero(observed)
    goals = observed[genes]
    ends = np.cumsum(goals + 1)
    starts, p = ends - goals - 1, np.ones(len(observed))
    if not len(genes):
        return p
    # Each gene has a stretch of P(sum = 0), ..., P(sum = goal - 1) and P(sum >= goal), for each group.
    a, b = np.zeros((2, ends[-1]))
    for result, means, factor in ((a, first, first_factor), (b, second, second_factor)):
        _fill_distributions(result, starts, goals, means[genes], *factor.rows(genes))
    p[genes] = _reach_goals(a, b, starts, goals)
    return p.clip(1e-300, 1)


# Plain loops, since array operations here would take numba seconds to compile.
@compiled()
def _reach_goals(a: np.ndarray, b: np.ndarray, starts: np.ndarray, goals: np.ndarray) -> np.ndarray:
    result = np.zeros(len(goals))
    for gene in range(len(goals)):
        enough = 0.0  # the chance that the first group makes up what the second lacks
        for x in range(goals[gene] + 1):
            enough += a[starts[gene] + goals[gene] - x]
            result[gene] += enough * b[starts[gene] + x]
    return result


@compiled(fastmath=True)
def _fill_distributions(
    result: np.ndarray,
    starts: np.ndarray,
    goals: np.ndarray,
    means: np.ndarray,
    share: np.ndarray,
    shape: np.ndarray,
    rate: np.ndarray,
) -> None:
    """Panjer's recursion, for each gene and each component of its factor."""
    weights = np.zeros(means.shape[1], np.int64)
    for gene in range(len(goals)):
        goal, n_weights, total = goals[gene], 0, 0.0
        for w in range(1, means.shape[1]):
            if means[gene, w] > 0:
                weights[n_weights] = w
                n_weights += 1
                total += means[gene, w]
        mass = np.zeros(2 * goal + 2 * means.shape[1])
        for part in range(share.shape[1]):
            a, b = shape[gene, part], rate[gene, part]
            mass[0] = below = (b / (b + total)) ** a
            result[starts[gene]] += share[gene, part] * below
            for x in range(1, len(mass)):
                if x == goal and below < 1 - 1e-9:  # else 1 - below has lost its digits, so add up the tail
                    result[starts[gene] + goal] += share[gene, part] * (1 - below)
                    break
                value = 0.0
                for number in range(n_weights):
                    w = weights[number]
                    if w > x:
                        break
                    value += means[gene, w] * (x + (a - 1) * w) * mass[x - w]
                mass[x] = value / (x * (b + total))
                below += mass[x]
                result[starts[gene] + min(x, goal)] += share[gene, part] * mass[x]
