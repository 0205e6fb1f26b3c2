"""The libraries' own answers, for `verify`. Nothing else in the package asks for them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from ..model.ensemble import Ensemble
from ..model.nodes import Array

_DUMP = "the library cannot load a dump"


class CannotCompare(Exception):
    """The library has no answer, for the reason given."""


class Answers:
    """Those for a dump, which has none. Each library has a subclass for what it can load."""

    def __init__(self, source: Any, model: Ensemble) -> None:
        self.source = source  # a fitted model, or the bytes of a saved one
        self.model = model
        self.notes: dict[str, str] = {}  # for a quantity that is not the library's plain answer

    @property
    def is_saved(self) -> bool:
        return isinstance(self.source, bytes)

    def importance(self, measure: str) -> Array:
        raise CannotCompare(_DUMP)

    def margin(self, X: Any) -> Array:
        raise CannotCompare(_DUMP)

    def shap(self, X: Any) -> Array:
        """(rows, features + 1, outputs), the base value last."""
        raise CannotCompare(_DUMP)

    def as_explained(self, leaves_reached: Callable[[], Array]) -> Ensemble:
        """The model, with the node weights that the library bases its SHAP values on.

        These may depend on the leaves that the explained rows reach.
        """
        return self.model


def outputs_last(contributions: Any, n_rows: int, n_features: int) -> Array:
    """A library's SHAP values, which come output by output, in the shape of `Answers.shap`."""
    if sparse.issparse(contributions):
        contributions = contributions.toarray()
    outputs_first = np.reshape(contributions, (n_rows, -1, n_features + 1))
    return outputs_first.transpose(0, 2, 1).astype(float)
