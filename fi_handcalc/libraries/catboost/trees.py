"""CatBoost's two kinds of tree, oblivious and nested, as plain lists of nodes."""

from itertools import chain
from typing import Any

import numpy as np

from ...errors import MAX_NODES, damaged, only_known, within_limit
from ...model.nodes import Array

# `split_index` says all that the others do.
_SPLIT_FIELDS = (
    "split_index split_type border float_feature_index cat_feature_index value "
    "ctr_target_border_idx"
)

# For each node of a tree: its question (-1 at a leaf), left, right, leaf values and leaf weight.
Tree = tuple[Array, Array, Array, Array, Array]


def read_trees(stored: list[dict[str, Any]], oblivious: bool) -> tuple[Array, Tree]:
    """How many nodes each tree has, and the nodes of them all."""
    if oblivious:
        return _unfold(stored)
    trees = [_flatten(tree) for tree in stored]
    sizes = np.array([len(tree[0]) for tree in trees])
    asked, left, right, value, weight = map(np.concatenate, zip(*trees, strict=True))
    return sizes, (asked, left, right, value, weight)


def _unfold(trees: list[dict[str, Any]]) -> tuple[Array, Tree]:
    """Write oblivious trees out in full, the last question on top; and count each one's nodes.

    Question k is bit k of the leaf's number, so the leaves then stand in their stored order.
    """
    levels = [list(reversed(tree["splits"] or ())) for tree in trees]
    only_known(trees, "splits leaf_values leaf_weights", "a tree")
    only_known(chain.from_iterable(levels), _SPLIT_FIELDS, "a split")
    within_limit(sum(2 << len(splits) for splits in levels), MAX_NODES, "nodes")
    n_leaves = np.array([1 << len(splits) for splits in levels])
    sizes = 2 * n_leaves - 1

    width = len(trees[0]["leaf_values"]) // n_leaves[0]
    values, weights = [], []
    for tree, count in zip(trees, n_leaves.tolist(), strict=True):
        values.append(np.array(tree["leaf_values"], dtype=float))
        weights.append(np.array(tree.get("leaf_weights", [np.nan] * count), dtype=float))
        if width == 0 or values[-1].shape != (count * width,) or weights[-1].shape != (count,):
            raise damaged("a tree's leaves are incomplete")

    # A tree's nodes are numbered level by level, so the splits come first, 2**depth to a level.
    number = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    is_split = number < np.repeat(n_leaves - 1, sizes)
    questions = np.array([split["split_index"] for splits in levels for split in splits], np.int64)
    on_level = np.array([1 << depth for splits in levels for depth in range(len(splits))], np.int64)
    asked = np.full(len(number), -1)
    asked[is_split] = np.repeat(questions, on_level)
    left = np.where(is_split, 2 * number + 1, -1)
    right = np.where(is_split, 2 * number + 2, -1)
    value, weight = np.zeros((len(number), width)), np.zeros(len(number))
    value[~is_split] = np.concatenate(values).reshape(-1, width)
    weight[~is_split] = np.concatenate(weights)
    return sizes, (asked, left, right, value, weight)


def _flatten(root: dict[str, Any]) -> Tree:
    """List a Depthwise or Lossguide tree level by level."""
    nodes, left = [root], []
    for node in nodes:
        left.append(len(nodes) if "split" in node else -1)
        if "split" in node:
            nodes += [node["left"], node["right"]]
    only_known(nodes, "split left right value weight", "a node")
    only_known((node.get("split", ()) for node in nodes), _SPLIT_FIELDS, "a split")
    nothing = np.zeros_like(nodes[-1]["value"], dtype=float)
    values = [nothing if "split" in node else node["value"] for node in nodes]
    return (
        np.array([n["split"]["split_index"] if "split" in n else -1 for n in nodes], np.int64),
        np.array(left),
        np.array(left) + 1,
        np.array(values, dtype=float).reshape(len(nodes), -1),
        np.array([0 if "split" in n else n.get("weight", np.nan) for n in nodes], dtype=float),
    )
