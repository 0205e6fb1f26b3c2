"""Run many fits in parallel, and do a job with each model."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, NamedTuple

import joblib
import numpy as np
import sklearn

from ..errors import HandCalcError
from ..libraries import library_of
from ..progress import progress
from .early_stopping import choose_rounds
from .failures import explained
from .folds import Fold
from .problem import NOTHING, Columns, Problem
from .quiet import quietly

LONG_RUN = 20_000_000  # fits times rows times columns, from which a run is announced

# What to find out from a model that was trained on a fold, without some columns.
Job = Callable[[Problem, Any, Fold, Columns], Any]


class _Task(NamedTuple):
    job: Job
    dropped: Columns
    fold: Fold
    model: Any  # None if it has yet to be trained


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
        _, configured_jobs = joblib.parallel.get_active_backend()  # by joblib.parallel_config
        self._n_jobs = n_jobs or configured_jobs or problem.threads

    @contextmanager
    def running(self, expected_fits: int, name: str) -> Iterator["Refits"]:
        """Show a progress bar while the fits run. `each` needs this around it."""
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
            choose_rounds(problem, fold)
            model = problem.fit(np.arange(len(problem.y)))
        problem.read_class_weights(model)
        self.n_fits += 2 if problem.rounds_chosen else 1
        return model

    def each(self, job: Job, sets: list[Columns], folds: list[Fold]) -> list[list[Any]]:
        """The job's result without each set of columns (outer list) in each fold (inner list)."""
        tasks = []
        for dropped in dict.fromkeys(sets):  # each set once, in order
            for fold in folds:
                if (job, dropped, fold) not in self._results:
                    kept_model = None if dropped else self.models.get(fold)
                    tasks.append(_Task(job, dropped, fold, kept_model))

        outcomes = self._parallel()(joblib.delayed(_run)(self.problem, task) for task in tasks)
        for task, (result, model_to_keep) in zip(tasks, outcomes, strict=True):
            self._results[job, task.dropped, task.fold] = result
            if task.model is None:
                self._count_a_fit()
            if model_to_keep is not None:
                self.models[task.fold] = model_to_keep

        results = []
        for dropped in sets:
            results.append([self._results[job, dropped, fold] for fold in folds])
        return results

    def with_all_columns(self, job: Job, folds: list[Fold]) -> list[Any]:
        """The job's result in each fold, with nothing dropped."""
        return self.each(job, [NOTHING], folds)[0]

    def _parallel(self) -> joblib.Parallel:
        # A generator hands over each result as it comes, which lets the progress bar move.
        backend, _ = joblib.parallel.get_active_backend()
        return_as = "generator" if backend.supports_return_generator else "list"
        return joblib.Parallel(self._n_jobs, return_as=return_as, prefer=self._prefer)

    def _count_a_fit(self) -> None:
        self.n_fits += 1
        self._bar.total = max(self._bar.total, self.n_fits)
        self._bar.update()


def _run(problem: Problem, task: _Task) -> tuple[Any, Any]:
    """Do one job, maybe in another process. Returns its result, and any model to keep."""
    model, model_to_keep = task.model, None
    with quietly(), sklearn.config_context(**problem.config), explained(problem, task.dropped):
        if model is None:
            model = problem.fit(task.fold.train, task.dropped)
            if not task.dropped:
                model_to_keep = model
        return task.job(problem, model, task.fold, task.dropped), model_to_keep
