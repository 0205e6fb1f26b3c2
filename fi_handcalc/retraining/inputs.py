"""Check the arguments that `drop_column_importance` and `audit` share."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ..errors import HandCalcError
from ..methods.scorers import Scorer
from ..methods.seeds import random_source
from ..model.data import per_row
from ..model.nodes import Array


def check_estimator(estimator: Any) -> None:
    can_be_copied_and_fitted = hasattr(estimator, "fit") and hasattr(estimator, "get_params")
    if isinstance(estimator, type) or not can_be_copied_and_fitted:
        raise HandCalcError(
            f"A {type(estimator).__name__} cannot be retrained. "
            "Pass a scikit-learn estimator, such as LGBMClassifier()."
        )


def checked_classes(y: Array, classifies: bool) -> Array | None:
    """The sorted classes, if y is one column of them."""
    if not classifies:
        if y.dtype.kind not in "fiub":
            raise HandCalcError("y holds labels. Pass numbers, or use a classifier.")
        return None
    if y.dtype.kind == "f" and (y % 1).any():
        raise HandCalcError("y holds fractions. Pass class labels, or use a regressor.")
    classes = np.unique(y)
    if len(classes) < 2:
        raise HandCalcError(f"y has only one class, {classes[0]}. Pass rows of two or more.")
    if y.ndim == 1:
        return classes
    if classes.tolist() != [0, 1]:
        raise HandCalcError(
            "y has several columns of labels that are not just 0 and 1. Pass one column at a time."
        )
    return None


def checked_scorer(scoring: Any, estimator: Any, classifies: bool) -> Scorer:
    if scoring is None:
        scoring = "neg_log_loss" if classifies else "neg_mean_squared_error"
    scorer = Scorer(scoring)
    if scorer.name == "neg_log_loss" and not hasattr(estimator, "predict_proba"):
        raise HandCalcError(
            "Log loss needs predict_proba, which this estimator lacks. "
            "Pass another score, such as scoring='roc_auc'."
        )
    return scorer


def row_labels(values: Any, X: Any, name: str) -> pd.Categorical:
    """A label for each row, of any kind: numbers, text, dates, intervals, or a mixture."""
    values = per_row(values, X, name)
    if values.ndim != 1:
        raise HandCalcError(f"{name} has several columns. Pass one label for each row.")
    return pd.Categorical(values)


def seed_from(random_state: Any) -> int:
    """One whole number, so that every fit and shuffle can start from the same place."""
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    return int(random_source(random_state).randint(2**31 - 1))
