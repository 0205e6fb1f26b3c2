"""Fitting again without some columns, for `drop_column_importance` and `audit`."""

from .fold_scores import fold_score
from .folds import Fold, make_folds
from .problem import NOTHING, Columns, Problem
from .quiet import quietly
from .refits import Refits
from .small_folds import SmallFolds

__all__ = [
    "NOTHING",
    "Columns",
    "Fold",
    "Problem",
    "Refits",
    "SmallFolds",
    "fold_score",
    "make_folds",
    "quietly",
]
