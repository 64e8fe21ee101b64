"""How much a mutation changes the hazard, by lifelines' Cox model."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import ndtri

from driverlab.survival.risk_sets import RiskSets
from driverlab.survival.tables import RIDGE, carrier_matrix, complete, stratum_numbers
from driverlab.survival.tails import LARGEST_TILT, Draws, tilt_to

RATIO_COLUMNS = ["hazard_ratio", "ratio_low", "ratio_high"]
ALPHA = 0.05
# Beyond either, lifelines takes from one to many seconds for each gene, and `RiskSets` fits the same model.
MOST_PATIENTS, MOST_STRATA = 5_000, 12


def hazard_ratios(
    survival: pd.DataFrame, carriers: pd.DataFrame, by: str = "gene", *, adjust: Sequence[str] = ()
) -> pd.DataFrame:
    """For each `by`: hazard_ratio of its carriers to the others, and ratio_low and ratio_high (95%).

    The terms and strata are those of `survival_screen`. Each row is a fit of its own, so pass the carriers
    of a few genes. If every event fell on one side, the ratio is 0 or infinite, and its other limit is
    the ratio at which that has a chance of 2.5%. A ratio that cannot be estimated is NaN.
    """
    known = complete(survival, adjust)
    names, carries = carrier_matrix(known, carriers, by)
    ratios = pd.DataFrame(np.nan, names, RATIO_COLUMNS)
    if known.event.any():
        sets = RiskSets(known, adjust)
        for row in range(len(names)):
            ratios.iloc[row] = _ratio(known, sets, carries[[row]])
    return ratios


def _ratio(known: pd.DataFrame, sets: RiskSets, carries: sparse.csr_array) -> list[float]:
    draws = Draws.of(sets, carries)
    observed, possible = draws.observed.item(), draws.possible.item()
    if possible == 0:
        return [np.nan] * 3
    if 0 < observed < possible:
        is_carrier = carries.toarray()[0]
        if len(known) > MOST_PATIENTS or stratum_numbers(known).max() >= MOST_STRATA:
            return _breslow(sets, is_carrier)
        return _cox(known, sets, is_carrier, tilt_to(draws, draws.observed).item())

    def chance(tilt: float) -> float:
        shares = np.ma.masked_equal(draws.tilted(np.array([tilt])), 0)
        return ((shares if observed else 1 - shares) ** draws.events).prod()

    limit = np.exp(brentq(lambda tilt: chance(tilt) - ALPHA / 2, -LARGEST_TILT, LARGEST_TILT))
    return [0, 0, limit] if observed == 0 else [np.inf, limit, np.inf]


def _breslow(sets: RiskSets, is_carrier: np.ndarray) -> list[float]:
    fit = sets.fit_with(is_carrier, is_carrier @ sets.event)
    margin = ndtri(1 - ALPHA / 2) * np.sqrt(np.linalg.inv(fit.information)[-1, -1])
    return list(np.exp(fit.coefficients[-1] + np.array([0, -margin, margin])))


def _cox(known: pd.DataFrame, sets: RiskSets, is_carrier: np.ndarray, guess: float) -> list[float]:
    from lifelines import CoxPHFitter  # slow to import
    from lifelines.exceptions import ConvergenceError, ConvergenceWarning

    table = pd.DataFrame(sets.terms).add_prefix("term")
    table = table.assign(carrier=is_carrier, months=known.months.to_numpy(), event=known.event.to_numpy())
    stratum, strata = stratum_numbers(known), None
    if stratum.any():
        table["stratum"], strata = stratum, "stratum"
    # From 0, lifelines overshoots a large ratio and overflows. It starts on the standardised scale.
    start = np.append(sets.null.coefficients, guess * is_carrier.std())
    # lifelines multiplies its penalty by the number of patients. The carriers' term has none.
    penalty = np.append(np.full(len(sets.null.coefficients), RIDGE / len(table)), 0)
    model = CoxPHFitter(alpha=ALPHA, penalizer=penalty)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # it warns of every term that few patients have
        try:
            model.fit(table, "months", "event", strata=strata, initial_point=start)
        except ConvergenceError:
            return [np.nan] * 3
    return list(np.exp([model.params_["carrier"], *model.confidence_intervals_.loc["carrier"]]))
