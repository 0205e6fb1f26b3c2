"""Small steps that the three libraries share."""

from collections.abc import Iterable
from typing import Any

THREADS = ("n_jobs", "thread_count", "num_threads", "num_thread", "nthread", "nthreads")
LOGS = ("verbose", "verbosity", "silent", "logging_level")


def without(settings: dict[str, Any], unwanted: Iterable[str]) -> dict[str, Any]:
    unwanted = set(unwanted)
    return {name: value for name, value in settings.items() if name not in unwanted}


def positions(columns: Iterable[Any], names: list[str]) -> set[int]:
    """Where some columns are, whether each is given by position or by name."""
    found = set()
    for column in columns:
        if not isinstance(column, str):
            found.add(int(column))
        elif column in names:
            found.add(names.index(column))
    return found


def moved(old_positions: Iterable[int], old_names: list[str], names: list[str] | None) -> list[int]:
    """Where some of a fitted model's columns are now. With no name in common, none has moved."""
    if names is None or set(names).isdisjoint(old_names):
        return list(old_positions)
    return sorted(positions([old_names[i] for i in old_positions], names))
