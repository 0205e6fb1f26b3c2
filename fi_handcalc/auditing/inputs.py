"""What the audit asks of a table."""

from ..errors import HandCalcError
from ..retraining import Problem
from ..retraining.tables import varies
from . import misread

MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000


def check_table(problem: Problem) -> None:
    rows, columns = problem.X.shape
    if columns > MAX_COLUMNS:
        raise HandCalcError(
            f"X has {columns:,} columns, and the audit takes up to {MAX_COLUMNS:,}. Leave out "
            "those that the model never uses (see `importances`), or pass a Pipeline and the "
            "few columns from which it makes the many."
        )
    if rows * columns > MAX_CELLS:
        raise HandCalcError(
            f"X has {rows:,} rows by {columns:,} columns, and the audit takes up to "
            f"{MAX_CELLS:,} cells. Pass a sample of {MAX_CELLS // columns:,} rows or fewer."
        )
    if not varies(problem.X):
        raise HandCalcError("Every column of X is constant. Pass columns that vary.")
    if (problem.y == problem.y[0]).all():
        raise HandCalcError("y has only one value. Pass a target that varies.")
    misread.refuse_respelled_classes(problem)
