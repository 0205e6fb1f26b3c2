"""Oblivious trees need no walk: a row's answers, read as bits, are its leaf's number.

See lesson 05. All rows get the same question, so the processor asks many of them in one step.
"""

from typing import NamedTuple

import numpy as np

from ..model.nodes import Array, Nodes
from .compiling import inlined, kernel
from .routing import passes, u64

BLOCK = 512  # rows that are asked together
u32 = np.uint32


class Levels(NamedTuple):
    """The question on each level of each tree, from the top: each is (trees, levels)."""

    input: Array
    cut: Array  # float32, as CatBoost's borders and values are
    missing_left: Array
    height: Array  # (trees,)
    first_leaf: Array  # (trees,)


def pack_levels(nodes: Nodes, inputs: Array, heights: Array) -> Levels:
    roots = nodes.roots
    depth = np.minimum(np.arange(heights.max()), heights[:, None])
    first_on_level = roots[:, None] + 2**depth - 1
    return Levels(
        input=np.searchsorted(inputs, nodes.input[first_on_level]).astype(u32),
        cut=nodes.cut[first_on_level].astype(np.float32),
        missing_left=nodes.missing_left[first_on_level],
        height=heights,
        first_leaf=roots + 2**heights - 1,
    )


@kernel
def number_leaves(levels: Levels, trees: Array, inputs: Array, first: int, leaves: Array) -> None:
    """Fill `leaves`, (trees, rows), for the rows of `inputs`, (inputs, rows), from `first` on."""
    start = u64(first)
    n_rows = u64(min(leaves.shape[1], inputs.shape[1] - first))
    for i in range(len(trees)):
        tree = trees[i]
        height, first_leaf = levels.height[tree], u32(levels.first_leaf[tree])
        for row in range(n_rows):
            leaves[i, row] = first_leaf
        # Two levels at a time, to go over the rows half as often. A level past the last adds 0.
        for upper in range(0, height, 2):
            lower = min(upper + 1, height - 1)
            upper_bit = u32(1 << (height - 1 - upper))
            lower_bit = u32(upper_bit >> 1)
            a, a_cut, a_missing = question(levels, tree, upper)
            b, b_cut, b_missing = question(levels, tree, lower)
            for row in range(n_rows):
                from_a = u32(0) if passes(inputs[a, start + row], a_cut, a_missing) else upper_bit
                from_b = u32(0) if passes(inputs[b, start + row], b_cut, b_missing) else lower_bit
                leaves[i, row] += u32(from_a | from_b)


@inlined
def question(levels: Levels, tree: int, level: int) -> tuple[int, float, bool]:
    return levels.input[tree, level], levels.cut[tree, level], levels.missing_left[tree, level]


@kernel
def add_trees(levels: Levels, trees: Array, values: Array, inputs: Array, sums: Array) -> None:
    """Add the leaves that the rows reach in these trees to `sums`, (outputs, rows)."""
    leaves = np.empty((4, BLOCK), u32)
    for first in range(0, inputs.shape[1], BLOCK):
        for done in range(0, len(trees), 4):
            some = trees[done : done + 4]
            number_leaves(levels, some, inputs, first, leaves)
            n_rows = min(BLOCK, inputs.shape[1] - first)
            add_four(leaves, len(some), values, sums, first, n_rows)


@kernel
def add_four(
    leaves: Array, n_trees: int, values: Array, sums: Array, first: int, n_rows: int
) -> None:
    """Add the leaves of up to four trees to the sums of the rows from `first` on."""
    for k in range(len(sums)):
        total, value = sums[k, first : first + n_rows], values[k]
        if n_trees == 4:  # a total is then fetched and stored once for all of them
            for row in range(n_rows):
                a, b, c, d = leaves[0, row], leaves[1, row], leaves[2, row], leaves[3, row]
                total[row] = total[row] + value[a] + value[b] + value[c] + value[d]
        else:
            for i in range(n_trees):
                for row in range(n_rows):
                    total[row] += value[leaves[i, row]]
