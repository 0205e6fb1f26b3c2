"""PredictionValuesChange (lesson 05): how far apart are the leaves that a question separates?"""

from collections.abc import Iterator

import numpy as np

from ..formulas import pair_score
from ..model.ensemble import Ensemble
from ..model.nodes import Array, Nodes


def prediction_values_change(model: Ensemble, weight: Array) -> Array:
    """Each feature's share, out of 100. `weight` is the weight of training rows at each node."""
    nodes = model.nodes
    pairs = _leaf_pairs if model.oblivious else _siblings
    by_input = np.zeros(model.n_inputs)
    for splits, scores in pairs(nodes, weight[:, None]):  # the same weight for every output
        np.add.at(by_input, nodes.input[splits], scores)
    totals = model.credit_columns(by_input)
    return 100 * totals / (totals.sum() or 1)


def _leaf_pairs(nodes: Nodes, c: Array) -> Iterator[tuple[Array, Array]]:
    """In an oblivious tree, a question scores each two leaves that differ only in its answer."""
    v = nodes.value
    heights = np.maximum.reduceat(nodes.depth, nodes.roots)
    for height in np.unique(heights):  # all the trees of one height at once
        roots = nodes.roots[heights == height]
        leaves = np.arange(2**height)
        first_leaf = roots[:, None] + 2**height - 1  # a tree's leaves follow its splits
        for number in range(height):
            # Question `number` adds 2**number to the leaf's number when its answer is yes.
            no = first_leaf + leaves[leaves & 2**number == 0]
            yes = no + 2**number
            scores = pair_score(c[no], v[no], c[yes], v[yes])  # (trees, pairs, outputs)
            depth = height - 1 - number  # the last question is stored on top
            first_split_at_depth = roots + 2**depth - 1
            yield first_split_at_depth, scores.sum(axis=(1, 2))


def _siblings(nodes: Nodes, c: Array) -> Iterator[tuple[Array, Array]]:
    """In any other tree, a split scores its two children, each at the mean of its leaves."""
    v = nodes.sum_up(c * nodes.value) / np.where(c > 0, c, 1)
    splits = np.flatnonzero(nodes.is_split)
    no, yes = nodes.left[splits], nodes.right[splits]
    yield splits, pair_score(c[no], v[no], c[yes], v[yes]).sum(axis=1)
