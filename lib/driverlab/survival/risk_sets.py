"""Who was at risk at each event, and how likely each of them was to have it if no mutation matters."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize

from driverlab.survival.tables import RIDGE, model_terms, stratum_numbers


class CoxFit(NamedTuple):
    coefficients: np.ndarray
    log_likelihood: float
    information: np.ndarray


class RiskSets:
    """A risk set holds the patients of one stratum who were still followed at the time of an event.

    A patient's `weight` is their relative hazard in a Cox model of the terms that are adjusted for, with
    Breslow's handling of ties. The model is fitted once, without any mutation.
    """

    def __init__(self, known: pd.DataFrame, adjust: Sequence[str]) -> None:
        self.event = known.event.to_numpy(float)
        self.terms = model_terms(known, adjust)
        # One key orders patients by stratum and then by time.
        stratum = stratum_numbers(known)
        key = stratum * len(known) + np.unique(known.months, return_inverse=True)[1]
        set_keys, self.events = np.unique(key[self.event == 1], return_counts=True)
        set_stratum = set_keys // len(known)
        starts = np.unique(set_stratum, return_index=True)[1]
        self._strata = [slice(*ends) for ends in pairwise([*starts, len(set_keys)])]
        # Set by patient: 1 at the last set that the patient is in, if there is any.
        last = np.searchsorted(set_keys, key, side="right") - 1
        patients = np.flatnonzero((last >= 0) & (set_stratum[last] == stratum))
        entries = np.ones(len(patients)), (last[patients], patients)
        self._leaves = sparse.csr_array(entries, (len(set_keys), len(known)))
        self.sizes = self._sum_at_risk(np.ones(len(known)))
        self.null = self._fit(self.terms, self.event @ self.terms, np.zeros(self.terms.shape[1]))
        self.weight = np.exp(self.terms @ self.null.coefficients)

    @property
    def expected(self) -> np.ndarray:
        """By patient, the events expected in the time that they were followed."""
        return self.weight * self._sum_while_followed(self.events / self._sum_at_risk(self.weight))

    def carrier_shares(self, carries: sparse.csr_array) -> np.ndarray:
        """Group by risk set, the chance that an event falls on one of the group's carriers."""
        leaving = (self._leaves @ carries.multiply(self.weight).T).toarray()
        return self._from_the_end(leaving).T / self._sum_at_risk(self.weight)

    def explained_variance(self, carries: sparse.csr_array) -> np.ndarray:
        """By group, the variance of its events that went into fitting the weights."""
        covariance = carries @ self._loadings(self.terms, self.weight)
        return (covariance * np.linalg.solve(self.null.information, covariance.T).T).sum(axis=1)

    def fit_with(self, is_carrier: np.ndarray, carrier_events: float) -> CoxFit:
        """The model with a last term for carrying, as if the carriers had had so many events."""
        terms = np.column_stack([self.terms, is_carrier])
        totals = np.append(self.event @ self.terms, carrier_events)
        return self._fit(terms, totals, np.append(self.null.coefficients, 0))

    def _fit(self, terms: np.ndarray, totals: np.ndarray, start: np.ndarray) -> CoxFit:
        """`totals` are the terms' sums over the patients with an event."""
        ridge = np.where(np.arange(len(start)) < self.terms.shape[1], RIDGE, 0)

        def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
            weight = np.exp(terms @ coefficients)
            total = self._sum_at_risk(weight)
            expected = weight * self._sum_while_followed(self.events / total)
            log_likelihood = totals @ coefficients - self.events @ np.log(total)
            penalty = ridge @ coefficients**2 / 2
            return penalty - log_likelihood, ridge * coefficients + expected @ terms - totals

        def information(coefficients: np.ndarray) -> np.ndarray:
            return terms.T @ self._loadings(terms, np.exp(terms @ coefficients)) + np.diag(ridge)

        best = start
        if start.size:
            best = minimize(loss, start, jac=True, hess=information, method="trust-exact").x
        return CoxFit(best, -loss(best)[0], information(best))

    def _loadings(self, terms: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """Patient by term: the sum over risk sets of expected events times the distance from the mean."""
        total = self._sum_at_risk(weight)[:, None]
        hazard = self.events[:, None] / total
        mean = self._sum_at_risk(weight[:, None] * terms) / total
        distance = terms * self._sum_while_followed(hazard) - self._sum_while_followed(hazard * mean)
        return weight[:, None] * distance

    def _sum_at_risk(self, by_patient: np.ndarray) -> np.ndarray:
        return self._from_the_end(self._leaves @ by_patient)

    def _from_the_end(self, by_set: np.ndarray) -> np.ndarray:
        return np.concatenate([by_set[stratum][::-1].cumsum(axis=0)[::-1] for stratum in self._strata])

    def _sum_while_followed(self, by_set: np.ndarray) -> np.ndarray:
        return self._leaves.T @ np.concatenate([by_set[stratum].cumsum(axis=0) for stratum in self._strata])
