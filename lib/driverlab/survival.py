"""Do the carriers of a mutation live longer or shorter than other patients?

A survival table is indexed by patient and has `months` and `event` (1 if it happened, 0 if censored).
A carrier table has a row for each `patient` and each thing that they carry, such as a mutated `gene`.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import chi2, false_discovery_control

from driverlab.errors import InputError

MIN_GROUP = 5
FEW_EVENTS = 30  # with fewer expected in the smaller group, the chi-square tail is too thin
_MAX_DRAWS, _MAX_BATCHES, _BATCH_CELLS = 1_000_000, 400, 250_000


def followed(survival: pd.DataFrame) -> pd.DataFrame:
    """The checked rows of a survival table that have both a time and an outcome."""
    if missing := [name for name in ("months", "event") if name not in survival]:
        raise InputError(f"The survival table has no column {' or '.join(missing)}.")
    if survival.index.has_duplicates:
        raise InputError(f"Patient {survival.index[survival.index.duplicated()][0]} has two survival rows.")
    known = survival.dropna(subset=["months", "event"])
    if not known.event.isin([0, 1]).all():
        raise InputError("The survival table's event must be 1 (it happened) or 0 (censored).")
    months = pd.to_numeric(known.months, errors="coerce").astype(float)
    if not months.between(0, np.inf, inclusive="left").all():
        raise InputError("The survival table's months must be finite numbers, and not negative.")
    return known.assign(months=months, event=known.event.astype(int))


def with_carriers(survival: pd.DataFrame, patients: Iterable[str]) -> pd.DataFrame:
    """The followed patients, with `carrier` true for those named."""
    known = followed(survival)
    return known.assign(carrier=known.index.isin(list(patients)))


def _risk_sums(known: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each patient, the sums over times up to their own of d/n, w·n and w. See `logrank`."""
    _, time, leaving = np.unique(known.months, return_inverse=True, return_counts=True)
    d, n = np.bincount(time, known.event), leaving[::-1].cumsum()[::-1].astype(float)
    w = d * (n - d) / (n**2 * np.maximum(n - 1, 1))
    return np.cumsum(d / n)[time], np.cumsum(w * n)[time], np.cumsum(w)[time]


def logrank(survival: pd.DataFrame, carriers: pd.DataFrame, by: str = "gene") -> pd.DataFrame:
    """The chi-square log-rank test of every group at once: carriers, events, expected and p_value.

    At each time, with d events among n patients of whom m are carriers, the carriers expect d·m/n events
    with variance w·m·(n - m), where w = d(n - d) / (n²(n - 1)). Summing by carrier instead of by time
    makes the cost linear in the rows of `carriers`: the r-th last carrier to leave adds 2r - 1 to m².
    This is the textbook test, which misleads for small groups: see `survival_screen`.
    """
    known = followed(survival).sort_values("months", ascending=False)
    hazard, linear, square = _risk_sums(known)
    codes, names = pd.factorize(carriers[by], sort=True)
    rows = known.index.get_indexer(carriers.patient)
    pairs = np.unique((codes * len(known) + rows)[(codes >= 0) & (rows >= 0)])
    group, row = np.divmod(pairs, max(len(known), 1))
    rank = np.arange(len(pairs)) - np.searchsorted(group, group) + 1
    terms = known.event.to_numpy()[row], hazard[row], linear[row] - (2 * rank - 1) * square[row]
    events, expected, variance = (np.bincount(group, term, len(names)) for term in terms)
    statistic = (events - expected) ** 2 / np.where(variance > 1e-9, variance, np.nan)
    columns = {
        "carriers": np.bincount(group, minlength=len(names)),
        "events": events.astype(int),
        "expected": expected,
        "p_value": chi2.sf(statistic, 1),
    }
    return pd.DataFrame(columns, pd.Index(np.asarray(names), name=by))


def _permutation_p(
    scores: np.ndarray, sizes: np.ndarray, observed: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Twice the smaller tail at `observed`, of the sum of `size` scores drawn without replacement.

    Doubled, because the tails differ: an early event scores at most 1, and a long survivor far below -1.
    The running sums of one shuffle serve every size. Only the rarest results need more than one batch.
    """
    below, above, draws = np.zeros((3, len(sizes)))
    for _ in range(_MAX_BATCHES):
        enough = np.where(draws < 50_000, 400, 25)  # a relative error of 5%, or of 20% far out in the tail
        unsettled = (np.minimum(below, above) < enough) & (draws < _MAX_DRAWS)
        if not unsettled.any():
            break
        width = sizes[unsettled].max()
        shuffles = rng.permuted(np.tile(scores, (_BATCH_CELLS // len(scores) + 1, 1)), axis=1)
        sums = shuffles[:, : len(scores) // width * width].reshape(-1, width).cumsum(axis=1)
        for size in np.unique(sizes[unsettled]):
            null, groups = np.sort(sums[:, size - 1]), unsettled & (sizes == size)
            below[groups] += np.searchsorted(null, observed[groups] + 1e-9)
            above[groups] += len(null) - np.searchsorted(null, observed[groups] - 1e-9)
            draws[groups] += len(null)
    return np.minimum(1, 2 * (np.minimum(below, above) + 1) / (draws + 1))


def q_values(p_values: pd.Series) -> pd.Series:
    """Benjamini-Hochberg q-values over the rows that have a p-value."""
    tested, q = p_values.notna().to_numpy(), np.full(len(p_values), np.nan)
    q[tested] = false_discovery_control(p_values[tested])
    return pd.Series(q, p_values.index, name="q_value")


def survival_screen(
    survival: pd.DataFrame,
    carriers: pd.DataFrame,
    by: str = "gene",
    min_group: int = MIN_GROUP,
    random_state: int = 0,
) -> pd.DataFrame:
    """Test each `by` of `carriers` against all other patients of `survival`, who must have been sequenced.

    Columns: carriers (with follow-up), events and expected (among them), p_value, q_value, test, and the
    reason where there is no p-value. Small groups get a permutation test of events minus expected,
    which takes censoring to be alike in both groups. The smallest p-values come first.
    """
    known = followed(survival)
    table = logrank(known, carriers, by)
    others = len(known) - table.carriers
    faults = {
        f"fewer than {min_group} carriers with follow-up": table.carriers < min_group,
        f"fewer than {min_group} non-carriers with follow-up": others < min_group,
        "no event while both groups were followed": table.p_value.isna(),
    }
    reason = np.select(list(faults.values()), list(faults), "")
    smaller = np.minimum(table.carriers, others).to_numpy()
    excess = np.where(table.carriers > others, -1, 1) * (table.events - table.expected).to_numpy()
    permuted = (reason == "") & (smaller * known.event.mean() < FEW_EVENTS)
    table.loc[permuted, "p_value"] = _permutation_p(
        known.event.to_numpy() - _risk_sums(known)[0],
        smaller[permuted],
        excess[permuted],
        np.random.default_rng(random_state),
    )
    table["p_value"] = table.p_value.where(reason == "")
    test = np.select([permuted, reason == ""], ["permutation log-rank", "log-rank"], "")
    table = table.assign(q_value=q_values(table.p_value), test=test, reason=reason)
    return table.sort_values("p_value", kind="stable")
