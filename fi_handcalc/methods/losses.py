"""The gradient and hessian of each loss that `replay` knows."""

import numpy as np
from scipy.special import softmax
from sklearn.utils.class_weight import compute_sample_weight

from ..errors import HandCalcError
from ..model.ensemble import Ensemble, Recipe
from ..model.nodes import Array


class Loss:
    """The training labels and weights, as the library saw them."""

    def __init__(self, model: Ensemble, recipe: Recipe, y: Array, weight: Array | None) -> None:
        self.recipe, self.slope = recipe, model.response.slope
        self.target = _target(model, recipe, y).astype(np.float32)  # (outputs, rows)
        weight = np.ones(len(y)) if weight is None else weight
        if recipe.class_weight is not None:
            weight = weight * compute_sample_weight(recipe.class_weight, y)
        weight = weight.astype(np.float32)

        mean = np.average(self.target.astype(float), axis=1, weights=weight)
        share = np.clip(mean, 1e-15, 1 - 1e-15)
        self.best_constant = {
            "squared": mean,
            "logistic": np.log(share / (1 - share)) / self.slope,
            "softmax": np.log(share),
            "poisson": np.log(np.maximum(mean, 1e-300)),
        }[recipe.loss]
        self.start = self.best_constant * recipe.start_from_labels  # what `intercept` lacks

        positive, factors = self.target == 1, np.ones(2)
        counts = np.bincount(positive.ravel(), minlength=2)
        if recipe.balance_classes and counts.all():
            factors = counts.max() / counts
        if recipe.loss in ("squared", "logistic"):
            factors[1] *= recipe.positive_weight
        self.weight = (weight * factors[positive.astype(int)]).astype(model.response.dtype)

    def derivatives(self, margin: Array, rows: slice) -> tuple[Array, Array]:
        """The weighted gradients and hessians of some rows, each (outputs, rows)."""
        y, weight, slope = self.target[:, rows], self.weight[:, rows], self.slope
        with np.errstate(over="ignore"):
            match self.recipe.loss:
                case "squared":
                    return (margin - y) * weight, weight
                case "logistic":
                    p = 1 / (1 + np.exp(-slope * margin))
                    g, h = slope * (p - y), slope**2 * p * (1 - p)
                case "softmax":
                    p = softmax(margin, axis=0)
                    g, h = p - y, p * (1 - p)
                case _:
                    p = np.exp(margin)
                    g, h = p - y, p
        h = self.recipe.hessian(p, y) if self.recipe.hessian else h * self.recipe.hessian_factor
        return g * weight, h * weight


def _target(model: Ensemble, recipe: Recipe, y: Array) -> Array:
    classes, count = model.response.classes, max(model.n_outputs, 2)
    if classes is None and model.response.classifies:  # scikit-learn numbers them in sorted order
        seen = np.unique(y)
        if len(seen) == count and (seen.dtype.kind != "f" or not (seen % 1).any()):
            classes = seen
    if classes is not None and y.ndim == 1:
        matches = y[:, None] == np.asarray(classes)
        if len(classes) != count or not matches.any(axis=1).all():
            raise HandCalcError("y's labels are not the model's classes. Pass the training labels.")
        y = matches.argmax(axis=1)
    if recipe.loss == "softmax" and y.ndim == 1 and y.dtype.kind in "fiub":
        return np.arange(count)[:, None] == y
    if y.dtype.kind not in "fiub" or y.size != len(y) * model.n_outputs:
        raise HandCalcError(
            f"y must hold {model.n_outputs} number(s) for each row. Pass the training target."
        )
    return y.reshape(len(y), -1).T
