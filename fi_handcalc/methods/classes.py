"""Which label of `y` belongs to which of a classifier's outputs."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..errors import HandCalcError
from ..fast.walker import Walker
from ..model.ensemble import Ensemble
from ..model.nodes import Array


def with_classes(walker: Walker, y: Array) -> Ensemble:
    """The walker's model, with classes that hold every label of `y`, or a refusal."""
    model = walker.model
    if not model.response.classifies or y.ndim > 1:
        return model
    seen, classes = np.unique(y), model.response.classes
    if classes is None:
        classes = _sorted_labels(walker, y, seen)
    if strangers := set(seen.tolist()) - set(classes.tolist()):
        raise HandCalcError(
            f"y holds {sorted(strangers)[:5]}, but the model's classes are "
            f"{classes.tolist()[:10]}. Pass labels as in training."
        )
    return replace(model, response=replace(model.response, classes=classes))


def _sorted_labels(walker: Walker, y: Array, seen: Array) -> Array:
    """For a model that stores only class numbers. scikit-learn gives those in sorted order.

    A user who numbered the labels may have chosen any order, so the margins must bear it out.
    """
    model = walker.model
    count = max(model.n_outputs, 2)
    if len(seen) != count:
        raise HandCalcError(
            f"The model has {count} classes and does not store their labels, but y holds "
            f"{len(seen)}. Pass rows of every class, or the fitted classifier."
        )
    if seen.tolist() == list(range(count)):
        return seen
    margin = walker.leaf_sums()
    if model.n_outputs == 1:
        margin = np.c_[-margin, margin]
    support = np.array([margin[y == label].mean(axis=0) for label in seen])  # (labels, outputs)
    # The best way to pair labels with outputs must be no better than the sorted one.
    labels, outputs = linear_sum_assignment(support, maximize=True)
    if support[labels, outputs].sum() > support.trace() + 1e-9:
        raise HandCalcError(
            "The model does not store its class labels, and its predictions do not fit y's in "
            f"sorted order, but rather {seen[np.argsort(outputs)].tolist()[:10]}. Pass y as the "
            "class numbers 0, 1, ... that it was trained on."
        )
    return seen
