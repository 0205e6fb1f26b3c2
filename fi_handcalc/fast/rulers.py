"""Turn each value into bytes that answer every question about it. A byte is called a reading.

For a number, lay the cuts at which the trees ask about it along a ruler, as marks 0, 1, 2 and so
on. The reading is how many marks the value is beyond, so it goes right at mark m if the reading is
more than m. For a category, the reading is looked up, and has one bit for each of eight splits.
"""

from typing import NamedTuple

import numpy as np

from ..model.nodes import Array, Nodes
from .compiling import inlined, kernel
from .routing import passes, u64

MARKS_AT_ONCE = 8
MOST_MARKS = 248  # so that a reading fits in a byte; an input with more cuts gets several rulers
UNKNOWN, MISSING = -2, -1  # the last two entries of a table, after one for each code


class Rulers(NamedTuple):
    """Those for numbers come first, then those for categories."""

    input: Array  # that each one measures
    marks: Array  # (rulers for numbers, MOST_MARKS), filled up with infinity
    n_marks: Array
    missing_left: Array  # a missing number is then before all the marks, and otherwise beyond
    tables: Array  # (rulers for categories, codes + 2)
    no_category: float  # values up to this one are in none


def lay_out(nodes: Nodes, splits: Array, inputs: Array) -> tuple[Rulers, Array, Array, Array]:
    """The rulers for these splits, which ask about `inputs`; and each split's place on them."""
    is_set = np.isin(splits, np.fromiter(nodes.categories, np.int64))
    cuts, sets = splits[~is_set], splits[is_set]
    ruler = np.empty(len(splits), np.int64)
    mask, mark = np.full(len(splits), 255), np.zeros(len(splits), np.int64)

    # A ruler's questions agree on the input, and on where a missing value goes.
    kind = 2 * inputs[~is_set] + nodes.missing_left[cuts]
    ruler[~is_set], mark[~is_set], kinds, marks, n_marks = _mark_cuts(kind, nodes.cut[cuts])
    number_inputs, missing_left = np.divmod(kinds, 2)

    table, bit, set_inputs = _deal_out(inputs[is_set], 8)
    ruler[is_set], mask[is_set] = len(marks) + table, 1 << bit
    tables = _tables(nodes, sets, table, mask[is_set], len(set_inputs))

    rulers = Rulers(
        np.concatenate([number_inputs, set_inputs]),
        marks,
        n_marks,
        missing_left.astype(bool),
        tables,
        no_category=float(nodes.cut[sets].max(initial=-1)),  # the same at all of a model's sets
    )
    return rulers, ruler, mask, mark


def _deal_out(kind: Array, room: int) -> tuple[Array, Array, Array]:
    """Fill rulers that each hold one kind. Gives each item's ruler and place, and their kinds."""
    order = np.argsort(kind, kind="stable")
    in_order = kind[order]
    place = (np.arange(len(kind)) - np.searchsorted(in_order, in_order)) % room
    ruler = np.cumsum(place == 0) - 1
    back = np.argsort(order, kind="stable")
    return ruler[back], place[back], in_order[place == 0]


def _mark_cuts(kind: Array, cut: Array) -> tuple[Array, Array, Array, Array, Array]:
    """Each question's ruler and mark; then each ruler's kind, marks and number of marks."""
    cuts, cut_number = np.unique(cut, return_inverse=True)
    distinct, of_question = np.unique(kind * len(cuts) + cut_number, return_inverse=True)
    kind, cut_number = np.divmod(distinct, len(cuts))
    ruler, mark, kinds = _deal_out(kind, MOST_MARKS)
    marks = np.full((len(kinds), MOST_MARKS), np.inf)
    marks[ruler, mark] = cuts[cut_number]
    return ruler[of_question], mark[of_question], kinds, marks, np.bincount(ruler)


def _tables(nodes: Nodes, sets: Array, table: Array, mask: Array, n_tables: int) -> Array:
    """Every bit starts as "right", and is cleared for what its split sends left."""
    listed = [nodes.categories[node] for node in sets.tolist()]
    codes = np.concatenate([*listed, np.zeros(0, np.int64)])
    owner = np.repeat(np.arange(len(sets)), [len(each) for each in listed])
    tables = np.full((n_tables, codes.max(initial=0) + 3), 255, np.uint8)
    cleared = (255 - mask).astype(np.uint8)
    np.bitwise_and.at(tables, (table[owner], codes), cleared[owner])
    left = nodes.missing_left[sets]
    np.bitwise_and.at(tables[:, MISSING], table[left], cleared[left])
    return tables


@inlined
def goes_right(reading: int, mask: int, mark: int) -> np.bool_:
    return np.uint8(reading & mask) > mark


@kernel
def measure(rulers: Rulers, is_new: Array, inputs: Array, readings: Array) -> None:
    """Fill the new lines of `readings`, (rulers, rows or more), from `inputs`, (inputs, rows)."""
    n_rows = inputs.shape[1]
    scratch, looked_up = np.empty(n_rows, np.int64), -1
    for ruler in range(len(readings)):
        if not is_new[ruler]:
            continue
        input = rulers.input[ruler]
        x, reading = inputs[input], readings[ruler]
        if ruler < len(rulers.marks):
            marks, n_marks = rulers.marks[ruler], rulers.n_marks[ruler]
            _count_marks(x, marks, n_marks, rulers.missing_left[ruler], scratch, reading)
            continue
        table = rulers.tables[ruler - len(rulers.marks)]
        if input != looked_up:  # an input's tables are adjacent, and take the same entries
            _find_entries(x, rulers.no_category, len(table), scratch)
            looked_up = input
        for row in range(u64(n_rows)):
            reading[row] = table[u64(scratch[row])]


@inlined
def _count_marks(
    x: Array, marks: Array, n_marks: int, missing_left: bool, beyond: Array, reading: Array
) -> None:
    """Counting is quicker than a search, since many rows are counted in one step."""
    n_rows, lowest = u64(len(beyond)), marks[0]
    for row in range(n_rows):
        beyond[row] = 0
    for start in range(0, n_marks, MARKS_AT_ONCE):
        some = marks[start:]
        for row in range(n_rows):
            count = 0
            for i in range(MARKS_AT_ONCE):
                count += not passes(x[row], some[i], False)
            beyond[row] += count
    for row in range(n_rows):  # so far a missing value is beyond every mark
        reading[row] = 0 if passes(x[row], lowest, missing_left) else beyond[row]


@inlined
def _find_entries(x: Array, no_category: float, n_entries: int, entries: Array) -> None:
    unknown, missing = n_entries + UNKNOWN, n_entries + MISSING
    for row in range(u64(len(entries))):
        value = x[row]
        other = missing if value != value else unknown
        entries[row] = np.int64(value if (value > no_category) & (value < unknown) else other)
