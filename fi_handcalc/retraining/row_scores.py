"""Scores that can be written as a mean over rows, so that each row has a score of its own.

Each formula takes the predictions, the positions of some rows in them, and those rows' y and
weights. The weighted mean of what it returns is scikit-learn's score of the same name.
"""

from collections.abc import Callable

import numpy as np

from ..model.nodes import Array
from .predictions import Predictions
from .problem import Problem


def _errors(said: Predictions, rows: Array, y: Array) -> Array:
    return said.outputs(rows) - y.reshape(len(y), -1)


def _truth(said: Predictions, y: Array) -> Array:
    """Whether each row has each class, or each label."""
    if y.ndim > 1:
        return y == 1
    return y[:, None] == np.sort(said.classes_)


def squared_error(said: Predictions, rows: Array, y: Array, weight: Array) -> Array:
    return -np.mean(_errors(said, rows, y) ** 2, axis=1)


def absolute_error(said: Predictions, rows: Array, y: Array, weight: Array) -> Array:
    return -np.mean(abs(_errors(said, rows, y)), axis=1)


def root_squared_error(said: Predictions, rows: Array, y: Array, weight: Array) -> Array:
    """The root is replaced by its tangent at the mean."""
    squares = _errors(said, rows, y) ** 2
    root = np.sqrt(np.average(squares, axis=0, weights=weight))
    return -np.mean(root / 2 + squares / (2 * np.where(root > 0, root, 1)), axis=1)


def r2(said: Predictions, rows: Array, y: Array, weight: Array) -> Array:
    y = y.reshape(len(y), -1)
    variance = np.average((y - np.average(y, axis=0, weights=weight)) ** 2, axis=0, weights=weight)
    return 1 - np.mean(_errors(said, rows, y) ** 2 / np.where(variance > 0, variance, np.nan), 1)


def log_loss(said: Predictions, rows: Array, y: Array, weight: Array) -> Array:
    """With several label columns, it is the mean of each column's own log loss."""
    tiny = np.finfo(said.predict_proba(rows).dtype).eps
    chances, truth = said.outputs(rows).clip(tiny, 1 - tiny), _truth(said, y)
    if y.ndim > 1:
        return np.log(np.where(truth, chances, 1 - chances)).mean(axis=1)
    return np.log(chances[truth])


def accuracy(said: Predictions, rows: Array, y: Array, weight: Array) -> Array:
    right = said.predict(rows).reshape(len(y), -1) == y.reshape(len(y), -1)
    return right.all(axis=1).astype(float)


def auc(said: Predictions, rows: Array, y: Array, weight: Array) -> Array:
    """Each class or label against the rest, averaged over those that these rows can show."""
    outputs, truth = said.outputs(rows), _truth(said, y)
    columns = [1] if y.ndim == 1 and truth.shape[1] == 2 else range(truth.shape[1])
    each = [
        _placements(outputs[:, k], truth[:, k], weight)
        for k in columns
        if weight[truth[:, k]].any() and weight[~truth[:, k]].any()
    ]
    return np.mean(each, axis=0) if each else np.full(len(y), np.nan)


def _placements(output: Array, positive: Array, weight: Array) -> Array:
    """Each row's pull on the AUC, as in DeLong's test.

    A row's placement is the share of the other class that it is on the right side of. The AUC is
    the mean placement of either class, so a row of a rare class pulls harder.
    """
    level = np.unique(output, return_inverse=True)[1]

    def share_below(rows: Array) -> Array:  # a tie counts half
        at_level = np.bincount(level, weight * rows)
        return ((at_level.cumsum() - at_level / 2) / at_level.sum())[level]

    placement = np.where(positive, share_below(~positive), 1 - share_below(positive))
    area = np.average(placement, weights=weight)
    share_positive = np.average(positive, weights=weight)
    return area + (placement - area) / np.where(positive, share_positive, 1 - share_positive)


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
    return (_FOR_CLASSES if problem.classifies else _FOR_NUMBERS).get(problem.scorer.name)


def score(problem: Problem, model: object, X: object, rows: Array) -> float:
    """One score for some of the problem's rows. `X` holds those rows as the model takes them."""
    y, weight = problem.y[rows], problem.score_weight(rows)
    if formula_for(problem) is log_loss and y.ndim > 1:
        # scikit-learn's log loss would take the label columns for classes that exclude each other.
        said = Predictions(model, X, problem.classifies)
        return float(np.average(log_loss(said, np.arange(len(y)), y, y), weights=weight))
    return problem.scorer(model, X, y, weight)
