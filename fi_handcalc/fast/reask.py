"""What shuffling does to the margin of oblivious trees.

Only the trees that ask about a shuffled input change, and in those only the bits of those levels.
"""

from collections.abc import Callable

import numpy as np

from ..model.nodes import Array
from .compiling import kernel
from .lookups import look_up
from .oblivious import BLOCK, Levels, add_four, question, u32
from .routing import passes, u64
from .walker import Forest


def reask(forest: Forest, values: Array, moved_by_group: list[Array]) -> Callable[..., None]:
    """A function that fills in the changes for some rows, from their own and donated columns."""
    levels, n_columns = forest.levels, len(forest.needs.columns)
    depth = np.arange(levels.input.shape[1])
    is_level = depth < levels.height[:, None]
    bit_of_level = is_level << np.maximum(levels.height[:, None] - 1 - depth, 0)
    concerned = []  # for each group: the trees that ask about it, and the bits of those questions
    for moved in moved_by_group:
        is_moved = np.zeros(len(forest.needs.inputs), bool)
        is_moved[moved] = True
        bits = (is_moved[levels.input] * bit_of_level).sum(axis=1)
        concerned.append((np.flatnonzero(bits), bits))

    def fill(own: Array, donated: list[Array], changes: Array, rows: slice) -> None:
        # The rows stand side by side once as they are, and then once for each repeat.
        n_versions = 1 + len(donated)
        shuffled = np.hstack([version.T for version in (own, *donated)])
        own_inputs = forest.inputs(own).astype(np.float32, order="C", copy=False)
        own_leaves = forest.leaves(own_inputs)
        inputs = np.tile(own_inputs, n_versions)
        columns = np.tile(np.ascontiguousarray(own.T), n_versions) if forest.lookups else inputs

        for group, moved in enumerate(moved_by_group):
            moved_columns = moved[moved < n_columns]
            inputs[moved_columns] = shuffled[moved_columns]
            if forest.lookups:  # these need the categories' hashes in full, not as float32
                columns[moved_columns] = shuffled[moved_columns]
                moved_lookups = moved[len(moved_columns) :] - n_columns
                look_up(forest.lookups, moved_lookups, columns, inputs[n_columns:])
                _put_back(columns, moved_columns, own.T)
            sums = np.zeros((forest.n_outputs, inputs.shape[1]))
            trees, bits = concerned[group]
            _add_reasked(levels, trees, bits, values, own_leaves, inputs, sums)
            _put_back(inputs, moved, own_inputs)
            by_version = sums.T.reshape(n_versions, len(own), -1)
            np.subtract(by_version[1:], by_version[0], out=changes[group, :, rows])

    return fill


def _put_back(versions: Array, places: Array, own: Array) -> None:
    """Give every version the rows' own values at these places."""
    versions.reshape(len(own), -1, own.shape[1])[places] = own[places, None]


@kernel
def _add_reasked(
    levels: Levels,
    trees: Array,
    bits: Array,  # for each tree, those of its leaves' numbers that are asked again
    values: Array,
    own_leaves: Array,  # (all trees, rows)
    inputs: Array,  # (inputs, versions * rows)
    sums: Array,  # (outputs, versions * rows)
) -> None:
    all_rows, leaves = own_leaves.shape[1], np.empty((4, BLOCK), u32)
    for first in range(0, all_rows, BLOCK):
        n_rows = min(BLOCK, all_rows - first)
        for done in range(0, len(trees), 4):
            some = trees[done : done + 4]
            for start in range(first, inputs.shape[1], all_rows):  # this block in each version
                for i, tree in enumerate(some):
                    first_leaf, kept = u32(levels.first_leaf[tree]), u32(~bits[tree])
                    for row in range(u64(n_rows)):
                        number = u32(own_leaves[tree, u64(first) + row] - first_leaf)
                        leaves[i, row] = first_leaf + u32(number & kept)
                    for level in range(levels.height[tree]):
                        bit = u32(1 << (levels.height[tree] - 1 - level))
                        if bit & bits[tree]:
                            asked, cut, missing_left = question(levels, tree, level)
                            for row in range(u64(n_rows)):
                                left = passes(inputs[asked, u64(start) + row], cut, missing_left)
                                leaves[i, row] += u32(0) if left else bit
                add_four(leaves, len(some), values, sums, start, n_rows)
