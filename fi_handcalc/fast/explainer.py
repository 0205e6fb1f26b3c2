"""Lay a model out for the SHAP kernels, and feed them its rows."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse

from ..model.ensemble import Ensemble
from ..model.nodes import Array
from ..progress import progress
from .shap_forest import Trees, explain_blocks, explain_oblivious, explain_row
from .threads import in_threads, row_chunks
from .tree_shap import BRANCH, trace
from .walker import Walker, forest_of

FEW_ROWS = 4  # up to this many are explained one at a time


class Explainer:
    def __init__(
        self,
        model: Ensemble,
        shares: Array,  # each node's, of its parent's weight
        player_of: Array,  # each needed input
        payouts: sparse.csr_array,  # (columns, players)
        integration_points: Callable[[int], Array],  # for a number of players
    ) -> None:
        self._forest = forest = forest_of(model)
        self._payouts = payouts
        nodes = model.nodes
        rules, bits = forest.rules_and_bits

        branches = np.zeros(len(rules), BRANCH)
        branches["share"], branches["s"] = shares, 1
        branches["player"] = player_of[rules["input"]]
        branches["parent"] = np.maximum(nodes.parent, 0)
        branches["depth"] = np.maximum(nodes.depth, 0)
        by_depth = np.argsort(branches["depth"], kind="stable")
        self._by_depth = by_depth[nodes.depth[by_depth] > 0].astype(np.uint32)
        trace(branches, self._by_depth)

        # Trees whose longest paths have as many players share their points.
        n_players = np.maximum.reduceat(branches["n_players"], forest.roots)
        counts, kind = np.unique(np.maximum(n_players, 1), return_inverse=True)
        points = [integration_points(count) for count in counts.tolist()]
        n_points = np.array([len(each) for each in points])
        first_point = np.cumsum(n_points) - n_points
        self._most_points = int(n_points.max())
        self._trees = Trees(
            rules, bits, branches, forest.values, forest.roots, forest.outputs,
            np.concatenate(points), first_point[kind], n_points[kind],
        )  # fmt: skip

    def explain(self, walker: Walker) -> Array:
        """The SHAP values of the walker's rows, (rows, columns, outputs)."""
        forest, table = self._forest, walker.table
        result = np.zeros((len(table), len(table.names), forest.n_outputs))
        is_few = len(table) <= FEW_ROWS
        explain = self._one_by_one if is_few else self._together

        def work(rows: slice) -> int:
            inputs = forest.inputs(table.take(rows))
            for k, by_player in enumerate(explain(inputs)):
                result[rows, :, k] = (self._payouts @ by_player).T
            return inputs.shape[1]

        if is_few:
            work(slice(None))
            return result
        width = len(table.inputs) + len(table.names) * forest.n_outputs
        most_rows, n_nodes = 1024, len(self._trees.rules)
        if forest.oblivious:  # long runs of rows share more of the work
            most_rows, width = 16_384, max(width, len(forest.roots) // 2)
        chunks = row_chunks(len(table), width, n_nodes, most_rows)
        small = len(table) * n_nodes < 10**8
        with progress(len(table), "SHAP rows", small=small) as bar:
            for n_rows in in_threads(work, chunks):
                bar.update(n_rows)
        return result

    def _together(self, inputs: Array) -> Array:
        """Each player's values, (outputs, players, rows)."""
        forest = self._forest
        phi = np.zeros((forest.n_outputs, self._payouts.shape[1], inputs.shape[1]))
        levels, numbers_per_level = forest.heights.max() + 1, 2 + 2 * self._most_points
        block = np.clip(2**21 // (levels * numbers_per_level), 1, 512)  # at most 16 MB
        scratch = _aligned_zeros((levels, numbers_per_level, int(block)))
        columns = np.ascontiguousarray(inputs, np.float64)
        if forest.oblivious:
            explain_oblivious(self._trees, columns, phi, scratch, forest.leaves(inputs))
        else:
            explain_blocks(self._trees, columns, phi, scratch)
        return phi

    def _one_by_one(self, inputs: Array) -> Array:
        top_down, tree_start, largest = self._tree_by_tree
        rows = np.ascontiguousarray(inputs.T, np.float64)
        phi = np.zeros((len(rows), self._forest.n_outputs, self._payouts.shape[1]))
        scratch = np.zeros((3, largest, self._most_points))
        for x, own in zip(rows, phi, strict=True):
            explain_row(self._trees, top_down, tree_start, x, own, scratch)
        return phi.transpose(1, 2, 0)

    @cached_property
    def _tree_by_tree(self) -> tuple[Array, Array, int]:
        """The nodes below the roots, where each tree's start, and the size of the largest tree."""
        tree = self._forest.nodes.tree
        top_down = self._by_depth[np.argsort(tree[self._by_depth], kind="stable")]
        tree_start = np.searchsorted(tree[top_down], np.arange(len(self._forest.roots) + 1))
        return top_down, tree_start, int(np.bincount(tree).max())


def _aligned_zeros(shape: tuple[int, ...]) -> Array:
    """Starting on a 64-byte cache line, which makes the loops over rows a sixth quicker."""
    size = int(np.prod(shape))
    room = np.zeros(size + 8)
    skipped = -room.ctypes.data % 64 // room.itemsize
    return room[skipped : skipped + size].reshape(shape)
