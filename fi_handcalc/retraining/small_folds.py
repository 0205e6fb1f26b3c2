"""Notice a feature that the model of all the rows uses, and the smaller folds cannot.

Settings such as LightGBM's `min_data_per_group` and `min_child_samples` count rows. A split that
they allow on all the rows may be forbidden on four fifths of them, and then dropping the feature
would seem to cost nothing.
"""

from functools import partial
from typing import Any

import numpy as np

from ..model.nodes import Array
from .folds import Fold
from .predictions import Predictions
from .problem import Columns, Problem
from .refits import Refits
from .tables import columns_of, rows_of, varies, with_columns_of

MAX_ROWS = 2000
MATTERS = 0.02  # the share of the predictions' variance from which a feature is watched
MISSED = 0.5  # the share of its effect that a fold's model has to lack


class SmallFolds:
    """Compares the folds' models with the model of all the rows, on a sample of the rows."""

    def __init__(self, refits: Refits, whole_model: Any, features: list[Columns]) -> None:
        self.refits, self.features = refits, features
        problem = refits.problem
        random = np.random.RandomState(0)  # so that given folds always give the same numbers
        self.sample = random.permutation(len(problem.y))[:MAX_ROWS]
        X = problem.take(self.sample)
        donor = problem.take(random.permutation(self.sample))
        self.whole_outputs = Predictions(whole_model, X, problem.classifies).outputs()
        self.whole_variance = self.whole_outputs.var(axis=0).sum()

        # A feature's effect on a row: how far the prediction moves when the feature is shuffled.
        self.effects: dict[int, Array] = {}
        for feature, columns in enumerate(features):
            shuffled = with_columns_of(donor, X, columns)
            shuffled_outputs = Predictions(whole_model, shuffled, problem.classifies).outputs()
            effect = self.whole_outputs - shuffled_outputs
            if _variance_added(effect) > MATTERS * self.whole_variance:
                self.effects[feature] = effect
        self._job = partial(_outputs, self.sample)

    def missed(self, folds: list[Fold]) -> set[int]:
        """The features whose effect most of these folds' models lack."""
        outputs_by_fold = self.refits.with_all_columns(self._job, folds)
        missed = set()
        for feature, effect in self.effects.items():
            values = columns_of(self.refits.problem.X, sorted(self.features[feature]))
            n_lacking = 0
            for fold, outputs in zip(folds, outputs_by_fold, strict=True):
                if self._lacks(effect, fold, outputs) or not varies(rows_of(values, fold.train)):
                    n_lacking += 1
            if n_lacking > len(folds) / 2:
                missed.add(feature)
        return missed

    def _lacks(self, effect: Array, fold: Fold, outputs: Array) -> bool:
        """Whether a fold's model lacks a feature's effect, on the rows that it was trained on.

        If it does, it differs from the whole model by just that effect. If it only uses a stand-in
        for the feature, it does not.
        """
        seen = np.isin(self.sample, fold.train)
        difference = self.whole_outputs - outputs
        overlap = np.sum(difference[seen] * effect[seen])
        return overlap > MISSED * _variance_added(effect) * seen.sum()

    def mended(self, folds: list[Fold]) -> tuple[list[Fold], set[int]]:
        """The folds, filled up if that lets them use more, and the features that they missed."""
        missed = self.missed(folds)
        if missed:
            larger = [filled(self.refits.problem, fold) for fold in folds]
            if self.missed(larger) < missed:  # some of the same features, and no new one
                return larger, missed
        return folds, missed


def filled(problem: Problem, fold: Fold) -> Fold:
    """The fold with training rows repeated until they are as many as all the rows."""
    shuffled = np.random.RandomState(0).permutation(fold.train)
    repeated = np.resize(shuffled, len(problem.y))  # it starts over when it runs out
    return Fold(np.sort(repeated), fold.test)


def _variance_added(effect: Array) -> float:
    """The variance that a feature adds. A shuffle counts it twice: its own value and another's."""
    return float(np.mean(np.sum(effect**2, axis=1))) / 2


def _outputs(rows: Array, problem: Problem, model: Any, fold: Fold, dropped: Columns) -> Array:
    """The job: what a fold's model predicts for some rows."""
    return problem.predictions(model, rows).outputs()
