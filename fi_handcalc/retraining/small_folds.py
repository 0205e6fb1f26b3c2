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
from .problem import NOTHING, Columns, Problem
from .refits import Refits
from .tables import columns_of, rows_of, varies, with_columns_of

MAX_ROWS = 2000
MATTERS = 0.02  # the share of the predictions' variance from which a feature is watched
MISSED = 0.5  # the share of its effect that a fold's model has to lack


class SmallFolds:
    """Compares the folds' models with `whole`, the model of all the rows."""

    def __init__(self, refits: Refits, whole: Any, features: list[Columns]) -> None:
        problem, self.refits, self.features = refits.problem, refits, features
        random = np.random.RandomState(0)  # so that given folds always give the same numbers
        self.rows = random.permutation(len(problem.y))[:MAX_ROWS]
        X, donor = problem.take(self.rows), problem.take(random.permutation(self.rows))
        self.said = Predictions(whole, X, problem.classifies).outputs()

        # A feature's effect on a row: how far the prediction moves when the feature is shuffled.
        self.effects: dict[int, Array] = {}
        for i, columns in enumerate(features):
            shuffled = Predictions(whole, with_columns_of(donor, X, columns), problem.classifies)
            effect = self.said - shuffled.outputs()
            if _size(effect) > MATTERS * self.said.var(axis=0).sum():
                self.effects[i] = effect
        self._job = partial(_outputs, self.rows)

    def missed(self, folds: list[Fold]) -> set[int]:
        """The features whose effect most of these folds' models lack."""
        problem = self.refits.problem
        outputs = self.refits.each(self._job, [NOTHING], folds)[0]
        found = set()
        for i, effect in self.effects.items():
            feature = columns_of(problem.X, sorted(self.features[i]))
            votes = []
            for fold, said in zip(folds, outputs, strict=True):
                seen = np.isin(self.rows, fold.train)
                # If the fold's model lacks the effect, it differs from `whole` by just that. If
                # it only uses a stand-in for the feature, it does not.
                overlap = np.sum((self.said - said)[seen] * effect[seen])
                lacks_it = overlap > MISSED * _size(effect) * seen.sum()
                votes.append(lacks_it or not varies(rows_of(feature, fold.train)))
            if np.mean(votes) > 0.5:
                found.add(i)
        return found

    def mended(self, folds: list[Fold]) -> tuple[list[Fold], set[int]]:
        """The folds, filled up if that lets them use more, and the features that they missed."""
        missed = self.missed(folds)
        if missed:
            larger = [filled(self.refits.problem, fold) for fold in folds]
            if self.missed(larger) < missed:
                return larger, missed
        return folds, missed


def filled(problem: Problem, fold: Fold) -> Fold:
    """The fold with training rows repeated until they are as many as all the rows."""
    shuffled = np.random.RandomState(0).permutation(fold.train)
    return Fold(np.sort(np.resize(shuffled, len(problem.y))), fold.test)


def _size(effect: Array) -> float:
    """The variance that a feature adds. A shuffle counts it twice: its own value and another's."""
    return float(np.mean(np.sum(effect**2, axis=1))) / 2


def _outputs(rows: Array, problem: Problem, model: Any, fold: Fold, dropped: Columns) -> Array:
    return Predictions(model, problem.take(rows), problem.classifies).outputs()
