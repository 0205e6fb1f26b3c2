"""Fitting again without some columns, for `drop_column_importance` and `audit`."""

from .problem import NOTHING, Dropped, Fold, Problem, varies
from .refits import Refits

__all__ = ["NOTHING", "Dropped", "Fold", "Problem", "Refits", "varies"]
