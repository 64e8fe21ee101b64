"""What every loader shares: the choice of real or simulated data, and the Parquet cache."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import pandas as pd
from filelock import FileLock
from pyarrow import large_string, parquet

from driverlab.errors import InputError
from driverlab.paths import cache_folder, library_digest, replacing, versions

P = ParamSpec("P")
T = TypeVar("T")
SOURCES = ("real", "simulated")
STAND_INS: dict[Callable[..., Any], Callable[..., Any]] = {}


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
    """On simulated data, call the function that `stands_in_for` this loader instead."""

    @wraps(loader)
    def load(*args: P.args, **kwargs: P.kwargs) -> T:
        if not is_simulated():
            return loader(*args, **kwargs)
        import_module("driverlab.datasets.simulated")  # it imports the loaders, so they cannot import it
        return STAND_INS[load](*args, **kwargs)

    return load


def stands_in_for(loader: Callable[P, T]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Make the decorated function a loader's simulated twin."""

    def register(stand_in: Callable[P, T]) -> Callable[P, T]:
        STAND_INS[loader] = stand_in
        return stand_in

    return register


def cached_table(loader: Callable[P, pd.DataFrame]) -> Callable[P, pd.DataFrame]:
    """Keep a loader's table as Parquet, so that each source is parsed once. It also gets its stand-in."""
    return with_stand_in(_on_disk(loader, "parquet", pd.DataFrame.to_parquet, _read_table))


def _read_table(path: Path) -> pd.DataFrame:
    """Like `pandas.read_parquet`, which would turn Arrow's text into a Python object for each cell."""
    return parquet.read_table(path).to_pandas(types_mapper={large_string(): pd.StringDtype("pyarrow")}.get)


def stored(compute: Callable[P, T]) -> Callable[P, T]:
    """Keep what the library derives from the public data, such as a checked cohort or a trained model."""
    return _on_disk(compute, "pickle", pd.to_pickle, pd.read_pickle)


def _on_disk(
    compute: Callable[P, T],
    suffix: str,
    write: Callable[[T, Path], None],
    read: Callable[[Path], T],
) -> Callable[P, T]:
    """Compute on first use, and again when a dependency or any code that `compute` may import changes."""
    part = compute.__module__.split(".")[1]

    @wraps(compute)
    def load(*args: P.args, **kwargs: P.kwargs) -> T:
        call = repr((compute.__module__, args, kwargs, is_simulated(), versions()))
        name = f"{compute.__name__}-{hashlib.sha256(call.encode()).hexdigest()[:16]}.{suffix}"
        path = cache_folder() / "tables" / library_digest(part) / name
        with suppress(Exception):  # a missing or damaged file fails in many ways, and is simply made again
            return read(path)
        with FileLock(path.with_suffix(".lock")):  # of two processes that want it, one makes it
            with suppress(Exception):
                return read(path)
            result = compute(*args, **kwargs)
            with replacing(path) as scratch:
                write(result, scratch)
        # Read back even the first time, so that a cold and a warm cache give the same types.
        return read(path)

    return load
