"""Score many sets of margins at once.

A scikit-learn scorer checks its input on every call, which takes longer than all the tree
walking. So the usual scores are written out here; any other goes through the scorer itself.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..model.nodes import Array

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

        def auc(margins: Array) -> Array:
            shows_margin = estimator.model.response.shows_margin
            ranked = margins[..., 0] if shows_margin else estimator.linked(margins)
            return np.array([_auc(scores, positive, self.weight) for scores in ranked])

        expected = truth if estimator.one_of_many else positive
        scores: dict[str, QuickScore] = {
            "accuracy": lambda m: self._mean(estimator.chosen(m) == expected),
            "neg_log_loss": log_likelihood,
        }
        if not estimator.one_of_many and positive.any() and not positive.all():
            scores["roc_auc"] = auc  # which is the same whichever class is called positive
        return scores


def _auc(scores: Array, positive: Array, weight: Array | None) -> float:
    """The share of (negative, positive) pairs in the right order; a tie counts half."""

    def ranked(rows: Array) -> tuple[Array, Array]:
        own = np.compress(rows, scores)
        if weight is None:
            return np.sort(own), np.ones(len(own))
        order = np.argsort(own)
        return own[order], weight[rows][order]

    low, low_weight = ranked(~positive)
    high, high_weight = ranked(positive)
    under = np.append(0, np.cumsum(low_weight))  # the weight of the i lowest negatives
    # The negatives below a positive, plus those below or level with it: twice what it beats.
    beaten = under[low.searchsorted(high, "left")] + under[low.searchsorted(high, "right")]
    return float((beaten * high_weight).sum() / (2 * under[-1] * high_weight.sum()))
