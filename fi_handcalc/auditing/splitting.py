"""Which rows each step trains and tests on, and which rows cannot count as independent."""

from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit

from ..errors import HandCalcError
from ..model.nodes import Array
from ..retraining import Fold, Problem, make_folds
from ..retraining.folds import by_time, checked_folds

MIN_FOLD_ROWS = 5
TIME_BLOCKS = 20
BLOCKS_IN_AN_ERA = 4


@dataclass(frozen=True)
class Plan:
    folds: list[Fold]  # over all the rows, for the verdicts; the last one tests the held-out rows
    inner: list[Fold]  # without the held-out rows, for choosing `keep`
    bundle: Array  # for each row, a number that it shares with the rows that it may resemble
    era: Array | None  # in time order, a longer stretch than the bundle, for what drifts slowly
    independent: bool  # whether each row is a bundle of its own
    description: str


def plan(problem: Problem, cv: Any) -> Plan:
    folds = make_folds(problem, cv)
    forward = by_time(problem, cv) or all(f.train.max() < f.test.min() for f in folds)
    inner = _inner_folds(problem, cv, folds, forward)
    fewest = min(len(fold.test) for fold in folds + inner)
    if fewest < MIN_FOLD_ROWS:
        raise HandCalcError(
            f"There are too few rows for the folds: one tests on {fewest}, and the audit needs "
            f"{MIN_FOLD_ROWS}. Pass more rows, or a `cv` with fewer folds."
        )

    positions = np.arange(len(problem.y))
    in_time = forward or problem.times is not None
    era = None
    if problem.row_groups is not None:
        bundle = problem.row_groups
    elif in_time:
        bundle = _time_blocks(positions if problem.times is None else problem.times, folds)
        era = bundle // BLOCKS_IN_AN_ERA
    else:
        bundle = positions
    description = _described(problem, cv, len(folds), forward)
    return Plan(folds, inner, bundle, era, problem.row_groups is None and not in_time, description)


def _inner_folds(problem: Problem, cv: Any, folds: list[Fold], forward: bool) -> list[Fold]:
    """Folds within the last fold's training rows. They respect groups and time if `cv` does."""
    *others, last = folds
    can_split = isinstance(cv, Integral) or hasattr(cv, "split")
    if can_split and not isinstance(cv, PredefinedSplit) and not (forward and len(others) > 1):
        with suppress(HandCalcError):  # five groups make five folds once, but not twice
            return make_folds(problem, cv, np.sort(last.train))

    inner = []
    for fold in others:
        train, test = (rows[~np.isin(rows, last.test)] for rows in (fold.train, fold.test))
        untouched = len(train) == len(fold.train) and len(test) == len(fold.test)
        inner.append(fold if untouched else Fold(train, test))  # the same fold shares its fits
    if len(inner) < 2:
        raise HandCalcError(
            "The audit sets one split aside and needs at least two more to choose what to keep. "
            "Pass a `cv` with more splits."
        )
    return checked_folds(problem, inner)


def _time_blocks(times: Array, folds: list[Fold]) -> Array:
    """Cut the span that the folds test into blocks of equally many moments."""
    moments = np.unique(times[np.concatenate([fold.test for fold in folds])])
    return np.searchsorted(moments, times) * TIME_BLOCKS // len(moments)


def _described(problem: Problem, cv: Any, n_folds: int, forward: bool) -> str:
    rows = f"The {len(problem.y):,} rows"
    if problem.row_groups is not None:
        n_row_groups = len(np.unique(problem.row_groups))
        text = (
            f"{rows} were split into {n_folds} folds, keeping each of "
            f"{n_row_groups:,} groups of rows together. That assumes the model "
            "is for new groups, and that groups are independent of each other."
        )
        if problem.times is not None and not forward:
            text += " Their dates were not used: to fold in time order, leave out the groups."
        return text
    if forward:
        return (
            f"{rows} were split into {n_folds} folds in time order, each trained on the past and "
            "tested on what came next. That assumes the model is for later rows, and that what "
            "held in this span of time goes on holding."
        )
    if isinstance(cv, Integral):
        how = f"were shuffled into {n_folds} folds"
    else:
        how = f"were split into {n_folds} folds by the splitter that was given"
    if problem.times is not None:
        return f"{rows} {how}, not in time order. That assumes the model is not for later rows."
    return (
        f"{rows} {how}. That assumes they are independent: if several belong to one person or "
        "thing, label them with the groups option, and if they follow each other in time, give "
        "them an index of dates, made by pd.to_datetime."
    )
