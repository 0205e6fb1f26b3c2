"""A model's trees as lists of questions, for the kernels of `sweep.py`."""

import numpy as np

from ..model.nodes import Array, Nodes
from .rulers import lay_out, measure
from .sweep import TREE, add_trees, find_numbers, name_leaves, question_type

MOST_LEAVES = 256  # that a byte can number
MOST_TABLE_BITS = 2**26
ROWS_IN_A_STEP = 64  # rows left over would be asked one by one, so spare ones are added

# The splits that ask, and for each its `first`, `middle` and `last`; then the leaves, in order.
Listing = tuple[Array, tuple[Array, Array, Array], Array]


def suits_a_sweep(nodes: Nodes, oblivious: bool) -> bool:
    """Large trees are quicker to walk, and very high codes would make the rulers' tables huge."""
    if np.isnan(nodes.cut[nodes.is_split]).any():  # such a cut has no place on a ruler
        return False
    if oblivious:
        return True
    most_nodes = np.bincount(nodes.tree).max()
    highest_code = int(np.concatenate([[0], *nodes.categories.values()]).max())
    return most_nodes < 2 * MOST_LEAVES and len(nodes.categories) * highest_code < MOST_TABLE_BITS


class Questions:
    """`needed` are the inputs that the data will hold. `inputs` are (needed inputs, rows)."""

    def __init__(self, nodes: Nodes, oblivious: bool, outputs: Array, needed: Array) -> None:
        self.oblivious = oblivious
        listing = _list_levels if oblivious else _list_splits
        splits, (first, middle, last), self.leaf_nodes = listing(nodes)
        places = np.searchsorted(needed, nodes.input[splits])
        self.rulers, ruler, mask, mark = lay_out(nodes, splits, places)
        self.every_ruler = np.ones(len(self.rulers.input), bool)

        self.number_type = np.min_scalar_type(last.max(initial=0))
        self.list = np.empty(len(splits), question_type(self.number_type))
        self.list["ruler"], self.list["mask"], self.list["mark"] = ruler, mask, mark
        self.list["first"], self.list["middle"], self.list["last"] = first, middle, last
        self._tree, self._ruler = nodes.tree[splits], ruler

        each_tree = np.arange(len(outputs))
        self.trees = np.empty(len(outputs), TREE)
        self.trees["index"], self.trees["output"] = each_tree, outputs
        self.trees["start"] = np.searchsorted(self._tree, each_tree, "left")
        self.trees["stop"] = np.searchsorted(self._tree, each_tree, "right")
        self.trees["first_leaf"] = np.searchsorted(nodes.tree[self.leaf_nodes], each_tree)
        self._by_output = self.trees[np.argsort(outputs, kind="stable")]

    def trees_asking(self, is_new: Array) -> Array:
        """The trees that use one of the new rulers, sorted by output."""
        asks = np.zeros(len(self.trees), bool)
        asks[self._tree[is_new.take(self._ruler)]] = True
        return self._by_output[asks[self._by_output["index"]]]

    def readings(self, inputs: Array) -> Array:
        """(rulers, rows and spare ones)"""
        n_rows = inputs.shape[1]
        n_spare = -n_rows % ROWS_IN_A_STEP
        readings = np.zeros((len(self.every_ruler), n_rows + n_spare), np.uint8)
        measure(self.rulers, self.every_ruler, np.ascontiguousarray(inputs), readings)
        return readings

    def numbers(self, readings: Array) -> Array:
        """The number of the leaf that each row reaches in each tree, (trees, rows and spare)."""
        numbers = np.zeros((len(self.trees), readings.shape[1]), self.number_type)
        find_numbers(self.oblivious, self.list, self.trees, self.every_ruler, readings, numbers)
        return numbers

    def leaves(self, inputs: Array) -> Array:
        """The same leaves as nodes, (trees, rows)."""
        leaves = np.empty((len(self.trees), inputs.shape[1]), np.uint32)
        name_leaves(self.trees, self.leaf_nodes, self.numbers(self.readings(inputs)), leaves)
        return leaves

    def sums(self, inputs: Array, leaf_values: Array, n_outputs: int) -> Array:
        """The sum of the leaves that each row reaches, (outputs, rows)."""
        readings = self.readings(inputs)
        none_known = np.empty((0, readings.shape[1]), self.number_type)
        sums = np.zeros((n_outputs, readings.shape[1]))
        add_trees(
            self.oblivious, self.list, self._by_output, self.every_ruler,
            readings, none_known, leaf_values, sums,
        )  # fmt: skip
        return sums[:, : inputs.shape[1]]


def _list_splits(nodes: Nodes) -> Listing:
    """A split comes before all that is below it, and its left side before its right."""
    n_leaves = nodes.sum_up(nodes.is_leaf).astype(np.int64)
    first = np.zeros(len(n_leaves), np.int64)
    for level in nodes.levels():
        left, right = nodes.left[level], nodes.right[level]
        first[left] = first[level]
        first[right] = first[level] + n_leaves[left]
    # The last two are below MOST_LEAVES, so this sorts by tree, first leaf and depth.
    in_order = np.argsort((nodes.tree * MOST_LEAVES + first) * MOST_LEAVES + nodes.depth)
    splits, leaves = in_order[nodes.is_split[in_order]], in_order[nodes.is_leaf[in_order]]
    last = first[splits] + n_leaves[splits] - 1
    return splits, (first[splits], first[nodes.right[splits]], last), leaves


def _list_levels(nodes: Nodes) -> Listing:
    """In an oblivious tree, the first split on a level stands for all. Its `middle` is one bit."""
    splits = np.flatnonzero(nodes.is_split & nodes.counted)
    heights = np.maximum.reduceat(nodes.depth, nodes.roots)
    n_leaves = 2 ** (heights[nodes.tree[splits]] - nodes.depth[splits])
    return splits, (0 * splits, n_leaves // 2, n_leaves - 1), np.flatnonzero(nodes.is_leaf)
