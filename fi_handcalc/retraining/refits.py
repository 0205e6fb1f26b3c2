"""Run many fits in parallel, and do a job with each model."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import joblib
import numpy as np
import sklearn

from ..errors import HandCalcError
from ..libraries import library_of
from ..progress import progress
from .failures import explained
from .folds import Fold
from .problem import NOTHING, Columns, Problem
from .quiet import quietly
from .row_scores import score

LONG_RUN = 20_000_000  # fits times rows times columns, from which a run is announced

# What to find out from a model that was trained on a fold, without some columns.
Job = Callable[[Problem, Any, Fold, Columns], Any]


class Refits:
    """Runs a problem's fits through joblib. It remembers each job's result, so none runs twice.

    Only the models that have every column are kept, since the others may be many and large.
    """

    def __init__(self, problem: Problem, n_jobs: int | None) -> None:
        if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise HandCalcError(f"n_jobs={n_jobs!r} is no number of jobs. Pass 1 or more, or -1.")
        self.problem = problem
        self.n_fits = 0
        self.models: dict[Fold, Any] = {}
        self._results: dict[tuple[Job, Columns, Fold], Any] = {}
        library = library_of(problem.estimator)
        self._prefer = "threads" if library and library.refit.IN_THREADS else "processes"
        self._n_jobs = n_jobs or joblib.parallel.get_active_backend()[1] or problem.threads

    @contextmanager
    def running(self, expected_fits: int, name: str) -> Iterator["Refits"]:
        rows, columns = self.problem.X.shape
        if expected_fits * rows * columns >= LONG_RUN and not os.environ.get("TQDM_DISABLE"):
            print(f"{name}: about {expected_fits:,} fits on {rows:,} rows", file=sys.stderr)
        with progress(expected_fits, name) as self._bar:
            yield self
            self._bar.total = self.n_fits

    def fit_on_all_rows(self, fold: Fold) -> Any:
        """Settle what only a fit can tell, and return the model of all the rows.

        This comes before any other fit. Early stopping, if it is still to run, uses `fold`.
        """
        problem = self.problem
        with explained(problem, NOTHING):
            problem.choose_rounds(fold.train, fold.test)
            model = problem.fit(np.arange(len(problem.y)))
        problem.read_class_weights(model)
        self.n_fits += 1 + problem.rounds_chosen
        return model

    def each(self, job: Job, sets: Iterable[Columns], folds: list[Fold]) -> list[list[Any]]:
        """The job's result without each set of columns (outer list) in each fold (inner list)."""
        sets = list(sets)
        todo = [
            (dropped, fold, None if dropped else self.models.get(fold))
            for dropped in dict.fromkeys(sets)
            for fold in folds
            if (job, dropped, fold) not in self._results
        ]
        streams = joblib.parallel.get_active_backend()[0].supports_return_generator
        parallel = joblib.Parallel(
            self._n_jobs, return_as="generator" if streams else "list", prefer=self._prefer
        )
        done = parallel(joblib.delayed(_run)(self.problem, job, *task) for task in todo)
        for (dropped, fold, known), (result, model) in zip(todo, done, strict=True):
            self._results[job, dropped, fold] = result
            if known is None:
                self.n_fits += 1
                self._bar.total = max(self._bar.total, self.n_fits)
                self._bar.update()
                if not dropped:
                    self.models[fold] = model
        return [[self._results[job, dropped, fold] for fold in folds] for dropped in sets]


def fold_score(problem: Problem, model: Any, fold: Fold, dropped: Columns) -> float:
    """The job that scores a fold's test rows."""
    found = score(problem, model, problem.take(fold.test, dropped), fold.test)
    if not np.isfinite(found):
        raise undefined_score(fold)
    return found


def undefined_score(fold: Fold) -> HandCalcError:
    return HandCalcError(
        f"The score of a fold of {len(fold.test)} rows is not defined. "
        "Use larger or stratified folds, or the default `scoring`."
    )


def _run(problem: Problem, job: Job, dropped: Columns, fold: Fold, model: Any) -> tuple[Any, Any]:
    """Do one job, maybe in another process. Returns its result, and a new model of all columns."""
    is_new = model is None
    with quietly(), sklearn.config_context(**problem.config), explained(problem, dropped):
        if is_new:
            model = problem.fit(fold.train, dropped)
        return job(problem, model, fold, dropped), model if is_new and not dropped else None
