"""The tree form: the nodes of all trees, one after another, in plain arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import MAX_DEPTH, damaged, diverged, within_limit

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Nodes:
    """Each array has an entry for each node. A tree's nodes are adjacent, its root first.

    There is one routing rule. A missing value follows `missing_left`. Any other goes left if it
    is among the node's `categories` or, where the node lists none, if it is at most `cut`.
    """

    tree: Array
    id: Array  # the node's number within its tree, as the library counts
    depth: Array  # -1 for a node that pruning left behind
    parent: Array  # parent, left and right are positions in these arrays; -1 for none
    left: Array
    right: Array
    input: Array  # which of the ensemble's inputs a split asks about; -1 elsewhere
    threshold: Array  # as the library prints it
    cut: Array  # at a categorical split: values up to this one are in no category
    missing_left: Array
    value: Array  # (nodes, values in a leaf); 0 except at leaves
    categories: dict[int, Array] = field(default_factory=dict)
    rows: Array | None = None  # training rows that came through (CatBoost: their weight)
    cover: Array | None = None  # the sum of those rows' hessians
    gain: Array | None = None
    counted: Array | None = None  # splits that count towards importances, if not all do

    @property
    def roots(self) -> Array:
        return np.flatnonzero(self.depth == 0)

    @property
    def is_split(self) -> Array:
        return self.left >= 0

    @property
    def is_leaf(self) -> Array:
        return (self.left < 0) & (self.depth >= 0)

    def levels(self) -> Iterator[Array]:
        """The splits at depth 0 of all trees, then those at depth 1, and so on."""
        level = self.roots
        while True:
            splits = level[self.left[level] >= 0]
            if len(splits) == 0:
                return
            yield splits
            level = np.concatenate([self.left[splits], self.right[splits]])

    def sum_up(self, at_leaves: Array) -> Array:
        """Give each split the sum of what the leaves below it hold."""
        total = at_leaves.astype(float)
        for level in reversed(list(self.levels())):
            total[level] = total[self.left[level]] + total[self.right[level]]
        return total

    def first_trees(self, count: int) -> "Nodes":
        end = int(np.searchsorted(self.tree, count))
        kept: dict[str, Any] = {}
        for name in (each.name for each in fields(self)):
            if isinstance(getattr(self, name), np.ndarray):
                kept[name] = getattr(self, name)[:end]
        categories = {node: codes for node, codes in self.categories.items() if node < end}
        return replace(self, **kept, categories=categories)


def build_nodes(
    sizes: ArrayLike, left: Array, right: Array, *, pruned: int = 0, **parts: Any
) -> Nodes:
    """Join trees of the given sizes, checking that they really are trees.

    `left` and `right` count from each tree's own root, and `left` is -1 at a leaf. Exactly
    `pruned` nodes may be out of reach. `parts` are the remaining fields of `Nodes`.
    """
    sizes = np.asarray(sizes, dtype=np.int64)
    if len(sizes) == 0 or sizes.min() < 1:
        raise damaged("it holds no trees, or an empty one")
    arrays = [left, right, *(part for part in parts.values() if isinstance(part, np.ndarray))]
    if any(len(array) != sizes.sum() for array in arrays):
        raise damaged("its lists of nodes differ in length")
    tree = np.repeat(np.arange(len(sizes)), sizes)
    roots = np.cumsum(sizes) - sizes
    depth, parent = _trace(left, right, tree, roots, sizes)
    reached = depth >= 0
    if np.count_nonzero(~reached) != pruned:
        raise damaged("some nodes cannot be reached from their root")

    is_split = reached & (left != -1)
    is_leaf = reached & (left == -1)
    if (parts["input"][is_split] < 0).any():
        raise damaged("a split names no feature")
    parts["input"] = np.where(is_split, parts["input"], -1)
    parts["value"] = np.where(is_leaf[:, None], parts["value"], 0.0)
    if not np.isfinite(parts["value"]).all():
        raise diverged()
    own_root = roots[tree]
    parts.setdefault("id", np.arange(len(tree)) - own_root)
    left = np.where(is_split, own_root + left, -1)
    right = np.where(is_split, own_root + right, -1)
    return Nodes(tree=tree, depth=depth, parent=parent, left=left, right=right, **parts)


def _trace(
    left: Array, right: Array, tree: Array, roots: Array, sizes: Array
) -> tuple[Array, Array]:
    """Each node's depth and parent, found by going down all the trees a level at a time."""
    depth = np.full(len(tree), -1)
    parent = np.full(len(tree), -1)
    level, level_depth = roots, 0
    while len(level):
        depth[level] = within_limit(level_depth, MAX_DEPTH, "levels or more in one tree")
        splits = level[left[level] != -1]
        parents = np.concatenate([splits, splits])
        children = np.concatenate([left[splits], right[splits]])
        if ((children < 0) | (children >= sizes[tree[parents]])).any():
            raise damaged("a link points outside its tree")
        children = children + roots[tree[parents]]
        parent[children] = parents
        has_two_parents = parent[children] != parents  # the second has overwritten the first
        is_both_children = left[parents] == right[parents]
        seen_before = depth[children] >= 0
        if (has_two_parents | is_both_children | seen_before).any():
            raise damaged("the links of a tree form a loop")
        level, level_depth = children, level_depth + 1
    return depth, parent
