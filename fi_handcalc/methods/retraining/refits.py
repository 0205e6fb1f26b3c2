"""Run many fits, each of them once."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import joblib
import numpy as np

from ...errors import HandCalcError
from ...nodes import Array
from ...readers.sources import library_of
from ..shared import progress
from .problem import Dropped, Fold, Problem

LONG_RUN = 20_000_000  # fits times rows times columns, from which a run is announced


class Refits:
    """Runs a problem's fits through joblib, and remembers them so that none runs twice."""

    def __init__(self, problem: Problem, n_jobs: int | None) -> None:
        if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise HandCalcError(f"n_jobs={n_jobs!r} is no number of jobs. Pass 1 or more, or -1.")
        self.problem = problem
        self.done: dict[tuple[Dropped, Fold], tuple[Array, Any]] = {}
        # These two release the GIL, so threads spare the start of new processes. CatBoost's log
        # settings are global to a process.
        threads = library_of(problem.estimator) in ("xgboost", "lightgbm")
        self._options = {"prefer": "threads" if threads else "processes"}
        self._n_jobs = n_jobs or joblib.parallel.get_active_backend()[1] or problem.threads

    @contextmanager
    def running(self, most_fits: int, name: str) -> Iterator["Refits"]:
        rows, columns = self.problem.X.shape
        if most_fits * rows * columns >= LONG_RUN and not os.environ.get("TQDM_DISABLE"):
            print(f"{name}: up to {most_fits:,} fits on {rows:,} rows", file=sys.stderr)
        # Warning filters are global, so threads can leave them changed. This puts them back.
        with warnings.catch_warnings(action="ignore"), progress(most_fits, name) as self._bar:
            yield self
            self._bar.total = len(self.done)

    def scores(
        self, sets: Iterable[Dropped], folds: list[Fold], *, keep_models: bool = False
    ) -> Array:
        """The score without each set of columns, (sets, folds, 1 + parts)."""
        sets = list(sets)
        todo = [(s, f) for s in dict.fromkeys(sets) for f in folds if (s, f) not in self.done]
        streams = joblib.parallel.get_active_backend()[0].supports_return_generator
        results = joblib.Parallel(
            self._n_jobs, return_as="generator" if streams else "list", **self._options
        )(joblib.delayed(Problem.fit)(self.problem, *task, keep_models) for task in todo)
        for task, result in zip(todo, results, strict=True):
            self.done[task] = result
            self._bar.update()
        return np.array([[self.done[s, f][0] for f in folds] for s in sets])
