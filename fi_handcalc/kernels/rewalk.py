"""What shuffling does to the margin, without predicting again. See lesson 08.

A row keeps its leaf unless a split on its own path answers differently for the shuffled value.
So walk each row once, note where a shuffled value would turn the other way, and follow only
those detours, from there down.
"""

import numpy as np

from ..nodes import Array
from . import inlined, kernel
from .routing import goes_left

DETOUR = np.dtype([("node", "u4"), ("row", "u4"), ("group", "u4"), ("repeat", "u4")])


@inlined
def is_split(rules: Array, node: int) -> np.uint64:
    return np.uint64(rules[node].child[0] != 0)


@kernel
def add_changes(
    rules: Array,
    bits: Array,
    values: Array,
    roots: Array,
    outputs: Array,
    height: int,
    group_of: Array,  # for each input, the group that it is shuffled with, counting from 1, or 0
    X: Array,  # (inputs, rows, 1 + repeats): the row's own value, then its shuffled ones
    changes: Array,  # (outputs, 1 + groups, rows, 1 + repeats)
) -> None:
    n_rows, n_versions = X.shape[1], np.uint32(X.shape[2])
    at, walking = np.empty(n_rows, np.uint32), np.empty(n_rows * height * n_versions, np.uint32)
    detours = np.empty(len(walking) + 1, DETOUR)
    last_tree = np.zeros(changes.shape[1:], np.uint32)
    for tree in range(len(roots)):
        # Walk the rows as they are. A slot is always written, and kept only if it is needed.
        for i in range(n_rows):
            walking[i], at[i] = i, roots[tree]
        n_walking, n_detours = np.uint64(n_rows) * is_split(rules, roots[tree]), np.uint64(0)
        while n_walking:
            n_left = np.uint64(0)
            for i in range(n_walking):
                row = walking[i]
                rule = rules[at[row]]
                x, group = X[rule.input, row], group_of[rule.input]
                answer = goes_left(rule, bits, x[0])
                node, other = rule.child[np.uint8(answer)], rule.child[np.uint8(not answer)]
                at[row], walking[n_left] = node, row
                n_left += is_split(rules, node)
                for repeat in range(np.uint32(1), n_versions if group else np.uint32(1)):
                    turns = goes_left(rule, bits, x[repeat]) != answer
                    detour = detours[n_detours]
                    detour.node, detour.row, detour.group, detour.repeat = other, row, group, repeat
                    n_detours += np.uint64(turns)
            n_walking = n_left

        # Follow the detours to their leaves.
        for i in range(n_detours):
            walking[n_walking] = i
            n_walking += is_split(rules, detours[i].node)
        while n_walking:
            n_left = np.uint64(0)
            for i in range(n_walking):
                which = walking[i]
                detour = detours[which]
                rule = rules[detour.node]
                version = detour.repeat * np.uint32(group_of[rule.input] == detour.group)
                answer = goes_left(rule, bits, X[rule.input, detour.row, version])
                detour.node, walking[n_left] = rule.child[np.uint8(answer)], which
                n_left += is_split(rules, detour.node)
            n_walking = n_left

        # Of several turns on one path, only the highest happens, and it was noted first.
        for k in range(values.shape[1]):
            change, stamp = changes[outputs[tree] + k], np.uint32(tree * values.shape[1] + k + 1)
            for i in range(n_detours):
                detour = detours[i]
                slot = (detour.group, detour.row, detour.repeat)
                difference = values[detour.node, k] - values[at[detour.row], k]
                change[slot] += difference * (last_tree[slot] != stamp)
                last_tree[slot] = stamp
