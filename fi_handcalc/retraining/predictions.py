"""A model's predictions for one table, worked out once however often they are asked for."""

from typing import Any

import numpy as np
from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

from ..model.nodes import Array

_METHODS = ("predict", "predict_proba", "decision_function")


class Predictions:
    """It passes for the model with scikit-learn's scorers, but takes row positions for X."""

    def __init__(self, model: Any, X: Any, classifies: bool) -> None:
        self.model, self.X, self.classifies = model, X, classifies
        self._known: dict[str, Array] = {}

    def __sklearn_tags__(self) -> Tags:
        target = TargetTags(required=True)
        if self.classifies:
            return Tags("classifier", target, classifier_tags=ClassifierTags())
        return Tags("regressor", target, regressor_tags=RegressorTags())

    def __getattr__(self, name: str) -> Any:
        if name == "classes_":
            return self.model.classes_
        if name not in _METHODS or not hasattr(self.model, name):
            raise AttributeError(name)

        def for_rows(rows: Array) -> Array:
            if name not in self._known:
                self._known[name] = self._ask(name)
            return self._known[name][rows]

        for_rows.__name__ = name  # scikit-learn tells the kinds of output apart by this
        return for_rows

    def _ask(self, method: str) -> Array:
        answer = getattr(self.model, method)(self.X)
        if isinstance(answer, list) and method == "predict_proba":  # a table for each label
            labels = zip(answer, self.model.classes_, strict=True)
            return np.column_stack([chances @ (own == 1) for chances, own in labels])
        return np.asarray(answer)

    def outputs(self, rows: Any = slice(None)) -> Array:
        """The finest thing that the model says about each row, as (rows, outputs).

        For a classifier that is a column for each class in sorted order, or for each label.
        """
        if not self.classifies:
            values = self.predict(rows)
            return values.reshape(len(values), -1).astype(float)
        if hasattr(self.model, "predict_proba"):
            values = self.predict_proba(rows)
        elif hasattr(self.model, "decision_function"):
            values = self.decision_function(rows)
            if values.ndim == 1:
                values = np.column_stack([-values, values])
        else:
            values = self.predict(rows)
            if values.ndim == 1:
                values = values[:, None] == np.asarray(self.model.classes_)
        classes = self.model.classes_
        if len(classes) == values.shape[1] and np.ndim(classes[0]) == 0:
            values = values[:, np.argsort(classes)]
        return values.astype(float)
