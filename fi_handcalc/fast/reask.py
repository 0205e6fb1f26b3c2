"""What shuffling does to the margin of trees that are swept.

Only the trees that ask about a shuffled input change, and in those only some questions.
"""

from collections.abc import Callable

import numpy as np

from ..model.nodes import Array
from .compiling import inlined, kernel
from .routing import u64
from .rulers import Rulers, measure
from .sweep import add_trees
from .walker import Forest


def reask(forest: Forest, values: Array, moved_by_group: list[Array]) -> Callable[..., None]:
    """A function that fills in the changes for some rows, from their own and donated columns."""
    questions, n_columns = forest.questions, len(forest.needs.columns)
    assert questions
    concerned = []  # for each group: the rulers that it moves, and the trees that use them
    for moved in moved_by_group:
        is_moved = np.zeros(len(forest.needs.inputs), bool)
        is_moved[moved] = True
        is_new = is_moved[questions.rulers.input]
        concerned.append((is_new, questions.trees_asking(is_new)))

    def fill(own: Array, donated: list[Array], changes: Array, rows: slice) -> None:
        own_readings = questions.readings(forest.inputs(own))
        own_leaves = questions.numbers(own_readings)
        # The rows stand side by side, once for each repeat, so that a question is put only once.
        n_repeats, width = len(donated), own_readings.shape[1]
        readings = np.tile(own_readings, n_repeats)
        shuffled = _side_by_side(donated, len(forest.needs.inputs), width)
        if forest.needs.derived:
            mixed = _side_by_side([own] * n_repeats, n_columns, width)

        for group, moved in enumerate(moved_by_group):
            if moved[-1] >= n_columns:  # derive anew, with only this group's columns shuffled
                columns, derived = moved[moved < n_columns], moved[moved >= n_columns] - n_columns
                kept = mixed[columns]
                mixed[columns] = shuffled[columns]
                forest.derive(derived, mixed, shuffled[n_columns:])
                mixed[columns] = kept
            is_new, trees = concerned[group]
            _fill_changes(
                questions.oblivious, questions.rulers, questions.list, trees, is_new,
                shuffled, readings, own_leaves, values, changes[group], rows.start, len(own),
            )  # fmt: skip

    return fill


def _side_by_side(versions: list[Array], n_lines: int, width: int) -> Array:
    """(lines, versions * width), from (rows, columns) each. The rest is filled with 0."""
    joined = np.zeros((n_lines, len(versions), width))
    for i, version in enumerate(versions):
        n_rows, n_columns = version.shape
        joined[:n_columns, i, :n_rows] = version.T
    return joined.reshape(n_lines, -1)


@kernel
def _fill_changes(
    oblivious: bool,
    rulers: Rulers,
    questions: Array,
    trees: Array,
    is_new: Array,
    shuffled: Array,  # (inputs, repeats * width)
    readings: Array,  # (rulers, repeats * width): the rows' own, and left so
    own_leaves: Array,  # (all trees, width)
    values: Array,
    changes: Array,  # (repeats, all rows, outputs), filled from row `start` on
    start: int,
    n_rows: int,
) -> None:
    n_repeats, _, n_outputs = changes.shape
    width = own_leaves.shape[1]
    before, after = np.zeros((n_outputs, width)), np.zeros((n_outputs, n_repeats * width))
    none_new = np.zeros_like(is_new)
    add_trees(oblivious, questions, trees, none_new, readings, own_leaves, values, before)

    new = np.flatnonzero(is_new)
    kept = np.empty((len(new), readings.shape[1]), readings.dtype)
    for i, ruler in enumerate(new):
        _copy(readings[ruler], kept[i])
    measure(rulers, is_new, shuffled, readings)
    add_trees(oblivious, questions, trees, is_new, readings, own_leaves, values, after)
    for i, ruler in enumerate(new):
        _copy(kept[i], readings[ruler])

    for repeat in range(n_repeats):
        for k in range(n_outputs):
            change, total = changes[repeat, start:], after[k, repeat * width :]
            for row in range(n_rows):
                change[row, k] = total[row] - before[k, row]


@inlined
def _copy(source: Array, target: Array) -> None:
    for i in range(u64(len(source))):  # quicker than numba's own `target[:] = source`
        target[i] = source[i]
