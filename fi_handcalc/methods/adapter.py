"""Let any scikit-learn scorer score margins that are already worked out."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if

from ..errors import HandCalcError
from ..model.ensemble import Ensemble
from ..model.nodes import Array

_LINKS = {
    "identity": lambda margin: margin,
    "logistic": expit,
    "softmax": lambda margin: softmax(margin, axis=-1),
    "exp": np.exp,
    "expm1": np.expm1,
    "sorted": np.sort,
    "stacked": lambda margin: np.concatenate(
        [margin[..., :1], 1e-6 + np.logaddexp(0, margin[..., 1:])], axis=-1
    ).cumsum(axis=-1),
    "step": lambda margin: (margin > 0).astype(margin.dtype),
    "softplus": lambda margin: np.logaddexp(0, margin),
    "signed square": lambda margin: margin * np.abs(margin),
}


class MarginEstimator(BaseEstimator):
    """The last step of a model. Its `X` is margins, (..., rows, outputs), and not features."""

    def __init__(self, model: Ensemble, y: Array) -> None:
        self.model, self.y, self._response = model, y, model.response
        if self._response.link is None:
            raise HandCalcError(
                f"The link of the objective {self._response.objective!r} is not known, so margins "
                "cannot be turned into predictions. Use scikit-learn's permutation_importance."
            )
        self.one_of_many = self._response.classifies and model.n_outputs > 1 and y.ndim == 1
        if self._response.classifies:
            self.classes_ = np.arange(max(model.n_outputs, 2))
            if y.ndim == 1 and self._response.classes is not None:
                self.classes_ = self._response.classes
        elif y.dtype.kind not in "fiub":
            raise HandCalcError("The model predicts numbers, but y holds labels. Pass numbers.")
        if not self.one_of_many and y.size != len(y) * model.n_outputs:
            raise HandCalcError(
                f"The model has {model.n_outputs} outputs, but y has shape {y.shape}. "
                "Pass a column of y for each output."
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if self._response.classifies:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    def linked(self, margin: Array) -> Array:
        """Predictions or probabilities, as precise as the library's own, so that ties stay."""
        response = self._response
        if response.slope != 1:
            margin = margin * response.slope
        linked = _LINKS[str(response.link)](margin.astype(response.dtype, copy=False))
        return linked[..., 0] if self.model.n_outputs == 1 else linked

    def chosen(self, margin: Array) -> Array:
        """The position in `classes_` of each predicted class."""
        linked = self.linked(margin)
        return linked.argmax(axis=-1) if self.one_of_many else linked > self._response.cutoff

    def predict(self, X: Array) -> Array:
        if not self._response.classifies:
            return self.linked(X)
        chosen = self.chosen(X).astype(np.int64)
        return self.classes_[chosen] if self.y.ndim == 1 else chosen

    @available_if(lambda self: self._response.classifies)
    def predict_proba(self, X: Array) -> Array:
        linked = self.linked(X)
        return np.c_[1 - linked, linked] if self.model.n_outputs == 1 else linked

    @available_if(lambda self: self._response.shows_margin)
    def decision_function(self, X: Array) -> Array:
        return X[:, 0] if self.model.n_outputs == 1 else X


class DataEstimator(MarginEstimator):
    """A whole model, for a booster or a file. Its `X` is features, which `margin` takes."""

    def __init__(self, model: Ensemble, y: Array, margin: Callable[[Any], Array]) -> None:
        super().__init__(model, y)
        self.margin = margin

    def linked(self, X: Any) -> Array:
        return super().linked(np.reshape(self.margin(X), (-1, self.model.n_outputs)))

    @available_if(lambda self: self._response.shows_margin)
    def decision_function(self, X: Any) -> Array:
        return self.margin(X)

    def fit(self, X: Any, y: Any) -> None:
        """scikit-learn checks that this method exists, and never calls it."""
