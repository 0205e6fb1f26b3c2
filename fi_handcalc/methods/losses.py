"""The gradient and hessian of each loss that `replay` knows."""

import numpy as np
from scipy.special import softmax
from sklearn.utils.class_weight import compute_sample_weight

from ..errors import HandCalcError
from ..formulas import log_loss_derivatives, squared_error_derivatives
from ..model.ensemble import Ensemble
from ..model.nodes import Array
from ..model.recipe import Recipe


class Loss:
    """The training labels and weights, as the library saw them."""

    def __init__(self, model: Ensemble, recipe: Recipe, y: Array, weight: Array | None) -> None:
        self.recipe, self.slope = recipe, model.response.slope
        self.target = _target(model, recipe, y).astype(np.float32)  # (outputs, rows)
        weight = np.ones(len(y)) if weight is None else weight
        if recipe.class_weight is not None:
            weight = weight * compute_sample_weight(recipe.class_weight, y)
        weight = weight.astype(np.float32)

        self.best_constant = self._best_constant(weight)
        self.start = np.zeros(model.n_outputs)  # the part of the start that `intercept` lacks
        if recipe.start_from_labels:
            self.start = self.best_constant
        self.weight: Array = (weight * self._class_factors()).astype(model.response.dtype)

    def _best_constant(self, weight: Array) -> Array:
        """For each output, the margin that does best if every row gets the same."""
        mean = np.average(self.target.astype(float), axis=1, weights=weight)
        share = np.clip(mean, 1e-15, 1 - 1e-15)
        match self.recipe.loss:
            case "squared":
                return mean
            case "logistic":
                return np.log(share / (1 - share)) / self.slope
            case "softmax":
                return np.log(share)
            case _:  # Poisson
                return np.log(np.maximum(mean, 1e-300))

    def _class_factors(self) -> Array:
        """What the settings multiply each row's weight by, according to whether its y is 1."""
        is_positive = (self.target == 1).astype(int)
        counts = np.bincount(is_positive.ravel(), minlength=2)
        factors = np.ones(2)
        if self.recipe.balance_classes and counts.all():
            factors = counts.max() / counts
        if self.recipe.loss in ("squared", "logistic"):
            factors[1] *= self.recipe.positive_weight
        return factors[is_positive]

    def derivatives(self, margin: Array, rows: slice) -> tuple[Array, Array]:
        """The weighted gradients and hessians of some rows, each (outputs, rows)."""
        y, weight, slope = self.target[:, rows], self.weight[:, rows], self.slope
        with np.errstate(over="ignore"):
            match self.recipe.loss:
                case "squared":
                    prediction = margin
                    g, h = squared_error_derivatives(prediction, y)
                case "logistic":
                    prediction = 1 / (1 + np.exp(-slope * margin))
                    g, h = log_loss_derivatives(prediction, y)
                    if slope != 1:
                        g, h = slope * g, slope**2 * h
                case "softmax":  # each class against the rest
                    prediction = softmax(margin, axis=0)
                    g, h = log_loss_derivatives(prediction, y)
                case _:  # Poisson
                    prediction = np.exp(margin)
                    g, h = prediction - y, prediction
        if self.recipe.hessian:
            h = self.recipe.hessian(prediction, y)
        elif self.recipe.hessian_factor != 1:
            h = h * self.recipe.hessian_factor
        return g * weight, h * weight


def _target(model: Ensemble, recipe: Recipe, y: Array) -> Array:
    """`y` as the numbers that the loss compares each output with, (outputs, rows)."""
    classes, count = model.response.classes, max(model.n_outputs, 2)
    if classes is None and model.response.classifies:  # scikit-learn numbers them in sorted order
        seen = np.unique(y)
        has_fractions = seen.dtype.kind == "f" and (seen % 1).any()
        if len(seen) == count and not has_fractions:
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
