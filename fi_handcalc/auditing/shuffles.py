"""What the folds' models rely on: shuffle a feature in the test rows, and train nothing anew."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..model.nodes import Array
from ..retraining import NOTHING, Columns, Fold, Problem, Refits
from ..retraining.predictions import Predictions
from ..retraining.tables import with_columns_of
from .costs import Cost
from .scores import RowScores, fall
from .splitting import Plan

REPEATS = 5
CELLS_AT_ONCE = 5_000_000


@dataclass(frozen=True)
class Reliance:
    cost: Cost  # of shuffling each feature
    by_fold: Array  # (folds, features): that cost in each fold
    movement: Array  # for each feature, the mean squared change of the predictions


def reliance(
    refits: Refits,
    scores: RowScores,
    features: list[Columns],
    folds: list[Fold],
    repeats: int = REPEATS,
) -> Reliance:
    results = refits.each(partial(_falls, scores, features, repeats), [NOTHING], folds)[0]
    falls, movements = zip(*results, strict=True)
    by_fold = [
        np.average(own[:, 0], axis=1, weights=refits.problem.score_weight(fold.test))
        for own, fold in zip(falls, folds, strict=True)
    ]
    cost = scores.means(refits.problem, list(np.concatenate(falls, axis=-1)), folds)
    return Reliance(cost.widened(), np.array(by_fold), np.mean(movements, axis=0))


def _falls(
    scores: RowScores,
    features: list[Columns],
    repeats: int,
    problem: Problem,
    model: Any,
    fold: Fold,
    dropped: Columns,
) -> tuple[Array, Array]:
    """The job: each row's fall in score, (features, layers, rows), and each feature's movement."""
    plain = Predictions(model, problem.take(fold.test), problem.classifies)
    before = scores.of_predictions(problem, plain, np.arange(len(fold.test)), fold)
    outputs = plain.outputs()
    falls, moved = np.zeros((len(features), *before.shape)), np.zeros(len(features))
    for i, said, at in _shuffled(scores.plan, features, repeats, problem, model, fold, dropped):
        falls[i] += fall(before, scores.of_predictions(problem, said, at, fold))
        moved[i] += np.mean((said.outputs(at) - outputs) ** 2)
    return falls / repeats, moved / repeats


def movement(
    plan: Plan, features: list[Columns], problem: Problem, model: Any, fold: Fold, dropped: Columns
) -> Array:
    """The job: how far one shuffle of each feature moves the predictions."""
    outputs = Predictions(model, problem.take(fold.test, dropped), problem.classifies).outputs()
    moved = np.zeros(len(features))
    for i, said, at in _shuffled(plan, features, 1, problem, model, fold, dropped):
        moved[i] = np.mean((said.outputs(at) - outputs) ** 2)
    return moved


def _shuffled(
    plan: Plan,
    features: list[Columns],
    repeats: int,
    problem: Problem,
    model: Any,
    fold: Fold,
    dropped: Columns,
) -> Iterator[tuple[int, Predictions, Array]]:
    """For each feature and shuffle: its number, the predictions, and the rows' places in them."""
    # Within one stretch of time or a few groups, a feature such as the year may not vary at all.
    # So then the values come from the training rows too.
    pool = fold.test if plan.independent else np.union1d(fold.train, fold.test)
    random, n = np.random.RandomState(problem.seed), len(fold.test)
    donors = [random.permutation(pool)[:n] for _ in range(repeats)]

    # One call predicts several shuffled copies of the rows, stacked, since a call is slow to start.
    step = max(1, CELLS_AT_ONCE // (n * problem.X.shape[1]))
    for first in range(0, repeats, step):
        batch = donors[first : first + step]
        X = problem.take(np.tile(fold.test, len(batch)), dropped)
        donor = problem.take(np.concatenate(batch), dropped)
        for i, columns in enumerate(features):
            shuffled = with_columns_of(donor, X, problem.positions_without(dropped, columns))
            said = Predictions(model, shuffled, problem.classifies)
            for copy in range(len(batch)):
                yield i, said, np.arange(copy * n, (copy + 1) * n)
