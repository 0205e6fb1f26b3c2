"""Scores that can be written as a mean over rows, so that each row has a score of its own.

Each formula takes the predictions, the places of some rows in them, and those rows' y and
weights. The weighted mean of what it returns is scikit-learn's score of the same name.
"""

from collections.abc import Callable

import numpy as np

from ..model.nodes import Array
from .predictions import Predictions
from .problem import Problem


def _as_columns(values: Array) -> Array:
    """(rows, targets), whether there is one target or several."""
    return values.reshape(len(values), -1)


def _errors(predictions: Predictions, places: Array, y: Array) -> Array:
    return predictions.outputs(places) - _as_columns(y)


def _truth(predictions: Predictions, y: Array) -> Array:
    """Whether each row has each class, or each label."""
    if y.ndim > 1:
        return y == 1
    return y[:, None] == np.sort(predictions.classes_)


def squared_error(predictions: Predictions, places: Array, y: Array, weight: Array) -> Array:
    return -np.mean(_errors(predictions, places, y) ** 2, axis=1)


def absolute_error(predictions: Predictions, places: Array, y: Array, weight: Array) -> Array:
    return -np.mean(abs(_errors(predictions, places, y)), axis=1)


def root_squared_error(predictions: Predictions, places: Array, y: Array, weight: Array) -> Array:
    """A root is no mean over rows, so it is replaced by its tangent at the mean square."""
    squares = _errors(predictions, places, y) ** 2
    root = np.sqrt(np.average(squares, axis=0, weights=weight))
    divisor = np.where(root > 0, root, 1)  # with a root of 0, the squares that count are 0 too
    on_tangent = root / 2 + squares / (2 * divisor)
    return -np.mean(on_tangent, axis=1)


def r2(predictions: Predictions, places: Array, y: Array, weight: Array) -> Array:
    y = _as_columns(y)
    mean = np.average(y, axis=0, weights=weight)
    variance = np.average((y - mean) ** 2, axis=0, weights=weight)
    variance = np.where(variance > 0, variance, np.nan)  # a constant y has no R²
    unexplained = _errors(predictions, places, y) ** 2 / variance
    return 1 - np.mean(unexplained, axis=1)


def log_loss(predictions: Predictions, places: Array, y: Array, weight: Array) -> Array:
    """With several label columns, it is the mean of each column's own log loss."""
    tiny = np.finfo(predictions.predict_proba(places).dtype).eps
    chances = predictions.outputs(places).clip(tiny, 1 - tiny)
    truth = _truth(predictions, y)
    if y.ndim > 1:
        chance_of_truth = np.where(truth, chances, 1 - chances)
        return np.log(chance_of_truth).mean(axis=1)
    return np.log(chances[truth])


def accuracy(predictions: Predictions, places: Array, y: Array, weight: Array) -> Array:
    right = _as_columns(predictions.predict(places)) == _as_columns(y)
    return right.all(axis=1).astype(float)


def auc(predictions: Predictions, places: Array, y: Array, weight: Array) -> Array:
    """Each class or label against the rest, averaged over those that these rows can show."""
    outputs, truth = predictions.outputs(places), _truth(predictions, y)
    has_two_classes = y.ndim == 1 and truth.shape[1] == 2  # then both have the same AUC
    columns = [1] if has_two_classes else range(truth.shape[1])
    pulls = []
    for column in columns:
        positive = truth[:, column]
        if weight[positive].any() and weight[~positive].any():
            pulls.append(_pull_on_auc(outputs[:, column], positive, weight))
    if not pulls:
        return np.full(len(y), np.nan)
    return np.mean(pulls, axis=0)


def _pull_on_auc(output: Array, positive: Array, weight: Array) -> Array:
    """Each row's pull on the AUC, as in DeLong's test.

    A row's placement is the share of the other class that it is on the right side of. The AUC is
    the mean placement of either class, so a row of a rare class pulls harder.
    """
    _, rank = np.unique(output, return_inverse=True)  # equal outputs share a rank

    def share_below(in_class: Array) -> Array:
        """For each row, the share of one class that has a lower output. A tie counts half."""
        weight_at_rank = np.bincount(rank, weight * in_class)
        weight_below = weight_at_rank.cumsum() - weight_at_rank / 2
        return weight_below[rank] / weight_at_rank.sum()

    negatives_below = share_below(~positive)
    positives_above = 1 - share_below(positive)
    placement = np.where(positive, negatives_below, positives_above)
    area = np.average(placement, weights=weight)

    share_positive = np.average(positive, weights=weight)
    share_of_own_class = np.where(positive, share_positive, 1 - share_positive)
    return area + (placement - area) / share_of_own_class


Formula = Callable[[Predictions, Array, Array, Array], Array]

_FOR_NUMBERS: dict[str | None, Formula] = {
    "neg_mean_squared_error": squared_error,
    "neg_mean_absolute_error": absolute_error,
    "neg_root_mean_squared_error": root_squared_error,
    "r2": r2,
}
_FOR_CLASSES: dict[str | None, Formula] = {
    "neg_log_loss": log_loss,
    "accuracy": accuracy,
    "roc_auc": auc,
    "roc_auc_ovr": auc,
}


def formula_for(problem: Problem) -> Formula | None:
    """The formula for the problem's score, or None if that is no mean over rows."""
    formulas = _FOR_CLASSES if problem.classifies else _FOR_NUMBERS
    return formulas.get(problem.scorer.name)
