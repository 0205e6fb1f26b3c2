"""Run TreeSHAP over all trees, and only once for rows that answer a tree's questions alike."""

import numpy as np

from ..model.nodes import Array
from .compiling import kernel
from .tree_shap import explain

BRANCH = np.dtype(
    [
        ("player", "i8"),  # who earns the credit for this node's own split
        ("share", "f8"),  # the node's share of its parent's training weight
        ("s", "f8"),  # the product of the shares of the path's branches on the parent's player
        ("earlier", "i8"),  # the depth at which the last of those before this one ends, or 0
        ("n_players", "i8"),  # the distinct players on the path
    ]
)


@kernel
def trace(branches: Array, parent: Array, depth: Array, top_down: Array) -> None:
    """Fill in `s`, `earlier` and `n_players` for the nodes below the roots."""
    for node in top_down:
        branch, earlier = branches[node], parent[node]
        while depth[earlier] and branches[parent[earlier]].player != branches[parent[node]].player:
            earlier = parent[earlier]
        branch.earlier, branch.s = depth[earlier], branch.share * branches[earlier].s
        branch.n_players = branches[parent[node]].n_players + (depth[earlier] == 0)


@kernel
def explain_forest(
    rules: Array,
    bits: Array,
    branches: Array,
    values: Array,  # (values in a leaf, nodes)
    roots: Array,
    outputs: Array,
    quadrature: Array,  # row n holds the rule with n points
    n_points: Array,
    columns: Array,
    leaves: Array,  # (trees, rows) for oblivious trees; otherwise empty
    phi: Array,  # (outputs, players, rows)
    scratch: Array,
) -> None:
    n_rows, block = columns.shape[1], scratch.shape[2]
    path = np.empty(len(scratch), np.int64)
    if len(leaves) == 0:
        for first in range(0, n_rows, block):
            n = min(block, n_rows - first)
            for tree in range(len(roots)):
                points = quadrature[n_points[tree], : n_points[tree]]
                for k in range(len(values)):
                    explain(
                        rules, bits, branches, values[k], roots[tree], points,
                        columns, first, n, phi[outputs[tree] + k], scratch, path,
                    )  # fmt: skip
        return

    # In an oblivious tree, rows in one leaf gave the same answer to every question.
    samples, sample_phi = np.empty(columns.shape), np.empty(phi.shape[1:])
    sample_of_row, asked = np.empty(n_rows, np.uint32), np.empty(len(scratch), np.int64)
    done = np.empty(len(sample_phi), np.bool_)
    for tree in range(len(roots)):
        root, height = roots[tree], 0
        asked[0] = root
        while rules[asked[height]].child[1]:
            asked[height + 1] = rules[asked[height]].child[1]
            height += 1
        sample_of_leaf, n_samples = np.zeros(2 << height, np.uint32), 0  # counting from 1
        for row in range(n_rows):
            leaf = leaves[tree, row] - root
            if sample_of_leaf[leaf] == 0:
                for node in asked[:height]:
                    samples[rules[node].input, n_samples] = columns[rules[node].input, row]
                sample_of_leaf[leaf] = n_samples = n_samples + 1
            sample_of_row[row] = sample_of_leaf[leaf] - 1
        points = quadrature[n_points[tree], : n_points[tree]]
        for k in range(len(values)):
            for node in asked[:height]:
                done[branches[node].player] = False
                for sample in range(n_samples):
                    sample_phi[branches[node].player, sample] = 0
            for first in range(0, n_samples, block):
                explain(
                    rules, bits, branches, values[k], root, points,
                    samples, first, min(block, n_samples - first), sample_phi, scratch, path,
                )  # fmt: skip
            for node in asked[:height]:
                player = branches[node].player
                if not done[player]:
                    done[player] = True
                    own, shared = phi[outputs[tree] + k, player], sample_phi[player]
                    for row in range(n_rows):
                        own[row] += shared[sample_of_row[row]]
