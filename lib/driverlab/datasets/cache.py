"""What every loader shares: the choice of real or simulated data, and the Parquet cache."""

import hashlib
import os
from collections.abc import Callable
from functools import cache, wraps
from importlib import import_module
from typing import Any, ParamSpec, TypeVar

import pandas as pd

from driverlab.errors import InputError
from driverlab.paths import cache_folder, library_digest, replacing

P = ParamSpec("P")
T = TypeVar("T")
SOURCES = ("real", "simulated")


def use_data(source: str) -> None:
    """Make every loader return `real` or `simulated` tables, here and in processes started from here."""
    if source not in SOURCES:
        raise InputError(f"data must be one of {', '.join(SOURCES)}, not {source!r}.")
    os.environ["DRIVERLAB_DATA"] = source


def is_simulated() -> bool:
    return os.environ.get("DRIVERLAB_DATA") == "simulated"


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """Like `functools.cache`, but apart for real and simulated data. Callers must not change the result."""

    @cache
    def call(simulated: bool, /, *args: Any, **kwargs: Any) -> T:
        return function(*args, **kwargs)

    return wraps(function)(lambda *args, **kwargs: call(is_simulated(), *args, **kwargs))


def with_stand_in(loader: Callable[P, T]) -> Callable[P, T]:
    """On simulated data, call the function of the same module and name under `datasets.simulated`."""
    module = loader.__module__.replace(".datasets.", ".datasets.simulated.")

    @wraps(loader)
    def load(*args: P.args, **kwargs: P.kwargs) -> T:
        chosen = getattr(import_module(module), loader.__name__) if is_simulated() else loader
        return chosen(*args, **kwargs)

    return load


def cached_table(loader: Callable[P, pd.DataFrame]) -> Callable[P, pd.DataFrame]:
    """Keep a loader's table as Parquet, so that each source is parsed once. It also gets its stand-in."""
    return with_stand_in(stored_table(loader, "datasets"))


def stored_table(compute: Callable[P, pd.DataFrame], code: str = "") -> Callable[P, pd.DataFrame]:
    """Compute a table on first use, and again when the library, or its subpackage `code`, changes."""

    @wraps(compute)
    def load(*args: P.args, **kwargs: P.kwargs) -> pd.DataFrame:
        key = hashlib.sha256(repr((compute.__module__, args, kwargs, is_simulated())).encode()).hexdigest()
        path = cache_folder() / "tables" / library_digest(code) / f"{compute.__name__}-{key[:16]}.parquet"
        if not path.exists():
            table = compute(*args, **kwargs)
            with replacing(path) as scratch:
                table.to_parquet(scratch)
        # Read back even the first time, so that a cold and a warm cache give the same types.
        return pd.read_parquet(path)

    return load
