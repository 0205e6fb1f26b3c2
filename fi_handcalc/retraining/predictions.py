"""A model's predictions for one table, worked out once however often they are asked for."""

from typing import Any

import numpy as np
from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

from ..model.nodes import Array

_METHODS = ("predict", "predict_proba", "decision_function")


class Predictions:
    """It passes for the model with scikit-learn's scorers, but takes places in `X` for data.

    So `predictions.predict([0, 2])` is what the model predicts for the first and third row of `X`.
    """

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

        def at_places(places: Array) -> Array:
            if name not in self._known:
                self._known[name] = self._ask(name)
            return self._known[name][places]

        at_places.__name__ = name  # scikit-learn tells the kinds of output apart by this
        return at_places

    def _ask(self, method: str) -> Array:
        answer = getattr(self.model, method)(self.X)
        if isinstance(answer, list) and method == "predict_proba":  # a table for each label
            chances_of_one = []
            for chances, classes in zip(answer, self.model.classes_, strict=True):
                chances_of_one.append(chances @ (classes == 1))  # 0 if it never saw a 1
            return np.column_stack(chances_of_one)
        return np.asarray(answer)

    def outputs(self, places: Any = slice(None)) -> Array:
        """The finest thing that the model says about each row, as (rows, outputs).

        For a classifier that is a column for each class in sorted order, or for each label.
        """
        if not self.classifies:
            values = self.predict(places)
            return values.reshape(len(values), -1).astype(float)
        values = self._for_each_class(places)
        classes = self.model.classes_
        columns_are_classes = len(classes) == values.shape[1] and np.ndim(classes[0]) == 0
        if columns_are_classes:
            values = values[:, np.argsort(classes)]
        return values.astype(float)

    def _for_each_class(self, places: Any) -> Array:
        """Probabilities if the model has them, or else margins, or else its choice as 0 or 1."""
        if hasattr(self.model, "predict_proba"):
            return self.predict_proba(places)
        if hasattr(self.model, "decision_function"):
            margin = self.decision_function(places)
            if margin.ndim == 1:  # it is for the second of two classes
                return np.column_stack([-margin, margin])
            return margin
        predicted = self.predict(places)
        if predicted.ndim == 1:
            return predicted[:, None] == np.asarray(self.model.classes_)
        return predicted
