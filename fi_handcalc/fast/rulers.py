"""Turn each number into one byte that answers every question about it.

Lay the cuts at which the trees ask about an input along a ruler, as marks 0, 1, 2 and so on. A
value's rank is how many marks it is beyond. It goes right at mark m if its rank is more than m.
"""

from typing import NamedTuple

import numpy as np

from ..model.nodes import Array
from .compiling import kernel
from .routing import passes, u64

MARKS_AT_ONCE = 8
MOST_MARKS = 248  # so that a rank fits in a byte; an input with more cuts gets several rulers


class Rulers(NamedTuple):
    input: Array  # that each ruler measures
    missing_left: Array  # a missing value is then before all of its marks, and otherwise beyond
    marks: Array  # (rulers, MOST_MARKS), filled up with infinity
    n_marks: Array


def lay_out(input: Array, cut: Array, missing_left: Array) -> tuple[Rulers, Array, Array]:
    """The rulers for these questions, and each question's ruler and mark."""
    cuts, cut_number = np.unique(cut, return_inverse=True)
    kind = 2 * input + missing_left  # questions of one kind can share a ruler
    distinct, of_question = np.unique(kind * len(cuts) + cut_number, return_inverse=True)
    kind, cut_number = np.divmod(distinct, len(cuts))

    place_in_kind = np.arange(len(kind)) - np.searchsorted(kind, kind)
    mark = place_in_kind % MOST_MARKS
    ruler = np.cumsum(mark == 0) - 1
    n_marks = np.bincount(ruler)
    marks = np.full((len(n_marks), MOST_MARKS), np.inf)
    marks[ruler, mark] = cuts[cut_number]
    input, missing_left = np.divmod(kind[mark == 0], 2)
    rulers = Rulers(input, missing_left.astype(bool), marks, n_marks)
    return rulers, ruler[of_question], mark[of_question]


@kernel
def measure(rulers: Rulers, is_new: Array, inputs: Array, first: int, n: int, ranks: Array) -> None:
    """Fill the new lines of `ranks`, (rulers, rows), from `n` rows of `inputs`, from `first` on.

    Counting the marks is quicker than searching among them, since many rows are counted in a step.
    """
    beyond = np.empty(n, np.int64)
    for ruler in range(len(ranks)):
        if not is_new[ruler]:
            continue
        x, marks = inputs[rulers.input[ruler], first:], rulers.marks[ruler]
        for row in range(u64(n)):
            beyond[row] = 0
        for start in range(0, rulers.n_marks[ruler], MARKS_AT_ONCE):
            some = marks[start:]
            for row in range(u64(n)):
                count = 0
                for i in range(MARKS_AT_ONCE):
                    count += not passes(x[row], some[i], False)
                beyond[row] += count
        lowest, missing_left = marks[0], rulers.missing_left[ruler]
        for row in range(u64(n)):  # so far a missing value is beyond every mark
            ranks[ruler, row] = 0 if passes(x[row], lowest, missing_left) else beyond[row]
