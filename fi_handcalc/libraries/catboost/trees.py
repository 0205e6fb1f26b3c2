"""CatBoost's two kinds of tree, oblivious and nested, as plain lists of nodes."""

from itertools import chain
from typing import Any, NamedTuple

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


class Oblivious(NamedTuple):
    """The lists of all oblivious trees, end to end."""

    depths: Array
    questions: Array  # each tree's in the order in which they were grown
    values: Array  # (leaves, values in a leaf)
    weights: Array


def read_trees(stored: list[dict[str, Any]] | Oblivious, oblivious: bool) -> tuple[Array, Tree]:
    """How many nodes each tree has, and the nodes of them all."""
    if isinstance(stored, Oblivious):
        return _unfold(stored)
    if oblivious:
        return _unfold(_joined(stored))
    trees = [_flatten(tree) for tree in stored]
    sizes = np.array([len(tree[0]) for tree in trees])
    asked, left, right, value, weight = map(np.concatenate, zip(*trees, strict=True))
    return sizes, (asked, left, right, value, weight)


def _joined(trees: list[dict[str, Any]]) -> Oblivious:
    levels = [tree["splits"] or () for tree in trees]
    only_known(trees, "splits leaf_values leaf_weights", "a tree")
    only_known(chain.from_iterable(levels), _SPLIT_FIELDS, "a split")
    depths = [len(splits) for splits in levels]
    _check_size(depths)
    width = len(trees[0]["leaf_values"]) // 2 ** depths[0]
    values, weights = [], []
    for tree, depth in zip(trees, depths, strict=True):
        count = 2**depth
        values.append(np.array(tree["leaf_values"], dtype=float))
        weights.append(np.array(tree.get("leaf_weights", [np.nan] * count), dtype=float))
        if width == 0 or values[-1].shape != (count * width,) or weights[-1].shape != (count,):
            raise damaged("a tree's leaves are incomplete")
    return Oblivious(
        depths=np.array(depths),
        questions=np.array([s["split_index"] for splits in levels for s in splits], np.int64),
        values=np.concatenate(values).reshape(-1, width),
        weights=np.concatenate(weights),
    )


def _check_size(depths: list[int]) -> None:
    within_limit(sum(2 << depth for depth in depths), MAX_NODES, "nodes")


def _unfold(trees: Oblivious) -> tuple[Array, Tree]:
    """Write oblivious trees out in full, the last question on top; and count each one's nodes.

    Question k is bit k of the leaf's number, so the leaves then stand in their stored order.
    """
    _check_size(trees.depths.tolist())
    depths = trees.depths.astype(np.int64)
    n_splits = 2**depths - 1
    sizes = 2 * n_splits + 1

    # A tree's nodes are numbered level by level, so the splits come first, 2**depth to a level.
    number = _counting(sizes)
    is_split = number < np.repeat(n_splits, sizes)
    depth = _counting(depths)  # of each level of each tree
    last_question = np.repeat(np.cumsum(depths) - 1, depths)
    asked = np.full(len(number), -1)
    asked[is_split] = np.repeat(trees.questions[last_question - depth], 2**depth)
    left = np.where(is_split, 2 * number + 1, -1)

    leaves = np.flatnonzero(~is_split)
    value, weight = np.zeros((len(number), trees.values.shape[1])), np.zeros(len(number))
    value[leaves], weight[leaves] = trees.values, trees.weights
    return sizes, (asked, left, left + 1, value, weight)


def _counting(lengths: Array) -> Array:
    """For lengths 3 and 2: 0, 1, 2, 0, 1."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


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
