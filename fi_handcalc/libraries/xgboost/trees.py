"""The trees of a saved XGBoost model. Each field is a list, with an entry for each node."""

from typing import Any

import numpy as np

from ...errors import damaged
from ...model.nodes import Array, Nodes, build_nodes


def just_below(threshold: Array) -> Array:
    """XGBoost asks x < threshold, which is x <= the number just below it."""
    return np.nextafter(threshold, -np.inf)


def read_nodes(trees: list[dict[str, Any]]) -> Nodes:
    sizes = [int(tree["tree_param"]["num_nodes"]) for tree in trees]

    def joined(key: str, dtype: type) -> Array:
        if [len(tree[key]) for tree in trees] != sizes:
            raise damaged(f"a tree's {key} has the wrong length")
        return np.concatenate([tree[key] for tree in trees]).astype(dtype)

    def numbers(key: str) -> Array:
        return joined(key, np.float32).astype(float)

    left, right = joined("left_children", np.int64), joined("right_children", np.int64)
    threshold, missing_left = numbers("split_conditions"), joined("default_left", bool)
    width = max(int(trees[0]["tree_param"]["size_leaf_vector"]), 1)
    # A leaf keeps a single value where a split keeps its threshold.
    value = threshold[:, None] if width == 1 else _vector_leaves(trees, width)

    categories = _categories(trees, np.cumsum(sizes) - sizes, left)
    # XGBoost sends the listed categories right. Here they always go left, so swap the children.
    listed = np.array(list(categories), dtype=np.int64)
    left[listed], right[listed] = right[listed], left[listed]
    missing_left[listed] = ~missing_left[listed]
    threshold = threshold.copy()
    threshold[listed] = 0

    has_statistics = "sum_hessian" in trees[0]  # XGBoost 2 keeps none for vector leaves
    return build_nodes(
        sizes,
        left,
        right,
        pruned=sum(int(tree["tree_param"].get("num_deleted", 0)) for tree in trees),
        input=joined("split_indices", np.int64),
        threshold=threshold,
        cut=just_below(threshold),
        missing_left=missing_left,
        value=value,
        categories=categories,
        cover=numbers("sum_hessian") if has_statistics else None,
        gain=numbers("loss_changes") if has_statistics else None,
    )


def _categories(trees: list[dict[str, Any]], roots: Array, left: Array) -> dict[int, Array]:
    """The codes that each categorical split lists. A tree keeps them all in one run."""
    categories = {}
    for tree, root in zip(trees, roots, strict=True):
        nodes = tree.get("categories_nodes", ())
        starts = tree.get("categories_segments", ())
        sizes = tree.get("categories_sizes", ())
        if len(nodes) == len(starts) == len(sizes) == 0:  # looping over empty arrays is slow
            continue
        for node, start, size in zip(nodes, starts, sizes, strict=True):
            codes = np.asarray(tree["categories"][start : start + size], dtype=np.int64)
            if len(codes) != size or (codes < 0).any():
                raise damaged("a split's categories are incomplete")
            if left[root + node] != -1:  # pruning may have made it a leaf
                categories[int(root + node)] = codes
    return categories


def _vector_leaves(trees: list[dict[str, Any]], width: int) -> Array:
    values = []
    for tree in trees:
        if "leaf_weights" in tree:  # a leaf's right link is then its row in this table
            table = np.reshape(tree["leaf_weights"], (-1, width))
            is_leaf = np.equal(tree["left_children"], -1)
            values.append(table[np.where(is_leaf, tree["right_children"], 0)])
        else:
            values.append(np.reshape(tree["base_weights"], (-1, width)))
    return np.concatenate(values).astype(np.float32).astype(float)
