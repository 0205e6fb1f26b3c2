"""One estimator, data set and score, checked once and then shared by every fit."""

import copy
from typing import Any

import numpy as np
import sklearn
from sklearn.dummy import DummyClassifier, DummyRegressor

from ..errors import HandCalcError
from ..methods.feature_groups import resolve_groups
from ..model.data import checked, per_row, row_weights
from ..model.nodes import Array
from . import estimators, inputs, tables
from .copies import fresh_copy
from .predictions import Predictions

Columns = frozenset[int]  # positions in `Problem.X`
NOTHING: Columns = frozenset()

# Class weights shift a model's probabilities on purpose, so these scores have to count them too.
_OF_PROBABILITIES = ("neg_log_loss", "neg_brier_score")


class Problem:
    """What every fit starts from. Rows are named by their positions in `X`.

    `X` and `names` have the columns in the order that the model knows. `user_columns` has them in
    the user's order, and `position` says where each of those is in `X`.
    """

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
        inputs.check_estimator(estimator)
        X = checked(X)
        if X.shape[1] == 0:
            raise HandCalcError("The data has no columns. Pass at least one.")
        self.user_columns = tables.column_names(X)
        order = estimators.training_order(estimator, X)
        self.position = np.argsort(order).tolist()
        self.X = X if order == sorted(order) else tables.columns_of(X, order)
        self.names = [str(self.user_columns[column]) for column in order]

        self.y = per_row(y, X, "y")
        self.weight = row_weights(sample_weight, X)
        self.row_groups = None if groups is None else inputs.row_labels(groups, X, "groups").codes
        self.times = tables.times_of(X)
        self.seed = inputs.seed_from(random_state)
        self.config = sklearn.get_config()  # it is per thread, so each fit has to be handed it

        self.estimator = fresh_copy(estimator, self.seed, self.names)
        self.threads = estimators.threads_of(estimator)
        self.fit_options = estimators.fit_options(estimator, self.X)
        # A constant column says as little as an absent one, and leaves each setting that refers
        # to columns with its own. So if there is such a setting, a dropped column is blanked.
        self.blanks = bool(self.fit_options) or estimators.refers_to_columns(self.estimator)
        self.classifies = estimators.classifies(self.estimator)
        self.classes = inputs.checked_classes(self.y, self.classifies)
        self.scorer = inputs.checked_scorer(scoring, self.estimator, self.classifies)

        # `Refits.fit_on_all_rows` settles these two.
        self.class_weight: Array | None = None  # for each row
        self.rounds_chosen = False  # whether early stopping had to be run

    def features(self, feature_groups: Any = None) -> dict[str, Columns]:
        """Each feature's name and columns, in the user's order. By default, each column alone."""
        user_names = [str(column) for column in self.user_columns]
        features = {}
        for name, user_positions in resolve_groups(user_names, feature_groups).items():
            features[name] = frozenset(self.position[i] for i in user_positions)
        return features

    def columns_left(self, dropped: Columns) -> list[Any]:
        """The columns that are not dropped, by the user's names and in the user's order."""
        pairs = zip(self.user_columns, self.position, strict=True)
        return [name for name, position in pairs if position not in dropped]

    @property
    def scores_class_weights(self) -> bool:
        return self.class_weight is not None and self.scorer.name in _OF_PROBABILITIES

    def sample_weight(self, rows: Array) -> Array | None:
        """The weights that the user gave these rows, if any."""
        return None if self.weight is None else self.weight[rows]

    def score_weight(self, rows: Array) -> Array | None:
        """How much each of these rows counts in the score. None if all count the same."""
        weight = self.sample_weight(rows)
        if self.class_weight is None or not self.scores_class_weights:
            return weight
        if weight is None:
            return self.class_weight[rows]
        return self.class_weight[rows] * weight

    def take(self, rows: Array, dropped: Columns = NOTHING) -> Any:
        """A copy of some rows, without what the dropped columns say."""
        if self.blanks:
            return tables.blanked(self.X, rows, dropped)
        X = tables.rows_of(self.X, rows)
        if not dropped:
            return X
        remaining = [column for column in range(X.shape[1]) if column not in dropped]
        return tables.columns_of(X, remaining)

    def positions_without(self, dropped: Columns, columns: Columns) -> list[int]:
        """Where some columns are in a table that `take` made without the dropped ones."""
        remaining = columns - dropped
        if self.blanks:
            return list(remaining)
        positions = []
        for column in remaining:
            n_dropped_before = sum(other < column for other in dropped)
            positions.append(column - n_dropped_before)
        return positions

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

    def predictions(self, model: Any, rows: Array, dropped: Columns = NOTHING) -> Predictions:
        """What a model that was trained without some columns predicts for some rows."""
        return Predictions(model, self.take(rows, dropped), self.classifies)

    def read_class_weights(self, fitted: Any) -> None:
        if self.classes is None or isinstance(fitted, DummyClassifier):
            return
        weight = estimators.class_weights(fitted, self.y)
        if np.ptp(weight) > 0:  # equal weights change no score
            self.class_weight = weight
