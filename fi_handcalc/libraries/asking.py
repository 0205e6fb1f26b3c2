"""What asking any of the libraries has in common."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.inspection import permutation_importance

from ..errors import packages_behind
from ..methods.adapter import DataEstimator
from ..methods.classes import with_classes
from ..methods.predict import Walker
from ..methods.scorers import Scorer, has_unsorted_classes
from ..model.ensemble import Ensemble
from ..model.nodes import Array
from ..model.table import aligned


class CannotCompare(Exception):
    """The library has no answer, for the reason given."""


@contextmanager
def asking() -> Iterator[None]:
    """An error from within a library means that it has no answer. Any other is ours, and stands."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # on feature names
            yield
    except Exception as error:
        called = ""  # the package that our last line called, if any
        for package in reversed(packages_behind(error)):
            if package == "fi_handcalc":
                break
            called = package
        if called not in ("xgboost", "lightgbm", "catboost", "sklearn"):
            raise
        first_line = str(error).partition("\n")[0]
        raise CannotCompare(f"the library raised {type(error).__name__}: {first_line}") from error


class Reference:
    """A source that no library can load. The subclasses are those that one can."""

    def __init__(self, source: Any, model: Ensemble) -> None:
        self.source, self.model = source, model
        self.notes: dict[str, str] = {}

    def importance(self, measure: str) -> Array:
        raise CannotCompare("the library cannot load a dump")

    def margin(self, X: Any) -> Array:
        return self.importance("")

    def shap(self, X: Any) -> Array:
        """(rows, features + 1, outputs), the base value last."""
        return self.importance("")

    def as_explained(self, X: Any) -> Ensemble:
        """The model, with the node weights that the library's SHAP values of `X` are based on."""
        return self.model

    @asking()
    def shuffled(self, X: Any, y: Array, options: dict[str, Any]) -> Array:
        """scikit-learn's permutation importance, of the estimator or the library's margins."""
        if sparse.issparse(X):
            raise CannotCompare("scikit-learn does not shuffle sparse data")
        if self.model.intake.positions:
            raise CannotCompare("the estimator needs the columns that the model has dropped")
        estimator, X = self.source, aligned(self.model, X)
        if not hasattr(estimator, "score") or self.model.intake.misread_by_library:
            estimator = DataEstimator(with_classes(Walker(self.model, X), y), y, self.margin)
        if has_unsorted_classes(estimator):
            options = options | {"scoring": Scorer(options["scoring"])}
            self.notes["permutation_importance"] = (
                "the classes put in sorted order first: scikit-learn's own scorers take that "
                "order for granted, and would match probabilities to the wrong classes"
            )
        return permutation_importance(estimator, X, y, **options).importances

    @staticmethod
    def _by_output(contributions: Any, n_rows: int, n_features: int) -> Array:
        values = contributions.toarray() if sparse.issparse(contributions) else contributions
        return np.reshape(values, (n_rows, -1, n_features + 1)).transpose(0, 2, 1).astype(float)
