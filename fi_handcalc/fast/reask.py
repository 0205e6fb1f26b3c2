"""What shuffling does to the margin of trees that are swept.

Only the trees that ask about a shuffled input change, and in those only some questions.
"""

from collections.abc import Callable

import numpy as np

from ..model.nodes import Array
from .compiling import kernel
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
        readings = questions.readings(forest.inputs(own))
        own_leaves = questions.numbers(readings)
        # The rows stand side by side, once for each repeat. Derived inputs follow the columns.
        shuffled = np.empty((len(forest.needs.inputs), len(donated) * len(own)))
        np.concatenate([each.T for each in donated], axis=1, out=shuffled[:n_columns])
        if forest.needs.derived:
            mixed = np.tile(np.ascontiguousarray(own.T), len(donated))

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


@kernel
def _fill_changes(
    oblivious: bool,
    rulers: Rulers,
    questions: Array,
    trees: Array,
    is_new: Array,
    shuffled: Array,  # (inputs, repeats * rows)
    own_readings: Array,
    own_leaves: Array,
    values: Array,
    changes: Array,  # (repeats, all rows, outputs), filled from row `start` on
    start: int,
    n_rows: int,
) -> None:
    n_repeats, _, n_outputs = changes.shape
    before, none_new = np.zeros((n_outputs, n_rows)), np.zeros_like(is_new)
    add_trees(oblivious, questions, trees, none_new, own_readings, own_leaves, values, before)
    readings = own_readings.copy()
    for repeat in range(n_repeats):
        measure(rulers, is_new, shuffled, repeat * n_rows, n_rows, readings)
        after = np.zeros((n_outputs, n_rows))
        add_trees(oblivious, questions, trees, is_new, readings, own_leaves, values, after)
        change = changes[repeat, start:]
        for row in range(n_rows):
            for k in range(n_outputs):
                change[row, k] = after[k, row] - before[k, row]
