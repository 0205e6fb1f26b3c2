"""The one rule for what `scoring` may be, and how it is called. All methods share it."""

from inspect import signature
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, get_scorer_names, log_loss
from sklearn.utils import ClassifierTags, Tags, TargetTags

from ..errors import HandCalcError, packages_behind
from ..model.nodes import Array


class Scorer:
    """A score in which higher is better. Call it as ``scorer(estimator, X, y, sample_weight)``.

    `scoring` is a scikit-learn scorer's name, the result of ``make_scorer``, or a function
    ``f(estimator, X, y)``. Each method has its own default, and puts it in place of None.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> model = DummyRegressor().fit([[0], [0]], [1, 3])
    >>> Scorer("neg_mean_squared_error")(model, [[0], [0]], [2, 4], sample_weight=[3, 1])
    -1.0
    """

    def __init__(self, scoring: Any) -> None:
        self.name = scoring if isinstance(scoring, str) else None
        if not (self.name in get_scorer_names() or _takes(scoring, "estimator", "X", "y")):
            raise HandCalcError(
                f"scoring={getattr(scoring, '__name__', scoring)!r} is not a scorer. Pass one name "
                "from sklearn.metrics.get_scorer_names(), a function f(estimator, X, y), or, for "
                "a metric f(y_true, y_pred), the result of make_scorer."
            )
        self._score = get_scorer(scoring)
        # scikit-learn's own kind hands X to the estimator unread. A function may look at it.
        self.reads_only_predictions = type(self._score) is type(get_scorer("r2"))

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        if weights and not _takes(self._score, estimator, X, y, **weights):
            raise HandCalcError(
                "The scoring function takes no sample_weight, so it cannot weigh the rows. "
                "Write it as f(estimator, X, y, sample_weight), or leave the weights out."
            )
        if has_unsorted_classes(estimator):
            estimator = _SortedClasses(estimator)
        try:
            if self.name == "neg_log_loss" and np.ndim(y) == 1:
                # Naming the classes lets it score rows among which one does not occur.
                chances = estimator.predict_proba(X)
                return -float(log_loss(y, chances, labels=estimator.classes_, **weights))
            return float(self._score(estimator, X, y, **weights))
        except (ValueError, AttributeError, TypeError) as error:
            if "fi_handcalc" in packages_behind(error)[1:]:  # ours, and no fault of the scorer
                raise
            raise HandCalcError(
                f"The scorer does not fit this model and y: {str(error).rstrip('.')}. "
                "Choose another `scoring`."
            ) from error


def _takes(function: Any, *arguments: Any, **keywords: Any) -> bool:
    try:
        signature(function).bind(*arguments, **keywords)
    except (TypeError, ValueError):
        return False
    return True


def has_unsorted_classes(estimator: Any) -> bool:
    classes = getattr(estimator, "classes_", None)
    if classes is None or any(np.ndim(label) for label in classes):  # a list for each target
        return False
    return list(classes) != sorted(classes)


class _SortedClasses:
    """A classifier with its classes, and so its columns of probabilities, in sorted order.

    scikit-learn's metrics take that order for granted. CatBoost keeps the order of `class_names`.
    """

    def __init__(self, estimator: Any) -> None:
        self._estimator = estimator
        self._order = np.argsort(estimator.classes_)
        self.classes_ = np.asarray(estimator.classes_)[self._order]

    def __sklearn_tags__(self) -> Tags:
        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._estimator, name)
        if name not in ("predict_proba", "predict_log_proba", "decision_function"):
            return found

        def reordered(X: Any) -> Array:
            values = np.asarray(found(X))
            # A single margin favours the second of two classes, which have changed places.
            return -values if values.ndim == 1 else values[:, self._order]

        reordered.__name__ = name  # scikit-learn tells the kinds of output apart by this
        return reordered
