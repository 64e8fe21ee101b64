"""A cache for tables that the library computes, such as a trained model's weights."""

from collections.abc import Callable
from functools import wraps

import pandas as pd

from driverlab.datasets.cache import is_simulated
from driverlab.paths import cache_folder, library_digest, replacing


def derived_table(compute: Callable[[], pd.DataFrame]) -> Callable[[], pd.DataFrame]:
    """Compute a table on first use, and again whenever the library's code or data changes."""

    @wraps(compute)
    def load() -> pd.DataFrame:
        source = "simulated" if is_simulated() else "real"
        path = cache_folder() / "derived" / f"{compute.__name__}-{source}-{library_digest()}.parquet"
        if not path.exists():
            table = compute()
            with replacing(path) as scratch:
                table.to_parquet(scratch)
        return pd.read_parquet(path)

    return load
