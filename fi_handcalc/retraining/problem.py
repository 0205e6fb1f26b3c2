"""One estimator, data set and score, checked once and then shared by every fit."""

import copy
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.pipeline import Pipeline

from ..errors import HandCalcError
from ..libraries import library_of
from ..methods.feature_groups import resolve_groups
from ..methods.scorers import Scorer
from ..methods.seeds import random_source
from ..model.data import checked, per_row, row_weights
from ..model.nodes import Array
from . import estimators, tables

Columns = frozenset[int]  # positions in `Problem.X`
NOTHING: Columns = frozenset()

# Class weights shift a model's probabilities on purpose, so these scores have to count them too.
_OF_PROBABILITIES = ("neg_log_loss", "neg_brier_score")


class Problem:
    """`X` has its columns in the order that the model knows, and `columns` in the user's."""

    def __init__(
        self,
        estimator: Any,
        X: Any,
        y: Any,
        *,
        scoring: Any = None,
        groups: Any = None,
        sample_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        if isinstance(estimator, type) or not all(
            hasattr(estimator, method) for method in ("fit", "get_params")
        ):
            raise HandCalcError(
                f"A {type(estimator).__name__} cannot be retrained. "
                "Pass a scikit-learn estimator, such as LGBMClassifier()."
            )
        X = checked(X)
        if X.shape[1] == 0:
            raise HandCalcError("The data has no columns. Pass at least one.")
        self.columns = list(getattr(X, "columns", (f"f{i}" for i in range(X.shape[1]))))
        order = estimators.training_order(estimator, X)
        self.position = np.argsort(order).tolist()  # of each of the user's columns, in `self.X`
        self.X = X if order == sorted(order) else tables.columns_of(X, order)
        self.names = [str(self.columns[i]) for i in order]

        self.y = per_row(y, X, "y")
        self.weight = row_weights(sample_weight, X)
        self.groups = None if groups is None else labels(groups, X, "groups").codes
        self.times = tables.times_of(X)
        self.seed = _seed(random_state)
        self.config = sklearn.get_config()  # it is per thread, so each fit has to be handed it

        self.estimator = estimators.prepared(estimator, self.seed, self.names)
        self.threads = estimators.threads_of(estimator)
        self.fit_options = estimators.fit_options(estimator, self.X)
        self.blanks = bool(self.fit_options) or estimators.refers_to_columns(self.estimator)
        self.classifies = estimators.classifies(self.estimator)
        self.classes = self._checked_classes()
        self.class_weight: Array | None = None  # for each row; known after the first fit
        self.rounds_chosen = False
        self.scorer = self._checked_scorer(scoring)

    def _checked_classes(self) -> Array | None:
        """The sorted classes, if y is one column of them."""
        if not self.classifies:
            if self.y.dtype.kind not in "fiub":
                raise HandCalcError("y holds labels. Pass numbers, or use a classifier.")
            return None
        if self.y.dtype.kind == "f" and (self.y % 1).any():
            raise HandCalcError("y holds fractions. Pass class labels, or use a regressor.")
        classes = np.unique(self.y)
        if len(classes) < 2:
            raise HandCalcError(f"y has only one class, {classes[0]}. Pass rows of two or more.")
        if self.y.ndim > 1 and classes.tolist() != [0, 1]:
            raise HandCalcError(
                "y has several columns of labels that are not just 0 and 1. "
                "Pass one column at a time."
            )
        return classes if self.y.ndim == 1 else None

    def _checked_scorer(self, scoring: Any) -> Scorer:
        if scoring is None:
            scoring = "neg_log_loss" if self.classifies else "neg_mean_squared_error"
        scorer = Scorer(scoring)
        if scorer.name == "neg_log_loss" and not hasattr(self.estimator, "predict_proba"):
            raise HandCalcError(
                "Log loss needs predict_proba, which this estimator lacks. "
                "Pass another score, such as scoring='roc_auc'."
            )
        return scorer

    def features(self, feature_groups: Any = None) -> dict[str, Columns]:
        """Each feature's label and columns, in the user's order. By default, each column alone."""
        given = resolve_groups([str(column) for column in self.columns], feature_groups)
        return {label: frozenset(self.position[i] for i in own) for label, own in given.items()}

    @property
    def scores_class_weights(self) -> bool:
        return self.class_weight is not None and self.scorer.name in _OF_PROBABILITIES

    def score_weight(self, rows: Array) -> Array | None:
        """How much each of these rows counts in the score. None if all count the same."""
        weight = None if self.weight is None else self.weight[rows]
        if self.class_weight is None or not self.scores_class_weights:
            return weight
        return self.class_weight[rows] * (1 if weight is None else weight)

    def take(self, rows: Array, dropped: Columns = NOTHING) -> Any:
        """A copy of some rows, without what the dropped columns say."""
        if self.blanks:
            # A constant column says as little as an absent one, and leaves each setting that
            # refers to columns with its own.
            return tables.blanked(self.X, rows, dropped)
        X = tables.rows_of(self.X, rows)
        if not dropped:
            return X
        return tables.columns_of(X, [i for i in range(X.shape[1]) if i not in dropped])

    def places(self, columns: Columns, dropped: Columns) -> list[int]:
        """Where some columns are in a table that `take` made without the dropped ones."""
        if self.blanks:
            return list(columns - dropped)
        return [i - sum(gone < i for gone in dropped) for i in columns - dropped]

    def fit(self, rows: Array, dropped: Columns = NOTHING) -> Any:
        """A new model, trained on some rows without some columns."""
        X, y = self.take(rows, dropped), self.y[rows]
        if not tables.varies(X):  # nothing to learn from, which most estimators refuse
            constant = DummyClassifier() if self.classifies else DummyRegressor()
            return constant.fit(X, y, sample_weight=self.score_weight(rows))
        options = dict(self.fit_options)
        if self.weight is not None:
            options["sample_weight"] = self.weight[rows]
        model = copy.deepcopy(self.estimator)
        model.fit(X, y, **estimators.addressed(model, options))
        return model

    def choose_rounds(self, train: Array, validation: Array) -> None:
        """If early stopping has not run yet, run it once, and keep its number of rounds."""
        booster = estimators.last_step(self.estimator)
        library = library_of(booster)
        if not library or not library.refit.needs_validation(booster):
            return
        X, valid_X = self.take(train), self.take(validation)
        holder, step = None, self.estimator
        while isinstance(step, Pipeline):
            if len(step) > 1:
                earlier_steps = copy.deepcopy(step[:-1])
                X = earlier_steps.fit_transform(X, self.y[train])
                valid_X = earlier_steps.transform(valid_X)
            holder, step = step, step[-1]

        def part(X: Any, rows: Array) -> tuple:
            return X, self.y[rows], None if self.weight is None else self.weight[rows]

        library.refit.fit_until_best(
            booster, part(X, train), part(valid_X, validation), **self.fit_options
        )
        stopped = estimators.prepared(booster, self.seed)
        if holder is None:
            self.estimator = stopped
        else:
            holder.set_params(**{holder.steps[-1][0]: stopped})
        self.rounds_chosen = True

    def read_class_weights(self, fitted: Any) -> None:
        if self.classes is not None and not isinstance(fitted, DummyClassifier):
            weight = estimators.class_weights(fitted, self.y)
            self.class_weight = weight if np.ptp(weight) > 0 else None


def labels(values: Any, X: Any, name: str) -> pd.Categorical:
    """A label for each row, of any kind: numbers, text, dates, intervals, or a mixture."""
    values = per_row(values, X, name)
    if values.ndim != 1:
        raise HandCalcError(f"{name} has several columns. Pass one label for each row.")
    return pd.Categorical(values)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    return int(random_source(random_state).randint(2**31 - 1))
