"""Turn an error from a fit into a refusal that names the likeliest way out."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import HandCalcError
from ..libraries import LIBRARIES
from . import tables
from .problem import Columns, Problem


@contextmanager
def explained(problem: Problem, dropped: Columns) -> Iterator[None]:
    try:
        yield
    except HandCalcError:
        raise
    except Exception as error:
        raise _failure(problem, error, dropped) from error


def _failure(problem: Problem, error: Exception, dropped: Columns) -> HandCalcError:
    """A library's error from a fit or a prediction, with the likeliest way out."""
    without = ""
    if dropped:
        names = [problem.names[column] for column in sorted(dropped)]
        without = f" without {names[:10]}"
    return HandCalcError(
        f"Fitting and scoring{without} failed. {_advice(problem, str(error), dropped)}\n"
        f"The error was {type(error).__name__}: {error!s:.500}"
    )


def _advice(problem: Problem, message: str, dropped: Columns) -> str:
    if "sample_weight" in message:
        return "Leave out sample_weight, or pass an estimator that takes it."
    if "stopping" in message or "use_best_model" in message:
        return "Inside this wrapper, set the number of rounds in place of early stopping."
    text_columns = tables.text_columns(problem.X)
    if text_columns and not dropped:  # with columns dropped, a fit on all of them has worked
        of_libraries = [library.refit.TEXT_ADVICE for library in LIBRARIES.values()]
        needs = [advice for advice in of_libraries if advice]
        return (
            f"The columns {text_columns[:10]} hold text. Convert them with astype('category'), or "
            f"encode them in a Pipeline. {'; '.join(needs)}."
        )
    return "The estimator has to work with fit(X, y) on this table."
