"""Give each test row a score, and turn differences between such scores into costs."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..errors import HandCalcError
from ..model.nodes import Array
from ..retraining import NOTHING, Columns, Fold, Problem, Refits
from ..retraining.fold_scores import undefined_score
from ..retraining.predictions import Predictions
from ..retraining.row_scores import formula_for
from ..retraining.tables import rows_of
from .costs import OVERALL, Cost, mean_and_error, steady
from .splitting import Plan, tested_rows

MIN_SEGMENT_ROWS = 25
JACKKNIFE_BLOCKS = 5  # in each fold
_ROUNDING = 1e-9  # scores that differ by a smaller share of their size are the same score

# A row is scored twice: among all the test rows of its fold, and among those of its segment. The
# two differ for a score such as AUC. Without segments there is only the first layer.
AMONG_ALL, IN_SEGMENT = 0, 1


class RowScores:
    """The rows' scores have the shape (layers, test rows)."""

    def __init__(self, plan: Plan, segments: pd.Categorical | None) -> None:
        self.plan = plan
        self.segment_labels = []  # of the segments that have enough test rows
        self.segment = np.full(len(plan.bundle), -1)  # each row's place in that list, or -1
        if segments is not None:
            tested = np.unique(tested_rows(plan.folds))
            sizes = np.bincount(segments.codes[tested], minlength=len(segments.categories))
            large = segments.categories[sizes >= MIN_SEGMENT_ROWS]
            self.segment_labels = large.tolist()
            self.segment = segments.set_categories(large).codes
        self.n_scopes = 1 + len(self.segment_labels)

    def of_model(self, problem: Problem, model: Any, fold: Fold, dropped: Columns) -> Array:
        """The job that scores a fold's test rows."""
        predictions = problem.predictions(model, fold.test, dropped)
        return self.of_predictions(problem, predictions, np.arange(len(fold.test)), fold)

    def of_predictions(
        self, problem: Problem, predictions: Predictions, places: Array, fold: Fold
    ) -> Array:
        """`places` says where the fold's test rows are in the predictions."""
        blocks = self._blocks(fold)
        n_layers = 2 if self.segment_labels else 1
        scores = np.full((n_layers, len(places)), np.nan)
        scores[AMONG_ALL] = _scored(problem, predictions, places, fold.test, blocks)
        if not np.isfinite(scores[AMONG_ALL]).all():
            raise undefined_score(fold)
        segment = self.segment[fold.test]
        for code in np.unique(segment[segment >= 0]):
            inside = segment == code
            with suppress(HandCalcError, ZeroDivisionError):  # one class only, say, or no weight
                scores[IN_SEGMENT, inside] = _scored(
                    problem, predictions, places[inside], fold.test[inside], blocks[inside]
                )
        return scores

    def full_score(self, refits: Refits, folds: list[Fold]) -> Array:
        """The score with every feature, in each scope."""
        scores = self._without(refits, [NOTHING], folds)
        return self.means(refits.problem, scores, folds).mean[0]

    def drop_cost(self, refits: Refits, sets: list[Columns], folds: list[Fold]) -> Cost:
        """The cost of retraining without each set of columns."""
        full, *others = self._without(refits, [NOTHING, *sets], folds)
        falls = [fall(full, other) for other in others]
        return self.means(refits.problem, falls, folds)

    def lead(self, refits: Refits, folds: list[Fold]) -> Cost:
        """How much better the model is than a constant: the cost of dropping every column."""
        every_column = frozenset(range(refits.problem.X.shape[1]))
        return self.drop_cost(refits, [every_column], folds)

    def means(self, problem: Problem, values: list[Array], folds: list[Fold]) -> Cost:
        """For each entry's (layers, rows) array, its mean and that mean's error in each scope."""
        rows = tested_rows(folds)
        weight = _weight(problem, rows)
        era = None if self.plan.era is None else self.plan.era[rows]
        if formula_for(problem):
            bundle, times_tested = self.plan.bundle[rows], 1.0
        else:
            # The rows of a jackknife block share one value. A repeated splitter makes more blocks
            # of the same rows, which is no more evidence.
            bundle = self._blocks_of_all(folds)
            times_tested = len(rows) / len(np.unique(rows))

        cost = Cost.unknown(len(values), self.n_scopes)
        for scope, (layer, inside) in enumerate(self._scopes(rows)):
            for entry, layers in enumerate(values):
                of_rows = layers[layer, inside]
                mean, error, freedom = mean_and_error(of_rows, weight[inside], bundle[inside])
                if era is not None and not np.isnan(error) and not steady(of_rows, bundle[inside]):
                    # An effect that comes and goes may be a slow drift, which makes neighbouring
                    # blocks of time err together. So the error over longer stretches counts too.
                    _, error_over_eras, _ = mean_and_error(of_rows, weight[inside], era[inside])
                    error = np.fmax(error, error_over_eras)
                cost.mean[entry, scope] = mean
                cost.error[entry, scope] = error * np.sqrt(times_tested)
                cost.freedom[entry, scope] = freedom
        return cost

    def _scopes(self, rows: Array) -> list[tuple[int, Any]]:
        """For each scope, the layer that scores it, and which of these rows are inside it."""
        scopes: list[tuple[int, Any]] = [(AMONG_ALL, slice(None))]
        for code in range(len(self.segment_labels)):
            scopes.append((IN_SEGMENT, np.flatnonzero(self.segment[rows] == code)))
        return scopes

    def _without(self, refits: Refits, sets: list[Columns], folds: list[Fold]) -> list[Array]:
        """The rows' scores after retraining without each set, with the folds end to end."""
        return [np.hstack(by_fold) for by_fold in refits.each(self.of_model, sets, folds)]

    def _blocks(self, fold: Fold) -> Array:
        """Deal a fold's bundles into a few blocks, for the jackknife."""
        _, numbered_from_zero = np.unique(self.plan.bundle[fold.test], return_inverse=True)
        return numbered_from_zero % JACKKNIFE_BLOCKS

    def _blocks_of_all(self, folds: list[Fold]) -> Array:
        """The folds' blocks end to end, numbered so that no two folds share one."""
        blocks = []
        for number, fold in enumerate(folds):
            blocks.append(number * JACKKNIFE_BLOCKS + self._blocks(fold))
        return np.concatenate(blocks)


def is_clear(lead: Cost) -> bool:
    """Whether the model's lead over a constant is shown to be above 0."""
    return bool(lead.low()[0, OVERALL] > 0)


def fall(before: Array, after: Array) -> Array:
    difference = before - after
    is_only_rounding = abs(difference) <= _ROUNDING * abs(before)
    return np.where(is_only_rounding, 0, difference)


def _weight(problem: Problem, rows: Array) -> Array:
    weight = problem.score_weight(rows)
    return np.ones(len(rows)) if weight is None else weight


def _scored(
    problem: Problem, predictions: Predictions, places: Array, rows: Array, blocks: Array
) -> Array:
    """A value for each row, whose weighted mean is the score of all of them."""
    weight = _weight(problem, rows)
    if formula := formula_for(problem):
        return formula(predictions, places, problem.y[rows], weight)

    # The jackknife: see how far the score moves when a block is left out. If the score were a
    # mean, this would recover just how far the block's own mean lies from that of all the rows.
    score = _ask_scorer(problem, predictions, places, rows)
    pull = np.zeros(len(rows))
    for block in np.unique(blocks):
        inside, outside = blocks == block, blocks != block
        if weight[inside].any() and weight[outside].any():
            move = score - _ask_scorer(problem, predictions, places[outside], rows[outside])
            pull[inside] = move * weight[outside].sum() / weight[inside].sum()
    return score + pull - np.average(pull, weights=weight)


def _ask_scorer(problem: Problem, predictions: Predictions, places: Array, rows: Array) -> float:
    y, weight = problem.y[rows], problem.score_weight(rows)
    if problem.scorer.reads_only_predictions:
        return problem.scorer(predictions, places, y, weight)
    # A function of the user's own may look at the model and at the data.
    return problem.scorer(predictions.model, rows_of(predictions.X, places), y, weight)
