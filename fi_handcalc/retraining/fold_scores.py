"""One score for all the test rows of a fold."""

from typing import Any

import numpy as np

from ..errors import HandCalcError
from .folds import Fold
from .problem import Columns, Problem
from .row_scores import formula_for, log_loss


def fold_score(problem: Problem, model: Any, fold: Fold, dropped: Columns) -> float:
    """The job that scores a fold's test rows."""
    y, weight = problem.y[fold.test], problem.score_weight(fold.test)
    if formula_for(problem) is log_loss and y.ndim > 1:
        # scikit-learn's log loss would take the label columns for classes that exclude each other.
        predictions = problem.predictions(model, fold.test, dropped)
        of_rows = log_loss(predictions, np.arange(len(y)), y, np.ones(len(y)))
        score = float(np.average(of_rows, weights=weight))
    else:
        score = problem.scorer(model, problem.take(fold.test, dropped), y, weight)
    if not np.isfinite(score):
        raise undefined_score(fold)
    return score


def undefined_score(fold: Fold) -> HandCalcError:
    return HandCalcError(
        f"The score of a fold of {len(fold.test)} rows is not defined. "
        "Use larger or stratified folds, or the default `scoring`."
    )
