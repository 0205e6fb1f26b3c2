"""Give each test row a score, and turn differences between such scores into costs."""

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
from .costs import Cost, mean_and_error, steady
from .splitting import Plan

MIN_SEGMENT_ROWS = 25
JACKKNIFE_BLOCKS = 5  # in each fold
_ROUNDING = 1e-9  # scores that differ by a smaller share of their size are the same score


class RowScores:
    """Scores have the shape (layers, test rows).

    Layer 0 scores a row among all the rows of its fold. If there are segments, layer 1 scores it
    among those of its segment, which differs for a score such as AUC.
    """

    def __init__(self, plan: Plan, segments: pd.Categorical | None) -> None:
        self.plan, self.segment, self.labels = plan, np.full(len(plan.bundle), -1), []
        if segments is not None:
            tested = np.unique(np.concatenate([fold.test for fold in plan.folds]))
            sizes = np.bincount(segments.codes[tested], minlength=len(segments.categories))
            large = segments.categories[sizes >= MIN_SEGMENT_ROWS]
            self.segment, self.labels = segments.set_categories(large).codes, large.tolist()

    def of_model(self, problem: Problem, model: Any, fold: Fold, dropped: Columns) -> Array:
        """The job that scores a fold's test rows."""
        said = problem.predictions(model, fold.test, dropped)
        return self.of_predictions(problem, said, np.arange(len(fold.test)), fold)

    def of_predictions(self, problem: Problem, said: Predictions, at: Array, fold: Fold) -> Array:
        """`at` says where the fold's test rows are in the predictions."""
        blocks = self._blocks(fold)
        scores = np.full((1 + bool(self.labels), len(at)), np.nan)
        scores[0] = _scored(problem, said, at, fold.test, blocks)
        if not np.isfinite(scores[0]).all():
            raise undefined_score(fold)
        segment = self.segment[fold.test]
        for code in np.unique(segment[segment >= 0]):
            own = segment == code
            try:
                scores[1, own] = _scored(problem, said, at[own], fold.test[own], blocks[own])
            except (HandCalcError, ZeroDivisionError):  # one class only, say, or no weight
                continue
        return scores

    def _blocks(self, fold: Fold) -> Array:
        """Deal a fold's bundles into a few blocks, for the jackknife."""
        return np.unique(self.plan.bundle[fold.test], return_inverse=True)[1] % JACKKNIFE_BLOCKS

    def without(self, refits: Refits, sets: list[Columns], folds: list[Fold]) -> list[Array]:
        """The rows' scores after retraining without each set, with the folds end to end."""
        return [np.hstack(by_fold) for by_fold in refits.each(self.of_model, sets, folds)]

    def drop_cost(self, refits: Refits, sets: list[Columns], folds: list[Fold]) -> Cost:
        full, *others = self.without(refits, [NOTHING, *sets], folds)
        return self.means(refits.problem, [fall(full, other) for other in others], folds)

    def means(self, problem: Problem, values: list[Array], folds: list[Fold]) -> Cost:
        """The mean of each (layers, rows) array, over all the rows and in each segment."""
        rows = np.concatenate([fold.test for fold in folds])
        weight = _weight(problem, rows)
        bundle, reuse = self.plan.bundle[rows], 1.0
        if formula_for(problem) is None:
            # The rows of a jackknife block share one value. A repeated splitter makes more blocks
            # of the same rows, which is no more evidence.
            blocks = [self._blocks(f) + JACKKNIFE_BLOCKS * i for i, f in enumerate(folds)]
            bundle, reuse = np.concatenate(blocks), len(rows) / len(np.unique(rows))

        era = None if self.plan.era is None else self.plan.era[rows]

        def estimate(row_values: Array, own: Any) -> tuple[float, float, float]:
            mean, error, freedom = mean_and_error(row_values[own], weight[own], bundle[own])
            if era is not None and not np.isnan(error) and not steady(row_values[own], bundle[own]):
                # An effect that comes and goes may be a slow drift, which makes neighbouring
                # blocks of time err together. So the error over longer stretches counts too.
                error = np.fmax(error, mean_and_error(row_values[own], weight[own], era[own])[1])
            return mean, error * np.sqrt(reuse), freedom

        segments = [np.flatnonzero(self.segment[rows] == k) for k in range(len(self.labels))]
        found = np.empty((3, len(values), 1 + len(segments)))
        for i, layers in enumerate(values):
            found[:, i, 0] = estimate(layers[0], slice(None))
            for k, own in enumerate(segments, start=1):
                found[:, i, k] = estimate(layers[1], own)
        return Cost(*found)


def fall(before: Array, after: Array) -> Array:
    difference = before - after
    return np.where(abs(difference) <= _ROUNDING * abs(before), 0, difference)


def _weight(problem: Problem, rows: Array) -> Array:
    weight = problem.score_weight(rows)
    return np.ones(len(rows)) if weight is None else weight


def _scored(problem: Problem, said: Predictions, at: Array, rows: Array, blocks: Array) -> Array:
    """A value for each row, whose weighted mean is the score of all of them."""
    weight = _weight(problem, rows)
    if formula := formula_for(problem):
        return formula(said, at, problem.y[rows], weight)

    def score(part: Any) -> float:
        y, part_weight = problem.y[rows[part]], problem.score_weight(rows[part])
        if problem.scorer.reads_only_predictions:
            return problem.scorer(said, at[part], y, part_weight)
        return problem.scorer(said.model, rows_of(said.X, at[part]), y, part_weight)

    # The jackknife: see how far the score moves when a block is left out. If the score were a
    # mean, this would recover just how far the block's own mean lies from that of all the rows.
    whole, pull = score(slice(None)), np.zeros(len(rows))
    for block in np.unique(blocks):
        inside = blocks == block
        if weight[inside].any() and weight[~inside].any():
            pull[inside] = (whole - score(~inside)) * weight[~inside].sum() / weight[inside].sum()
    return whole + pull - np.average(pull, weights=weight)
