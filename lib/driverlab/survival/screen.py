"""Testing many genes at once, at a level that holds for few carriers and unequal follow-up."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control

from driverlab.survival.risk_sets import RiskSets
from driverlab.survival.tables import carrier_matrix, complete, stratum_numbers
from driverlab.survival.tails import Draws, refitted_p, two_sided_p

MIN_GROUP = 5
LEAST_UNEXPLAINED = 0.05  # of a group's variance; with less, the adjusted columns all but name its carriers
REFIT_BELOW_UNEXPLAINED = 0.95  # with more, the weights barely depend on the group
REFIT_BELOW_P = 0.05  # nearer the mean, scaling the variance is as good as a second fit
_BLOCK_CELLS = 200_000  # groups times risk sets at a time, which bounds memory
_NO_EVENT = "no event while both groups were followed"


def q_values(p_values: pd.Series) -> pd.Series:
    """Benjamini-Hochberg q-values over the rows that have a p-value."""
    is_tested = p_values.notna().to_numpy()
    q = np.full(len(p_values), np.nan)
    q[is_tested] = false_discovery_control(p_values[is_tested])
    return pd.Series(q, p_values.index, name="q_value")


def survival_screen(
    survival: pd.DataFrame,
    carriers: pd.DataFrame,
    by: str = "gene",
    min_group: int = MIN_GROUP,
    *,
    adjust: Sequence[str] = (),
) -> pd.DataFrame:
    """Test each `by` of `carriers` against the other patients of `survival`, who must have been sequenced.

    It is the log-rank test, with the count of the carriers' events set against its own skewed distribution
    and not against a normal one. It adjusts for `burden` if the table has it, and for the columns in
    `adjust`. Patients are compared within `cancer_type` and `panel`, so those who were not sequenced for a
    gene play no part in its test.

    Columns: carriers (with follow-up), events and expected (among them), p_value, q_value, and the reason
    where there is no p-value. The smallest p-values come first.
    """
    known = complete(survival, adjust)
    names, carries = carrier_matrix(known, carriers, by)
    counts = {"carriers": carries.sum(axis=1), "events": carries @ known.event.to_numpy()}
    table = pd.DataFrame(counts, names, dtype=int).assign(expected=0.0)
    too_few = {
        f"fewer than {min_group} carriers with follow-up": table.carriers < min_group,
        f"fewer than {min_group} non-carriers with follow-up": _peers(known, carries) < min_group,
    }
    reason = np.select(list(too_few.values()), list(too_few), "").astype(object)
    p_values = np.full(len(table), np.nan)
    if known.event.any() and len(table):
        sets = RiskSets(known, adjust)
        table["expected"] = carries @ sets.expected
        groups = np.flatnonzero(reason == "")
        step = max(1, _BLOCK_CELLS // len(sets.events))
        for start in range(0, len(groups), step):
            block = groups[start : start + step]
            p_values[block], reason[block] = _test(sets, carries[block])
    else:
        reason[reason == ""] = _NO_EVENT
    table["p_value"] = p_values
    table = table.assign(q_value=q_values(table.p_value), reason=reason)
    return table.sort_values("p_value", kind="stable")


def _peers(known: pd.DataFrame, carries: sparse.csr_array) -> np.ndarray:
    """By group, the non-carriers in the strata that hold a carrier."""
    stratum = stratum_numbers(known)
    sizes = np.bincount(stratum)
    belongs = sparse.csr_array(
        (np.ones(len(known)), (np.arange(len(known)), stratum)), (len(known), len(sizes))
    )
    return ((carries @ belongs) > 0) @ sizes - carries.sum(axis=1)


def _test(sets: RiskSets, carries: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """By group, the p-value, and the reason where there is none."""
    draws = Draws.of(sets, carries)
    spread = draws.shares * (1 - draws.shares)
    variance = np.maximum(spread @ sets.events, np.finfo(float).eps)
    # Tied events are drawn without replacement.
    untied = spread @ (sets.events * (sets.sizes - sets.events) / np.maximum(sets.sizes - 1, 1)) / variance
    unexplained = 1 - sets.explained_variance(carries) / variance
    faults = {
        _NO_EVENT: untied == 0,
        "the columns adjusted for tell who the carriers are": unexplained < LEAST_UNEXPLAINED,
    }
    reason = np.select(list(faults.values()), list(faults), "")
    tested = np.flatnonzero(reason == "")
    p_values = np.full(len(reason), np.nan)
    p_values[tested] = two_sided_p(draws.take(tested), (untied * unexplained)[tested])
    for group in np.flatnonzero((p_values < REFIT_BELOW_P) & (unexplained < REFIT_BELOW_UNEXPLAINED)):
        p_values[group] = refitted_p(sets, carries[[group]].toarray()[0], untied[group])
    return p_values, reason
