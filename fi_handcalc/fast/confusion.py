"""The scores that follow from how many rows of each class are predicted rightly and wrongly."""

from typing import Any

import numpy as np

from ..model.nodes import Array

MEASURES = ("precision", "recall", "f1")


def confusion_score(
    measure: str, average: str, truth: Array, chosen: Array, n_classes: int, weight: Array | None
) -> float:
    """One of `MEASURES`. `truth` and `chosen` hold each row's class, as a number from 0."""
    hits = truth == chosen
    right = np.bincount(truth, hits if weight is None else hits * weight, n_classes)
    actual = np.bincount(truth, weight, n_classes)
    predicted = np.bincount(chosen, weight, n_classes)
    out_of = {"precision": predicted, "recall": actual, "f1": (predicted + actual) / 2}[measure]
    by_class = right / np.where(out_of > 0, out_of, 1)  # 0 out of 0 counts as 0

    counts_for: Any
    match average:
        case "binary":  # only the second class
            counts_for = [0, 1]
        case "weighted":
            counts_for = actual
        case "balanced":  # each class that some row is in
            counts_for = actual > 0
        case _:  # "macro": each class that some row is in or is given, whatever the row's weight
            counts_for = np.bincount(np.append(truth, chosen), minlength=n_classes) > 0
    return float(np.average(by_class, weights=counts_for))
