"""Timing a hot path beside its baseline."""

import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Timing(NamedTuple):
    name: str
    ours_s: float
    baseline_s: float


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result of `work()`, and its shortest wall time in seconds."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)
