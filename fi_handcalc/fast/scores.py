"""Score many sets of margins at once.

A scikit-learn scorer checks its input on every call, which takes longer than all the tree
walking. So the usual scores are written out here; any other goes through the scorer itself.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from ..model.nodes import Array
from .confusion import MEASURES, confusion_score

if TYPE_CHECKING:
    from ..methods.adapter import MarginEstimator

QuickScore = Callable[[Array], Array]  # turns margins, (sets, rows, outputs), into a score a set


def quick_score(
    name: str | None, estimator: "MarginEstimator", weight: Array | None
) -> QuickScore | None:
    """scikit-learn's score of this name, if it is written out for such a model."""
    if name is None or estimator.y.ndim > 1:
        return None
    scores = _Scores(estimator, weight)
    if estimator.model.response.classifies:
        return scores.for_classes().get(name)
    return scores.for_numbers().get(name)


class _Scores:
    def __init__(self, estimator: "MarginEstimator", weight: Array | None) -> None:
        self.estimator, self.y, self.weight = estimator, estimator.y, weight

    def _mean(self, per_row: Array) -> Array:
        if self.weight is None:
            return per_row.mean(axis=-1, dtype=float)
        return np.einsum("...i,i", per_row, self.weight) / self.weight.sum()

    def for_numbers(self) -> dict[str, QuickScore]:
        y = self.y.astype(float)
        variance = self._mean((y - self._mean(y)) ** 2)

        def squared(margins: Array) -> Array:
            return self._mean(np.square(self.estimator.linked(margins) - y))

        scores: dict[str, QuickScore] = {
            "neg_mean_squared_error": lambda m: -squared(m),
            "neg_root_mean_squared_error": lambda m: -np.sqrt(squared(m)),
            "neg_mean_absolute_error": lambda m: -self._mean(abs(self.estimator.linked(m) - y)),
        }
        if variance:
            scores["r2"] = lambda m: 1 - squared(m) / variance
        return scores

    def for_classes(self) -> dict[str, QuickScore]:
        estimator, classes = self.estimator, self.estimator.classes_
        truth = (self.y[:, None] == classes).argmax(axis=1)
        positive = truth == 1

        def log_likelihood(margins: Array) -> Array:
            p = estimator.linked(margins)
            if estimator.one_of_many:
                p = p[:, np.arange(len(truth)), truth]
            else:
                p = np.where(positive, p, 1 - p)
            tiny = np.finfo(p.dtype).eps
            return self._mean(np.log(np.clip(p, tiny, 1 - tiny)))

        def of_ranking(score: Callable[..., float], margins: Array) -> Array:
            shows_margin = estimator.model.response.shows_margin
            ranked = margins[..., 0] if shows_margin else estimator.linked(margins)
            return np.array([score(each, positive, self.weight) for each in ranked])

        def of_choices(measure: str, average: str, margins: Array) -> Array:
            score = partial(confusion_score, measure, average, truth)
            chosen = estimator.chosen(margins)
            return np.array([score(each, len(classes), self.weight) for each in chosen])

        expected = truth if estimator.one_of_many else positive
        scores: dict[str, QuickScore] = {
            "accuracy": lambda m: self._mean(estimator.chosen(m) == expected),
            "balanced_accuracy": partial(of_choices, "recall", "balanced"),
            "neg_log_loss": log_likelihood,
        }
        for measure, average in product(MEASURES, ("macro", "weighted")):
            scores[f"{measure}_{average}"] = partial(of_choices, measure, average)
        if estimator.one_of_many or positive.all() or not positive.any():
            return scores
        scores["roc_auc"] = partial(of_ranking, _auc)  # the same whichever class is called positive
        if classes.tolist()[1] == 1:  # the label that the other scorers take for the positive one
            scores["average_precision"] = partial(of_ranking, _average_precision)
            for measure in MEASURES:
                scores[measure] = partial(of_choices, measure, "binary")
        return scores


def _auc(scores: Array, positive: Array, weight: Array | None) -> float:
    """The share of (negative, positive) pairs in the right order; a tie counts half."""
    low, _, under = _ranked(scores, ~positive, weight)
    high, high_weight, _ = _ranked(scores, positive, weight)
    # The negatives below a positive, plus those below or level with it: twice what it beats.
    beaten = under[low.searchsorted(high, "left")] + under[low.searchsorted(high, "right")]
    return float((beaten * high_weight).sum() / (2 * under[-1] * high_weight.sum()))


def _average_precision(scores: Array, positive: Array, weight: Array | None) -> float:
    """For each positive, the share of positives among the rows that score as high; averaged."""
    low, _, low_under = _ranked(scores, ~positive, weight)
    high, high_weight, high_under = _ranked(scores, positive, weight)
    negatives = low_under[-1] - low_under[low.searchsorted(high)]
    positives = high_under[-1] - high_under[high.searchsorted(high)]
    precision = positives / np.where(positives > 0, positives + negatives, 1)
    return float((precision * high_weight).sum() / (high_under[-1] or 1))


def _ranked(scores: Array, rows: Array, weight: Array | None) -> tuple[Array, Array, Array]:
    """These rows' scores in rising order, their weights, and the weight of the i lowest."""
    own = np.compress(rows, scores)
    if weight is None:
        own, own_weight = np.sort(own), np.ones(len(own))
    else:
        order = np.argsort(own)
        own, own_weight = own[order], weight[rows][order]
    return own, own_weight, np.append(0, np.cumsum(own_weight))
