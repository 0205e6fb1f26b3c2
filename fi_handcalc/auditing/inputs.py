"""What the audit asks of a table, and which of its columns make up each feature."""

from typing import Any

from ..errors import HandCalcError
from ..retraining import NOTHING, Columns, Problem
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


def features_of(problem: Problem, feature_groups: Any) -> tuple[dict[str, Columns], list[int]]:
    """The report's features, and the numbers of those that the user named."""
    if feature_groups is None:
        return problem.features(), []
    named = problem.features(feature_groups)
    taken = NOTHING
    for label, columns in named.items():
        if shared := taken & columns:
            raise HandCalcError(
                f"{problem.names[min(shared)]!r} is in {label!r} and in another of feature_groups, "
                "so it could not go with one and stay with the other. Put it in only one, or "
                "compare such sets with drop_column_importance."
            )
        taken |= columns
    others = {name: own for name, own in problem.features().items() if not own & taken}
    if clash := named.keys() & others.keys():
        raise HandCalcError(f"{min(clash)!r} names both a feature group and a column. Rename one.")
    return named | others, list(range(len(named)))
