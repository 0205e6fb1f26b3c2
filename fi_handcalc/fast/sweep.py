"""Find the leaves of small or oblivious trees by asking every row every question.

That is more questions than a walk asks. But a reading and a leaf's number are a byte each, so the
processor asks dozens of rows in one step. A tree's leaves are numbered from left to right.
"""

import numpy as np

from ..model.nodes import Array
from .compiling import inlined, kernel
from .routing import u64
from .rulers import goes_right

TREE = np.dtype(
    [
        ("index", "i8"),
        ("output", "i8"),
        ("start", "i8"),  # its questions, in the list of all
        ("stop", "i8"),
        ("first_leaf", "i8"),  # among the leaves of all trees
    ]
)


def question_type(number: np.dtype) -> np.dtype:
    """Below a split are the leaves `first` to `last`. Those from `middle` on are to its right."""
    leaves = [("first", number), ("middle", number), ("last", number)]
    return np.dtype([("ruler", "u4"), ("mask", "u1"), ("mark", "u1"), *leaves], align=True)


@inlined
def _ask_splits(questions: Array, is_new: Array, readings: Array, numbers: Array) -> None:
    """Each split sends the rows below it to the first leaf of one side, and its children go on.

    Only a question on a new ruler is asked, and then all those below it.
    """
    unsettled = -1  # the last leaf below a question that was asked
    for question in questions:
        ruler, mask, mark = question.ruler, question.mask, question.mark
        first, middle, last = question.first, question.middle, question.last
        if is_new[ruler] or first <= unsettled:
            unsettled = max(unsettled, last)
            for row in range(u64(len(numbers))):
                number = numbers[row]
                side = middle if goes_right(readings[ruler, row], mask, mark) else first
                numbers[row] = side if (first <= number) & (number <= last) else number


@inlined
def _ask_levels(questions: Array, is_new: Array, readings: Array, numbers: Array) -> None:
    """In an oblivious tree each answer is one bit of the leaf's number. See lesson 05."""
    for question in questions:
        ruler, mask, mark, bit = question.ruler, question.mask, question.mark, question.middle
        if is_new[ruler]:
            for row in range(u64(len(numbers))):
                number = numbers[row]
                right = goes_right(readings[ruler, row], mask, mark)
                numbers[row] = number | bit if right else number & ~bit


@kernel
def _ask(oblivious: bool, questions: Array, is_new: Array, readings: Array, numbers: Array) -> None:
    """Bring `numbers`, the rows' leaves in one tree, up to date with the rulers that are new."""
    if oblivious:
        _ask_levels(questions, is_new, readings, numbers)
    else:
        _ask_splits(questions, is_new, readings, numbers)


@kernel
def find_numbers(
    oblivious: bool, questions: Array, trees: Array, is_new: Array, readings: Array, numbers: Array
) -> None:
    for tree in trees:
        _ask(oblivious, questions[tree.start : tree.stop], is_new, readings, numbers[tree.index])


@kernel
def name_leaves(trees: Array, leaf_nodes: Array, numbers: Array, leaves: Array) -> None:
    """Fill `leaves`, (trees, rows), with the node that each number stands for."""
    for tree in range(len(trees)):
        nodes = leaf_nodes[trees[tree].first_leaf :]
        for row in range(u64(leaves.shape[1])):
            leaves[tree, row] = nodes[numbers[tree, row]]


@kernel
def add_trees(
    oblivious: bool,
    questions: Array,
    trees: Array,  # sorted by output
    is_new: Array,  # for each ruler
    readings: Array,  # (rulers, rows or more)
    known: Array,  # (all trees, rows): the numbers before the new readings; or empty
    values: Array,  # (values in a leaf, leaves)
    sums: Array,  # (outputs, rows), or the same rows several times over
) -> None:
    """Add the leaves that the rows reach in these trees to `sums`."""
    n_rows, width = known.shape[1], sums.shape[1]
    numbers = np.zeros((4, width), known.dtype)
    for done in range(0, len(trees), 4):
        some = trees[done : done + 4]
        for i, tree in enumerate(some):
            index = tree.index  # read here, so that the loop below can copy many rows in a step
            for start in range(0, width, n_rows):
                for row in range(u64(n_rows)):
                    numbers[i, u64(start) + row] = known[index, row] if len(known) else 0
            _ask(oblivious, questions[tree.start : tree.stop], is_new, readings, numbers[i])
        for k in range(len(values)):
            _add_leaves(some, numbers, values[k], sums[k:])


@inlined
def _add_leaves(trees: Array, numbers: Array, value: Array, sums: Array) -> None:
    n_rows = u64(sums.shape[1])
    if len(trees) == 4 and trees[0].output == trees[3].output:
        total = sums[trees[0].output]  # which is then fetched and stored once for all four
        a, b = value[trees[0].first_leaf :], value[trees[1].first_leaf :]
        c, d = value[trees[2].first_leaf :], value[trees[3].first_leaf :]
        for row in range(n_rows):
            first_two = a[numbers[0, row]] + b[numbers[1, row]]
            total[row] += first_two + (c[numbers[2, row]] + d[numbers[3, row]])
    else:
        for i, tree in enumerate(trees):
            total, own = sums[tree.output], value[tree.first_leaf :]
            for row in range(n_rows):
                total[row] += own[numbers[i, row]]
