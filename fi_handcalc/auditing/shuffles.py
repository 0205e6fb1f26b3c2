"""What the folds' models rely on: shuffle a feature in the test rows, and train nothing anew."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..model.nodes import Array
from ..retraining import Columns, Fold, Problem, Refits
from ..retraining.predictions import Predictions
from ..retraining.tables import with_columns_of
from .costs import Cost, holm_threshold
from .scores import AMONG_ALL, RowScores, fall
from .splitting import Plan

REPEATS = 5
CELLS_AT_ONCE = 5_000_000


@dataclass(frozen=True)
class Reliance:
    cost: Cost  # of shuffling each entry
    by_fold: Array  # (folds, entries): that cost in each fold
    movement: Array  # for each entry, the mean squared change of the predictions

    def relied_on(self) -> Array:
        """Where shuffling is shown to cost, by Holm's method: (entries, scopes)."""
        p_value = self.cost.p_value
        return p_value < holm_threshold(p_value)


def reliance(
    refits: Refits,
    scores: RowScores,
    entries: list[Columns],
    folds: list[Fold],
    repeats: int = REPEATS,
) -> Reliance:
    problem = refits.problem
    results = refits.with_all_columns(partial(_falls, scores, entries, repeats), folds)
    falls_by_fold, cost_by_fold, movement_by_fold = [], [], []
    for fold, (falls, moved) in zip(folds, results, strict=True):
        weight = problem.score_weight(fold.test)
        falls_by_fold.append(falls)
        cost_by_fold.append(np.average(falls[:, AMONG_ALL], axis=1, weights=weight))
        movement_by_fold.append(moved)
    falls_of_all_rows = np.concatenate(falls_by_fold, axis=-1)  # the folds end to end
    cost = scores.means(problem, list(falls_of_all_rows), folds)
    return Reliance(cost.widened(), np.array(cost_by_fold), np.mean(movement_by_fold, axis=0))


def _falls(
    scores: RowScores,
    entries: list[Columns],
    repeats: int,
    problem: Problem,
    model: Any,
    fold: Fold,
    dropped: Columns,
) -> tuple[Array, Array]:
    """The job: each row's fall in score, (entries, layers, rows), and each entry's movement."""
    unshuffled = problem.predictions(model, fold.test, dropped)
    before = scores.of_predictions(problem, unshuffled, np.arange(len(fold.test)), fold)
    outputs = unshuffled.outputs()
    falls = np.zeros((len(entries), *before.shape))
    moved = np.zeros(len(entries))
    shuffles = _shuffled(scores.plan, entries, repeats, problem, model, fold, dropped)
    for entry, predictions, places in shuffles:
        after = scores.of_predictions(problem, predictions, places, fold)
        falls[entry] += fall(before, after)
        moved[entry] += _mean_squared_change(outputs, predictions.outputs(places))
    return falls / repeats, moved / repeats


def movement(
    plan: Plan, entries: list[Columns], problem: Problem, model: Any, fold: Fold, dropped: Columns
) -> Array:
    """The job: how far one shuffle of each entry moves the predictions."""
    outputs = problem.predictions(model, fold.test, dropped).outputs()
    moved = np.zeros(len(entries))
    for entry, predictions, places in _shuffled(plan, entries, 1, problem, model, fold, dropped):
        moved[entry] = _mean_squared_change(outputs, predictions.outputs(places))
    return moved


def _mean_squared_change(before: Array, after: Array) -> float:
    return float(np.mean((after - before) ** 2))


def _shuffled(
    plan: Plan,
    entries: list[Columns],
    repeats: int,
    problem: Problem,
    model: Any,
    fold: Fold,
    dropped: Columns,
) -> Iterator[tuple[int, Predictions, Array]]:
    """For each shuffle: which entry it is of, the predictions, and the rows' places in them."""
    # Within one stretch of time or a few row groups, a feature such as the year may not vary at
    # all. So then the values come from the training rows too.
    pool = fold.test if plan.independent else np.union1d(fold.train, fold.test)
    n_rows = len(fold.test)
    random = np.random.RandomState(problem.seed)
    donors = [random.permutation(pool)[:n_rows] for _ in range(repeats)]

    # One call predicts several shuffled copies of the rows, stacked, since a call is slow to start.
    cells_in_a_copy = n_rows * problem.X.shape[1]
    copies_at_once = max(1, CELLS_AT_ONCE // cells_in_a_copy)
    for first in range(0, repeats, copies_at_once):
        batch = donors[first : first + copies_at_once]
        stacked = problem.take(np.tile(fold.test, len(batch)), dropped)
        donor = problem.take(np.concatenate(batch), dropped)
        for entry, columns in enumerate(entries):
            shuffled = with_columns_of(donor, stacked, problem.positions_without(dropped, columns))
            predictions = Predictions(model, shuffled, problem.classifies)
            for copy in range(len(batch)):
                yield entry, predictions, np.arange(copy * n_rows, (copy + 1) * n_rows)
