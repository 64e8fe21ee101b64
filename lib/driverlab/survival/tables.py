"""Checking a survival table, and turning it into the numbers that a model takes."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from driverlab.errors import InputError

STRATA = ["cancer_type", "panel"]  # patients are compared only with those who are alike in these
EVENTS_FOR_CURVED_BURDEN = 20  # ten events for each of burden's two terms
EVENTS_PER_TERM = 3  # with fewer, a model fits its own patients and leaves nothing to test
RIDGE = 0.1  # keeps finite the coefficient of a stage in which nobody died, and moves no other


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


def complete(survival: pd.DataFrame, adjust: Sequence[str]) -> pd.DataFrame:
    """The followed patients who have a value in every column that is adjusted for."""
    known = followed(survival)
    if missing := [name for name in adjust if name not in known]:
        raise InputError(f"The survival table has no column {' or '.join(missing)} to adjust for.")
    if len(known) > 1 and (known.months == 0).all():
        raise InputError("The survival table's months are all 0.")
    return known.dropna(subset=[*adjust, *known.columns.intersection(["burden"])])


def carrier_matrix(known: pd.DataFrame, carriers: pd.DataFrame, by: str) -> tuple[pd.Index, sparse.csr_array]:
    """The things carried, and a matrix of these by the patients of `known`, with 1 for a carrier."""
    group, names = pd.factorize(carriers[by], sort=True)
    patient = known.index.get_indexer(carriers.patient)
    is_known = (group >= 0) & (patient >= 0)
    entries = np.ones(is_known.sum()), (group[is_known], patient[is_known])
    carries = sparse.csr_array(entries, (len(names), len(known)))
    carries.data[:] = 1  # a second mutation in a gene adds nothing
    return pd.Index(np.asarray(names), name=by), carries


def stratum_numbers(known: pd.DataFrame) -> np.ndarray:
    """One number for each combination of the `STRATA` that the table has. A missing value is a kind too."""
    columns = [name for name in STRATA if name in known]
    if not columns:
        return np.zeros(len(known), int)
    return known.groupby(columns, dropna=False, observed=True, sort=False).ngroup().to_numpy()


def model_terms(known: pd.DataFrame, adjust: Sequence[str]) -> np.ndarray:
    """Patient by term, standardised: burden, numbers as they are, and a term for each category but one."""
    events = known.event.sum()
    terms = []
    if "burden" in known:
        # The chance to carry a short gene grows in step with burden, and that of a long gene levels off.
        terms.append(np.log1p(known.burden))
        if events >= EVENTS_FOR_CURVED_BURDEN:
            terms.append(known.burden)
    added = [name for name in dict.fromkeys(adjust) if name not in ("burden", *STRATA)]
    for name in added:
        if pd.api.types.is_numeric_dtype(known[name]):
            terms.append(known[name])
        else:
            categories = known[name].astype(str)
            terms += [categories == category for category in categories.value_counts().index[1:]]
    if added and len(terms) * EVENTS_PER_TERM > events:
        raise InputError(
            f"Adjusting for {', '.join(added)} makes a model of {len(terms):,} terms, which needs "
            f"{len(terms) * EVENTS_PER_TERM:,} events. There are {events:,}. Adjust for less."
        )
    varying = [term.to_numpy(float) for term in terms if term.nunique() > 1]
    if not np.isfinite(varying).all():
        raise InputError("The columns that are adjusted for must be finite, and burden not negative.")
    standardised = [(term - term.mean()) / term.std() for term in varying]
    return np.column_stack(standardised) if varying else np.empty((len(known), 0))
