"""Share rows out among the cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import ceil
from typing import Any, TypeVar

T = TypeVar("T")

NUMBERS_AT_ONCE = 2**22  # 32 MB, for all threads together
FEWEST_ROWS = 64  # that are worth a thread of their own...
FEWEST_STEPS = 400_000  # ...if they also take this many nanoseconds or so, as starting it does


@cache
def n_threads() -> int:
    import joblib
    import numba

    return min(numba.config.NUMBA_NUM_THREADS, joblib.cpu_count())  # type: ignore[attr-defined]


def row_chunks(
    n_rows: int, numbers_per_row: int, steps_per_row: int, most_rows: int
) -> list[slice]:
    """Equal runs of rows: as many for each thread, and none with more than 16 MB of numbers."""
    threads = n_threads()
    rows_that_fit = NUMBERS_AT_ONCE // max(threads, 2) // max(numbers_per_row, 1)
    size = max(1, min(most_rows, rows_that_fit))
    runs_per_thread = ceil(n_rows / (size * threads))
    fewest_rows = max(FEWEST_ROWS, FEWEST_STEPS // max(steps_per_row, 1))
    most_runs = max(n_rows // fewest_rows, ceil(n_rows / size))
    count = min(threads * runs_per_thread, most_runs)
    return [slice(n_rows * i // count, n_rows * (i + 1) // count) for i in range(count)]


def in_threads(work: Callable[[Any], T], parts: list[Any]) -> Iterator[T]:
    """`map`, on all cores."""
    if len(parts) == 1 or n_threads() == 1:
        yield from map(work, parts)
        return
    pool = ThreadPoolExecutor(n_threads())
    try:
        yield from pool.map(work, parts)
    finally:
        pool.shutdown(cancel_futures=True)  # so that an interrupt does not wait for the rest
