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
    without = f" without {[problem.names[i] for i in sorted(dropped)][:10]}" if dropped else ""
    advice = "The estimator has to work with fit(X, y) on this table."
    if "sample_weight" in str(error):
        advice = "Leave out sample_weight, or pass an estimator that takes it."
    elif "stopping" in str(error) or "use_best_model" in str(error):
        advice = "Inside this wrapper, set the number of rounds in place of early stopping."
    elif (text := tables.text_columns(problem.X)) and not dropped:
        needs = [library.refit.TEXT_ADVICE for library in LIBRARIES.values()]
        advice = (
            f"The columns {text[:10]} hold text. Convert them with astype('category'), or "
            f"encode them in a Pipeline. {'; '.join(filter(None, needs))}."
        )
    return HandCalcError(
        f"Fitting and scoring{without} failed. {advice}\n"
        f"The error was {type(error).__name__}: {error!s:.500}"
    )
