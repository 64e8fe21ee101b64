"""The account of a file's rows: each is kept, or dropped with a reason."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from driverlab.errors import InputError
from driverlab.formats.sources import Source
from driverlab.formats.verdicts import FAILED_FILTER


class RowAccount:
    """The rows as they were read, the first reason to drop each, and notes for the user."""

    def __init__(self, source: Source) -> None:
        self.source, self.notes = source, list(source.notes)
        self._reasons, self._codes = [""], np.zeros(len(source.calls), np.int16)

    def mark(self, faults: Mapping[str, pd.Series]) -> None:
        for reason, is_faulty in faults.items():
            rows = is_faulty.index[is_faulty].to_numpy()
            self._codes[rows[self._codes[rows] == 0]] = len(self._reasons)
            self._reasons.append(reason)

    def drop(self, calls: pd.DataFrame, faults: Mapping[str, pd.Series]) -> pd.DataFrame:
        """Mark these faults, and return the calls that have none so far."""
        self.mark(faults)
        is_kept = self._codes[calls.index] == 0
        if not is_kept.any():
            counts = "; ".join(f"{reason} ({n:,})" for reason, n in self.reasons().value_counts().items())
            raise InputError(f"No mutation is left. All {len(self._codes):,} rows were dropped: {counts}.")
        return calls if is_kept.all() else calls.take(np.flatnonzero(is_kept))

    def reasons(self) -> pd.Series:
        rows = np.flatnonzero(self._codes)
        reasons = pd.Series(np.array(self._reasons, object)[self._codes[rows]], rows)
        failed = reasons.index[reasons == FAILED_FILTER]
        if len(failed):
            reasons[failed] += ": " + self.source.calls["filter"][failed].astype(object)
        return reasons
