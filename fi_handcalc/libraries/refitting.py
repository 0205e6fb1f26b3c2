"""What a refit has to know about a library, and the small steps that all three share."""

from collections.abc import Iterable
from typing import Any, Protocol

from ..model.nodes import Array

# A refit sets its own threads and logging, under whichever name the user set them.
THREADS = ("n_jobs", "thread_count", "num_threads", "num_thread", "nthread", "nthreads")
LOGS = ("verbose", "verbosity", "silent", "logging_level")

Rows = tuple[Any, Array, Array | None]  # X, y and the weights


class RefitRules(Protocol):
    """The names in each library's `refit.py`."""

    IN_THREADS: bool  # whether fits can share one process
    COLUMN_SETTINGS: str  # a pattern for the names of the settings that refer to columns
    CLASS_WEIGHT_SETTINGS: str  # a pattern for those that weigh the classes
    TEXT_ADVICE: str  # what it needs before it takes a column of categories, if anything

    def settings(self, estimator: Any, names: list[str] | None) -> dict[str, Any]:
        """The settings for a silent refit on one thread, with what `fit` was told folded in.

        `names` are the columns that the refit will see, or None if they are not known.
        """

    def fit_options(self, estimator: Any, X: Any) -> dict[str, Any]:
        """What `fit` was told and no setting can say. `X` is None inside a pipeline."""

    def trained_on(self, estimator: Any, names: list[str]) -> list[str]:
        """A fitted model's columns in its own order, spelled as in `names` where they match."""

    def needs_validation(self, estimator: Any) -> bool:
        """Whether early stopping has yet to choose the number of rounds."""

    def fit_until_best(self, estimator: Any, train: Rows, validation: Rows, **options: Any) -> None:
        """Fit, and let early stopping choose the number of rounds."""

    def class_weights(self, fitted: Any, y: Array) -> Array:
        """The weight that the settings give each row for its class."""

    def categorical(self, estimator: Any, names: list[str], options: dict[str, Any]) -> set[int]:
        """The positions of the columns that the settings or the fit options call categorical."""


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
