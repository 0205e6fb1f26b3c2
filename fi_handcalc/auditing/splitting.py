"""Set some rows aside, fold the rest, and find the segments that are large enough to test."""

from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit

from ..errors import HandCalcError
from ..methods.retraining import Fold, Problem
from ..nodes import Array

MIN_FOLD_ROWS = 5
MIN_SEGMENT_ROWS = 5  # in the test rows of every fold


def nested_folds(problem: Problem, cv: Any) -> tuple[Fold, list[Fold]]:
    """The last split of `cv`, and folds that lie within its training rows.

    Both come from the user's splitter, so they respect groups and time if it does.
    """
    *others, outer = problem.folds(cv)
    inner = None
    if isinstance(cv, Integral) or hasattr(cv, "split") and not isinstance(cv, PredefinedSplit):
        with suppress(HandCalcError):  # five groups make five folds once, but not twice
            inner = problem.folds(cv, np.sort(outer.train))
    if inner is None:
        inner = [
            Fold(f.train[np.isin(f.train, outer.train)], f.test[np.isin(f.test, outer.train)])
            for f in others
        ]
    if len(inner) < 2:
        raise HandCalcError(
            "The audit sets one split aside and needs at least two more for its intervals. "
            "Pass a `cv` with more splits."
        )
    if (fewest := min(len(fold.test) for fold in inner)) < MIN_FOLD_ROWS:
        raise HandCalcError(
            f"There are too few rows for the folds: one tests on {fewest}, and the audit needs "
            f"{MIN_FOLD_ROWS}. Pass more rows, or a `cv` with fewer folds."
        )
    return outer, problem.checked_folds(inner)


def reshuffled(problem: Problem, cv: Any, outer: Fold, folds: list[Fold]) -> list[Fold]:
    """A second set of folds over the same rows. Only a number of folds can be dealt again."""
    seen = {fold.test.tobytes() for fold in folds}  # a few groups can only be dealt a few ways
    if isinstance(cv, Integral):
        with suppress(HandCalcError):
            again = problem.folds(cv, np.sort(outer.train), shuffle=1)
            return [f for f in again if f.test.tobytes() not in seen]
    return []


def with_segments(folds: list[Fold], segments: Array) -> tuple[list[Fold], list[Any]]:
    """The folds with a part for each segment that is large enough, and those segments' labels."""
    labels, codes = np.unique(segments, return_inverse=True)
    fewest = np.min([np.bincount(codes[f.test], minlength=len(labels)) for f in folds], axis=0)
    large = np.flatnonzero(fewest >= MIN_SEGMENT_ROWS)
    parted = [Fold(f.train, f.test, [f.test[codes[f.test] == i] for i in large]) for f in folds]
    return parted, labels[large].tolist()
