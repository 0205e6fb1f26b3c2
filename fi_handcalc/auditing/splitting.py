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
    tests_on_later_rows = all(fold.train.max() < fold.test.min() for fold in folds)
    forward = by_time(problem, cv) or tests_on_later_rows
    inner = _inner_folds(problem, cv, folds, forward)
    fewest = min(len(fold.test) for fold in folds + inner)
    if fewest < MIN_FOLD_ROWS:
        raise HandCalcError(
            f"There are too few rows for the folds: one tests on {fewest}, and the audit needs "
            f"{MIN_FOLD_ROWS}. Pass more rows, or a `cv` with fewer folds."
        )

    positions = np.arange(len(problem.y))
    era, independent = None, False
    if problem.row_groups is not None:
        bundle = problem.row_groups
    elif forward or problem.times is not None:
        times = positions if problem.times is None else problem.times
        bundle = _time_blocks(times, folds)
        era = bundle // BLOCKS_IN_AN_ERA
    else:
        bundle, independent = positions, True
    description = _described(problem, cv, len(folds), forward)
    return Plan(folds, inner, bundle, era, independent, description)


def tested_rows(folds: list[Fold]) -> Array:
    """The folds' test rows, end to end."""
    return np.concatenate([fold.test for fold in folds])


def _inner_folds(problem: Problem, cv: Any, folds: list[Fold], forward: bool) -> list[Fold]:
    """Folds within the last fold's training rows. They respect row groups and time if `cv` does."""
    *others, last = folds
    is_splitter = hasattr(cv, "split") and not isinstance(cv, PredefinedSplit)
    can_split_again = isinstance(cv, Integral) or is_splitter
    # Folds that run forward end before the held-out rows, so the earlier ones serve as they are.
    earlier_folds_will_do = forward and len(others) > 1
    if can_split_again and not earlier_folds_will_do:
        with suppress(HandCalcError):  # five row groups make five folds once, but not twice
            return make_folds(problem, cv, np.sort(last.train))

    inner = [_without_rows(fold, last.test) for fold in others]
    if len(inner) < 2:
        raise HandCalcError(
            "The audit sets one split aside and needs at least two more to choose what to keep. "
            "Pass a `cv` with more splits."
        )
    return checked_folds(problem, inner)


def _without_rows(fold: Fold, rows: Array) -> Fold:
    train = fold.train[~np.isin(fold.train, rows)]
    test = fold.test[~np.isin(fold.test, rows)]
    if len(train) == len(fold.train) and len(test) == len(fold.test):
        return fold  # the very same fold shares its fits
    return Fold(train, test)


def _time_blocks(times: Array, folds: list[Fold]) -> Array:
    """Cut the span that the folds test into blocks of equally many moments."""
    moments = np.unique(times[tested_rows(folds)])
    moments_before = np.searchsorted(moments, times)
    return moments_before * TIME_BLOCKS // len(moments)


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
