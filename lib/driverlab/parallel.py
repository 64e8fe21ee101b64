"""The one way that folds, replicates and cohorts are spread over cores or a cluster, and resumed."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from driverlab.paths import cache_folder, library_digest, replacing, versions

T = TypeVar("T")
_inside_a_piece = ContextVar("inside_a_piece", default=False)
_keeping = False


def keep_pieces(keep: bool) -> None:
    """Whether `run_pieces` stores each finished piece, so that a killed run resumes."""
    global _keeping
    _keeping = keep


def local_workers() -> int:
    return int(os.environ.get("DRIVERLAB_JOBS") or joblib.cpu_count())


def run_pieces(function: Callable[[Any], T], pieces: Iterable[Any]) -> list[T]:
    """`[function(piece) for piece in pieces]`, in parallel, with the same result for any number of workers.

    `function` is a library function or a `functools.partial` of one. It gets its data and its seed from
    its arguments, and loads nothing: a worker may be on another machine. `DRIVERLAB_JOBS` sets the number
    of processes (all cores by default), and `DRIVERLAB_SCHEDULER` names a Dask scheduler to use instead.
    """
    if _inside_a_piece.get():
        return [function(piece) for piece in pieces]
    todo = dict(enumerate(pieces))
    stores = _stores(function, todo) if _keeping else {}
    done = {}
    for number, path in stores.items():
        with suppress(Exception):  # a piece that is missing or damaged is computed again
            done[number] = joblib.load(path)
    for number, result in _as_finished(function, {n: piece for n, piece in todo.items() if n not in done}):
        done[number] = result
        if stores:
            with replacing(stores[number]) as scratch:
                joblib.dump(result, scratch)
    return [done[number] for number in todo]


def _stores(function: Callable[[Any], T], pieces: dict[int, Any]) -> dict[int, Path]:
    """A file for each piece, named by the code, and by the data and parameters in the arguments."""
    shared = joblib.hash((function, versions()))
    folder = cache_folder() / "pieces" / library_digest()
    return {number: folder / joblib.hash((shared, piece)) for number, piece in pieces.items()}


def _as_finished(function: Callable[[Any], T], pieces: dict[int, Any]) -> Iterator[tuple[int, T]]:
    address = os.environ.get("DRIVERLAB_SCHEDULER")
    jobs = local_workers() if len(pieces) > 1 else 1
    backend = {"backend": "dask", "client": _client(address), "n_jobs": -1} if address else {"n_jobs": jobs}
    # The data travels inside the task. As an argument, Dask would park it on one worker and lose it there.
    tasks = (joblib.delayed(partial(_run_piece, function, *item))() for item in pieces.items())
    with joblib.parallel_config(**backend):
        yield from joblib.Parallel(return_as="generator_unordered")(tasks)


def _run_piece(function: Callable[[Any], T], number: int, piece: Any) -> tuple[int, T]:
    token = _inside_a_piece.set(True)
    try:
        with _thread_pools(len(sys.modules)).limit(limits=1):  # sums come out the same on any number of cores
            return number, function(piece)
    finally:
        _inside_a_piece.reset(token)


@cache
def _thread_pools(modules: int) -> ThreadpoolController:
    """Looking for them takes longer than a small piece does, and only a new import can add one."""
    return ThreadpoolController()


@cache
def _client(address: str) -> Any:
    from distributed import Client

    return Client(address, set_as_default=False)
