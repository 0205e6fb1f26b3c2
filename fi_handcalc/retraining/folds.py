"""Split the rows into folds, in the way that their row groups or their times call for."""

import copy
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import model_selection

from ..errors import HandCalcError
from ..model.nodes import Array
from .problem import Problem


@dataclass(frozen=True, eq=False)
class Fold:
    train: Array
    test: Array


def by_time(problem: Problem, cv: Any) -> bool:
    """Whether a number of folds means folds in time order. Row groups, if given, come first."""
    return isinstance(cv, Integral) and problem.times is not None and problem.row_groups is None


def make_folds(problem: Problem, cv: Any, rows: Array | None = None) -> list[Fold]:
    """Split all rows, or some. Either way the folds hold positions in the whole data."""
    if rows is None:
        rows = np.arange(len(problem.y))
    try:
        if problem.times is not None and by_time(problem, cv):
            splits = _in_time_order(problem.times[rows], cv)
        else:
            row_groups = None if problem.row_groups is None else problem.row_groups[rows]
            splits = _splitter(problem, cv).split(problem.take(rows), problem.y[rows], row_groups)
        folds = [Fold(rows[train], rows[test]) for train, test in splits]
    except (ValueError, TypeError, IndexError) as error:
        raise HandCalcError(
            f"{len(rows)} rows cannot be split with this `cv`: {str(error).rstrip('.')}. "
            "Pass more rows, fewer folds or another splitter."
        ) from error
    return checked_folds(problem, folds)


def _in_time_order(times: Array, n_folds: int) -> list[tuple[Array, Array]]:
    """Each fold trains on the past and tests on what comes next. One moment is never divided."""
    if (times < 0).any():
        raise ValueError("some rows have no time (NaT) in the index, so drop or date them")
    moments = np.unique(times)
    if len(moments) <= n_folds:
        raise ValueError(f"they are folded in time order, and have only {len(moments)} dates")
    in_order = np.argsort(times, kind="stable")
    sorted_times = times[in_order]
    splits = []
    for past, coming in model_selection.TimeSeriesSplit(n_folds).split(moments):
        train = in_order[np.isin(sorted_times, moments[past])]
        test = in_order[np.isin(sorted_times, moments[coming])]
        splits.append((train, test))
    return splits


def _splitter(problem: Problem, cv: Any) -> Any:
    if not isinstance(cv, Integral):
        return copy.deepcopy(model_selection.check_cv(cv))  # splitting can advance its seed
    stratified = problem.classes is not None
    if problem.row_groups is None:
        kind = model_selection.StratifiedKFold if stratified else model_selection.KFold
    else:
        kind = model_selection.StratifiedGroupKFold if stratified else model_selection.GroupKFold
    return kind(cv, shuffle=True, random_state=problem.seed)


def checked_folds(problem: Problem, folds: list[Fold]) -> list[Fold]:
    if not folds or any(len(fold.train) < 2 or len(fold.test) == 0 for fold in folds):
        raise HandCalcError("There are too few rows for the folds. Pass more, or lower `cv`.")
    row_groups = problem.row_groups
    for fold in folds:
        if row_groups is not None and np.isin(row_groups[fold.test], row_groups[fold.train]).any():
            raise HandCalcError(
                "`cv` puts rows of one group on both sides of a split. "
                "Pass a number of folds or a splitter such as GroupKFold, or omit `groups`."
            )
        if problem.classes is not None:
            absent = np.setdiff1d(problem.classes, problem.y[fold.train])
            if len(absent):
                raise HandCalcError(
                    f"Class {absent[0]} has too few rows for the folds: one trains without it. "
                    "Add rows, merge it with another class, or change `cv`."
                )
    return folds
