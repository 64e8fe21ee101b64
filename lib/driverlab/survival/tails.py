"""The distribution of the carriers' events, given who was at risk at each event."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize.elementwise import find_root
from scipy.special import ndtr

from driverlab.survival.risk_sets import RiskSets

_ROUNDING = 1e-12
LARGEST_TILT = 25  # a log hazard ratio beyond any that a cohort can show


@dataclass(frozen=True)
class Draws:
    """Each event is a draw that falls on a carrier or not. Events with no other at risk are left out.

    shares
        Group by risk set, the chance of a carrier if the mutation does not matter.
    events
        By risk set, the number of draws.
    observed
        By group, the draws that fell on carriers.
    """

    shares: np.ndarray
    events: np.ndarray
    observed: np.ndarray

    @classmethod
    def of(cls, sets: RiskSets, carries: sparse.csr_array) -> "Draws":
        shares = sets.carrier_shares(carries)
        is_certain = shares > 1 - _ROUNDING
        observed = carries @ sets.event - is_certain @ sets.events
        return cls(np.where(is_certain, 0, shares), sets.events.astype(float), observed)

    @property
    def possible(self) -> np.ndarray:
        """By group, the events that happened while both carriers and others were at risk."""
        return (self.shares > 0) @ self.events

    def take(self, groups: np.ndarray) -> "Draws":
        return Draws(self.shares[groups], self.events, self.observed[groups])

    def cumulants(self, tilt: np.ndarray) -> np.ndarray:
        """K(t) = sum of d·log(1 - p + p·e^t), the cumulant generating function of the carriers' events."""
        return np.log1p(self.shares * np.expm1(tilt)[:, None]) @ self.events

    def tilted(self, tilt: np.ndarray) -> np.ndarray:
        """The shares if the carriers' hazard were e^tilt times as high."""
        raised = self.shares * np.exp(tilt)[:, None]
        return raised / (raised + (1 - self.shares))


def two_sided_p(draws: Draws, variance_left: np.ndarray) -> np.ndarray:
    """Twice the smaller tail at the observed count, by the saddlepoint formula for a lattice.

    With x half an event nearer the mean than the count, and K'(t) = x, the tail is the normal one at
    r + log(u / r) / r, where r² = 2(t·x - K(t)) and u = 2·sinh(t / 2)·√K''(t). Both r² and u² are divided by
    `variance_left`, the share of the draws' variance that ties and fitted weights leave.
    """
    excess = draws.observed - draws.shares @ draws.events
    far = np.flatnonzero(np.abs(excess) > 0.501)  # nearer the mean, the formula divides 0 by 0
    draws, variance_left = draws.take(far), variance_left[far]
    count = draws.observed - np.sign(excess[far]) / 2
    tilt = tilt_to(draws, count)
    tilted = draws.tilted(tilt)
    curvature = (tilted * (1 - tilted)) @ draws.events
    p_values = np.ones(len(excess))
    p_values[far] = _doubled_tail(tilt, tilt * count - draws.cumulants(tilt), curvature, variance_left)
    return p_values


def refitted_p(sets: RiskSets, is_carrier: np.ndarray, variance_left: float) -> float:
    """`two_sided_p` of one group, with the weights fitted again beside its term (Skovgaard's formula).

    This is needed where the carriers themselves shape the weights, as one with an extreme burden does.
    `variance_left` is then for ties alone.
    """
    observed = is_carrier @ sets.event
    fit = sets.fit_with(is_carrier, observed - np.sign(observed - is_carrier @ sets.expected) / 2)
    gain = fit.log_likelihood - sets.null.log_likelihood
    log_curvature = np.linalg.slogdet(fit.information)[1] - np.linalg.slogdet(sets.null.information)[1]
    return float(_doubled_tail(fit.coefficients[-1], gain, np.exp(log_curvature), variance_left))


def _doubled_tail(
    tilt: ArrayLike, gain: ArrayLike, curvature: ArrayLike, variance_left: ArrayLike
) -> np.ndarray:
    r = np.sqrt(2 * np.divide(gain, variance_left))
    u = 2 * np.sinh(np.abs(tilt) / 2) * np.sqrt(np.divide(curvature, variance_left))
    return np.minimum(1, 2 * ndtr(-r - np.log(u / r) / r))


def tilt_to(draws: Draws, count: np.ndarray) -> np.ndarray:
    """By group, the log hazard ratio at which `count` events are expected."""
    possible = draws.possible

    def gap(tilt: np.ndarray, groups: np.ndarray) -> np.ndarray:
        # As log odds, the expected count is nearly a straight line in the tilt, so few steps are needed.
        expected = draws.take(groups).tilted(tilt) @ draws.events
        spared = np.maximum(possible[groups] - expected, _ROUNDING)
        return np.log(expected / spared) - np.log(count[groups] / (possible - count)[groups])

    bracket = -LARGEST_TILT, LARGEST_TILT
    return find_root(gap, bracket, args=(np.arange(len(count)),), tolerances={"xatol": 1e-9}).x
