"""Who was at risk at each event, and how likely each of them was to have it if no mutation matters."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize

from driverlab.survival.tables import RIDGE, model_terms, stratum_numbers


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
        self.coefficients = self._fit()
        self.weight = np.exp(self.terms @ self.coefficients)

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
        loadings = self._loadings(self.weight)
        covariance = carries @ loadings
        return (covariance * np.linalg.solve(self._information(loadings), covariance.T).T).sum(axis=1)

    def _fit(self) -> np.ndarray:
        def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
            score = self.terms @ coefficients
            total = self._sum_at_risk(np.exp(score))
            residual = self.event - np.exp(score) * self._sum_while_followed(self.events / total)
            log_likelihood = self.event @ score - self.events @ np.log(total)
            penalty = RIDGE * coefficients @ coefficients / 2
            return penalty - log_likelihood, RIDGE * coefficients - residual @ self.terms

        def hessian(coefficients: np.ndarray) -> np.ndarray:
            return self._information(self._loadings(np.exp(self.terms @ coefficients)))

        start = np.zeros(self.terms.shape[1])
        return minimize(loss, start, jac=True, hess=hessian, method="trust-exact").x if start.size else start

    def _loadings(self, weight: np.ndarray) -> np.ndarray:
        """Patient by term: the sum over risk sets of expected events times the distance from the mean."""
        total = self._sum_at_risk(weight)[:, None]
        hazard = self.events[:, None] / total
        mean = self._sum_at_risk(weight[:, None] * self.terms) / total
        distance = self.terms * self._sum_while_followed(hazard) - self._sum_while_followed(hazard * mean)
        return weight[:, None] * distance

    def _information(self, loadings: np.ndarray) -> np.ndarray:
        return self.terms.T @ loadings + RIDGE * np.eye(self.terms.shape[1])

    def _sum_at_risk(self, by_patient: np.ndarray) -> np.ndarray:
        return self._from_the_end(self._leaves @ by_patient)

    def _from_the_end(self, by_set: np.ndarray) -> np.ndarray:
        return np.concatenate([by_set[stratum][::-1].cumsum(axis=0)[::-1] for stratum in self._strata])

    def _sum_while_followed(self, by_set: np.ndarray) -> np.ndarray:
        return self._leaves.T @ np.concatenate([by_set[stratum].cumsum(axis=0) for stratum in self._strata])
