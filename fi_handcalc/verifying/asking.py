"""Put a question to a library, and tell its failures from ours."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scipy import sparse
from sklearn.inspection import permutation_importance

from ..errors import HandCalcError, packages_behind
from ..libraries import LIBRARIES, library_of
from ..libraries.answers import Answers, CannotCompare
from ..libraries.sources import saved_bytes
from ..methods.adapter import DataEstimator
from ..methods.classes import with_classes
from ..methods.predict import Walker
from ..methods.scorers import Scorer, has_unsorted_classes
from ..model.ensemble import Ensemble
from ..model.nodes import Array
from ..model.table import aligned

_ASKED = {"sklearn", *(library.package for library in LIBRARIES.values())}


def answers_for(source: Any, model: Ensemble) -> Answers:
    """What answers for the library: the fitted model, or a saved one that it loads again."""
    if isinstance(source, Ensemble):
        raise HandCalcError(
            "verify asks the library for its answer, so it needs the fitted model or its file, "
            "not what `load` returned."
        )
    if model.rounds is None:  # the trees alone
        return Answers(source, model)
    if isinstance(source, dict):
        source = json.dumps(source).encode()
    elif not library_of(source):
        source = saved_bytes(source)
    return LIBRARIES[model.library].answers(source, model)


@contextmanager
def asking() -> Iterator[None]:
    """An error from within a library means that it has no answer. Any other is ours, and stands."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # on feature names
            yield
    except Exception as error:
        if _called_last(error) not in _ASKED:
            raise
        first_line = str(error).partition("\n")[0]
        raise CannotCompare(f"the library raised {type(error).__name__}: {first_line}") from error


def _called_last(error: Exception) -> str | None:
    """The package that our last line called, unless that line raised the error itself."""
    called = None
    for package in reversed(packages_behind(error)):
        if package == "fi_handcalc":
            break
        called = package
    return called


def shuffled_by_scikit_learn(answers: Answers, X: Any, y: Array, options: dict[str, Any]) -> Array:
    """scikit-learn's permutation importance, of the estimator or of the library's margins."""
    model, estimator = answers.model, answers.source
    if sparse.issparse(X):
        raise CannotCompare("scikit-learn does not shuffle sparse data")
    if model.intake.positions:
        raise CannotCompare("the estimator needs the columns that the model has dropped")
    X = aligned(model, X)
    if not hasattr(estimator, "score") or model.intake.misread_by_library:
        labelled = with_classes(Walker(model, X), y)

        def library_margin(X: Any) -> Array:
            with asking():
                return answers.margin(X)

        estimator = DataEstimator(labelled, y, library_margin)
    if has_unsorted_classes(estimator):
        options = options | {"scoring": Scorer(options["scoring"])}
        answers.notes["permutation_importance"] = (
            "the classes put in sorted order first: scikit-learn's own scorers take that "
            "order for granted, and would match probabilities to the wrong classes"
        )
    return permutation_importance(estimator, X, y, **options).importances
