"""Run TreeSHAP over all trees: for many rows, for oblivious trees, and for one row."""

from typing import NamedTuple

import numpy as np

from ..model.nodes import Array
from .compiling import kernel
from .routing import goes_left, is_split, u64
from .tree_shap import by_state, explain, factors, fractions


class Trees(NamedTuple):
    rules: Array
    bits: Array
    branches: Array
    values: Array  # (values in a leaf, nodes)
    roots: Array
    outputs: Array
    points: Array  # (t, its weight in the integral), for all trees; they may share them
    first_point: Array  # of each tree
    n_points: Array


@kernel
def explain_blocks(trees: Trees, columns: Array, phi: Array, scratch: Array) -> None:
    """Add to `phi`, (outputs, players, rows), the values of `columns`, (inputs, rows)."""
    rules, bits, branches, values, roots, outputs, all_points, first_point, n_points = trees
    n_rows, block = columns.shape[1], scratch.shape[2]
    for first in range(0, n_rows, block):
        n = min(block, n_rows - first)
        for tree in range(len(roots)):
            points = all_points[first_point[tree] : first_point[tree] + n_points[tree]]
            for k in range(len(values)):
                explain(
                    rules, bits, branches, values[k], roots[tree], points,
                    columns, first, n, phi[outputs[tree] + k], scratch,
                )  # fmt: skip


@kernel
def explain_oblivious(
    trees: Trees, columns: Array, phi: Array, scratch: Array, leaves: Array
) -> None:
    """Rows in one leaf gave the same answer to every question, so one sample stands for all."""
    rules, bits, branches, values, roots, outputs, all_points, first_point, n_points = trees
    n_rows, block = columns.shape[1], scratch.shape[2]
    samples, sample_phi = np.empty(columns.shape), np.empty(phi.shape[1:])
    sample_of_row, asked = np.empty(n_rows, np.uint32), np.empty(len(scratch), np.int64)
    paid = np.empty(len(sample_phi), np.bool_)
    for tree in range(len(roots)):
        root, height = roots[tree], 0
        asked[0] = root  # one node of each level
        while is_split(rules, asked[height]):
            asked[height + 1] = rules[asked[height]].child[1]
            height += 1

        sample_of_leaf, n_samples = np.zeros(2 << height, np.uint32), 0  # counting from 1
        for row in range(n_rows):
            leaf = u64(leaves[tree, row] - root)
            if sample_of_leaf[leaf] == 0:
                for node in asked[:height]:
                    samples[rules[node].input, n_samples] = columns[rules[node].input, row]
                n_samples += 1
                sample_of_leaf[leaf] = n_samples
            sample_of_row[row] = sample_of_leaf[leaf] - 1

        points = all_points[first_point[tree] : first_point[tree] + n_points[tree]]
        for k in range(len(values)):
            for node in asked[:height]:
                paid[branches[node].player] = False
                for sample in range(n_samples):
                    sample_phi[branches[node].player, sample] = 0
            for first in range(0, n_samples, block):
                explain(
                    rules, bits, branches, values[k], root, points,
                    samples, first, min(block, n_samples - first), sample_phi, scratch,
                )  # fmt: skip
            for node in asked[:height]:
                player = branches[node].player
                if not paid[player]:  # it may be asked about on several levels
                    paid[player] = True
                    own, shared = phi[outputs[tree] + k, player], sample_phi[player]
                    for row in range(n_rows):
                        own[row] += shared[sample_of_row[row]]


@kernel
def explain_row(
    trees: Trees,
    top_down: Array,  # the nodes below the roots, tree by tree, each after its parent
    tree_start: Array,  # where each tree starts in `top_down`
    x: Array,
    phi: Array,  # (outputs, players)
    scratch: Array,  # (3, nodes in the largest tree, most points)
) -> None:
    """The steps of `explain` for one row, where setting up its loops would be most of the work."""
    rules, bits, branches, values, roots, outputs, points, first_point, n_points = trees
    chance, below, fraction = scratch[0], scratch[1], scratch[2]
    follows = np.empty(len(chance), np.bool_)
    for tree in range(len(roots)):
        root, first, n = u64(roots[tree]), u64(first_point[tree]), u64(n_points[tree])
        nodes = top_down[tree_start[tree] : tree_start[tree + 1]]
        follows[0] = True
        for q in range(n):
            chance[0, q] = 1.0
        for node in nodes:  # on the way down: multiply each branch's factor in
            branch = branches[node]
            here, above, rule = node - root, branch.parent - root, rules[branch.parent]
            taken = rule.child[np.uint8(goes_left(rule, bits, x[rule.input]))]
            followed_before = follows[branch.earlier - root]
            follows[here] = followed_before & (taken == node)
            state = float(np.uint8(followed_before) + np.uint8(follows[here]))  # as in FOLLOWS
            s, s_before, share = branch.s, branches[branch.earlier].s, branch.share
            for q in range(n):
                t, weight = points[first + q, 0], points[first + q, 1]
                if_follows, if_strays = factors(t, s, s_before)
                chance[here, q] = chance[above, q] * by_state(state, if_follows, if_strays, share)
                if_follows, if_strays = fractions(t, s, s_before)
                fraction[here, q] = weight * by_state(state, if_follows, if_strays, 0.0)
        for k in range(len(values)):
            credit = phi[outputs[tree] + k]
            for node in nodes[::-1]:  # on the way up: credit each branch with the leaves below
                parent, value = branches[node].parent, values[k, node]
                here, above, earned = node - root, parent - root, 0.0
                for q in range(n):
                    total = below[here, q] + chance[here, q] * value
                    earned += total * fraction[here, q]
                    below[above, q] += total
                    below[here, q] = 0.0  # for the next output or tree
                credit[branches[parent].player] += earned
