"""Compare a number worked out by hand with the library's, or a learner's answer with ours."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

_LABELLED = pd.Series | Mapping


def _paired(one: Any, other: Any) -> tuple[Any, Any]:
    """Line labelled values up. A feature that one side leaves out counts as 0, as in get_score."""
    if isinstance(one, _LABELLED) and isinstance(other, _LABELLED):
        one, other = pd.Series(one), pd.Series(other)
        labels = one.index.append(other.index).unique()
        return one.reindex(labels, fill_value=0), other.reindex(labels, fill_value=0)
    return one, other


def _same(one: Any, other: Any, tolerance: float) -> bool:
    """Equal, or as numbers within `tolerance` of the largest value of `other`."""
    one, other = (np.squeeze(np.asarray(each)) for each in _paired(one, other))
    if one.shape != other.shape or one.size == 0:
        return False
    if one.dtype.kind not in "fiub" or other.dtype.kind not in "fiub":
        return bool(one.tolist() == other.tolist())
    error = np.abs(one.astype(float) - other.astype(float))
    return bool((error <= tolerance * np.abs(other.astype(float)).max()).all())


def _side_by_side(one: Any, other: Any, sides: tuple[str, str], decimals: int) -> str:
    ours, theirs = np.ravel(one), np.ravel(other)
    if {ours.dtype.kind, theirs.dtype.kind} in ({"f", "i"}, {"f", "u"}):
        ours, theirs = ours.astype(float), theirs.astype(float)
    rows, size = dict(zip(sides, (ours, theirs), strict=True)), len(theirs)
    if isinstance(one, pd.Series) and len(one) == size:
        rows = {"": one.index.to_numpy(str)} | rows
        if size > 6:  # do not spend the few columns on unused features
            rows = {side: row[(ours != 0) | (theirs != 0)] for side, row in rows.items()}
    cells = {
        side: [f"{v:z.{decimals}f}" if isinstance(v, float) else str(v) for v in row[:6].tolist()]
        for side, row in rows.items()
    }
    if size == 1 == len(ours):
        return ": " + ", ".join(f"{side} {cells[side][0]}" for side in sides)
    width = max((len(cell) for row in cells.values() for cell in row), default=0)
    lines = [f"{side:>11}" + "".join(f"  {c:>{width}}" for c in row) for side, row in cells.items()]
    return "\n".join([f" ({size:,} values)" if size > 6 else "", *lines])


def check(
    what: str,
    by_hand: Any,
    library: Any,
    *,
    sides: tuple[str, str] = ("by hand", "library"),
    tolerance: float = 1e-5,
    decimals: int = 2,
) -> None:
    """Show a value worked out by hand beside the library's, and raise if they differ.

    The default tolerance, relative to the largest value, allows for float32 rounding. `sides`
    names the two, if they are something else.

    >>> check("rows", 508 + 1289, 1797)
    ✓ rows: by hand 1797, library 1797
    """
    by_hand, library = _paired(by_hand, library)
    agree = _same(by_hand, library, tolerance)
    text = what + _side_by_side(by_hand, library, sides, decimals if agree else 8)
    if not agree:
        raise AssertionError(f"✗ {text}")
    print(f"✓ {text}")


class Exercise:
    """An answer that the lesson computed, and a hint for those who get another.

    >>> exercise = Exercise(answer=len("gain"), hint="Count the letters.")
    >>> exercise.check(...)
    Not tried yet. Replace the three dots with your answer, and run the cell again.
    >>> exercise.check(5)
    Not yet. Hint: Count the letters.
    >>> exercise.check(4)
    Right.
    """

    def __init__(self, *, answer: Any, hint: str, tolerance: float = 1e-3) -> None:
        self._answer, self._hint, self._tolerance = answer, hint, tolerance

    def _is_right(self, attempt: Any) -> bool:
        try:
            return _same(attempt, self._answer, self._tolerance)
        except (ValueError, TypeError):  # an attempt that is not even the right kind of thing
            return False

    def check(self, attempt: Any) -> None:
        """Say whether `attempt` is untried, wrong or right. It never raises."""
        if attempt is ...:
            print("Not tried yet. Replace the three dots with your answer, and run the cell again.")
        else:
            print("Right." if self._is_right(attempt) else f"Not yet. Hint: {self._hint}")

    def confirm(self, solution: Any) -> None:
        """Silent, unless the lesson's own solution is wrong."""
        if not self._is_right(solution):
            raise AssertionError(f"The solution gives {solution!r}, not {self._answer!r}.")
