"""The one way that folds, replicates and cohorts are spread over cores or a cluster."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

T = TypeVar("T")


def _on_one_thread(function: Callable[[Any], T], piece: Any) -> T:
    with threadpool_limits(1):
        return function(piece)


def run_pieces(function: Callable[[Any], T], pieces: Iterable[Any]) -> list[T]:
    """`[function(piece) for piece in pieces]`, in parallel, with the same result for any number of workers.

    `function` is a library function or a `functools.partial` of one. It gets its data and its seed from
    its arguments, and loads nothing: a worker may be on another machine.
    """
    jobs = int(os.environ.get("DRIVERLAB_JOBS", -1))
    return Parallel(jobs)(delayed(_on_one_thread)(function, piece) for piece in pieces)
