"""What shuffling does to the margin, without predicting again. See lesson 08.

A row keeps its leaf unless a split on its own path answers differently for the shuffled value.
So walk each row once, note where a shuffled value would turn the other way, and follow only
those detours, from there down. The repeats that take one detour travel together, as bits.
"""

import numpy as np

from ..model.nodes import Array
from .compiling import inlined, kernel
from .routing import goes_left, is_split, passes

VERSIONS = 8  # of each value: the row's own, then one for each of up to 7 repeats
ALL_VERSIONS = 2**VERSIONS - 1
DETOUR = np.dtype([("node", "u4"), ("row", "u4"), ("group", "u4"), ("versions", "u4")])
BIT = (np.arange(2**VERSIONS)[:, None] >> np.arange(VERSIONS) & 1).astype(float)  # [number, place]
u32, u64 = np.uint32, np.uint64


@inlined
def going_left(rule: np.record, bits: Array, X: Array, row: int) -> np.uint32:
    """Bit v says whether version v of the row's value goes left."""
    lefts, cut, missing_left = u32(0), rule.cut, rule.missing_left
    if rule.n_codes:
        for v in range(VERSIONS):
            lefts = u32(lefts | goes_left(rule, bits, X[row, rule.input, v]) << v)
    else:  # the same rule, in a loop simple enough to take all versions in one step
        for v in range(VERSIONS):
            lefts = u32(lefts | passes(X[row, rule.input, v], cut, missing_left) << v)
    return lefts


@kernel
def add_changes(
    rules: Array,
    bits: Array,
    values: Array,
    roots: Array,
    outputs: Array,
    height: int,
    group_of: Array,  # for each input, the group that it is shuffled with, counting from 1, or 0
    X: Array,  # (rows, inputs, VERSIONS); a version that is not in use repeats the row's own
    changes: Array,  # (outputs, 1 + groups, rows, VERSIONS)
) -> None:
    n_rows = len(X)
    at, walking = np.empty(n_rows, u32), np.empty(n_rows * height * VERSIONS, u32)
    detours = np.empty(len(walking), DETOUR)
    gone = np.zeros(changes.shape[1:3], u32)  # the versions that have left a row's path
    for tree in range(len(roots)):
        # Walk the rows as they are. A slot is always written, and kept only if it is needed.
        for i in range(n_rows):
            walking[i], at[i] = i, roots[tree]
        n_walking, n_detours = u64(n_rows) * is_split(rules, roots[tree]), u64(0)
        while n_walking:
            n_kept = u64(0)
            for i in range(n_walking):
                row = walking[i]
                rule = rules[at[row]]
                lefts, group = going_left(rule, bits, X, row), group_of[rule.input]
                answer = u32(lefts & 1)
                node, other = rule.child[answer], rule.child[u32(answer ^ 1)]
                disagreeing = lefts ^ answer * ALL_VERSIONS
                turning = u32(disagreeing & ~gone[group, row])
                gone[group, row] |= turning
                at[row], walking[n_kept] = node, row
                n_kept += is_split(rules, node)
                detour = detours[n_detours]
                detour.node, detour.row, detour.group, detour.versions = other, row, group, turning
                n_detours += u64(turning != 0)
            n_walking = n_kept

        # Follow the detours to their leaves. One forks where it meets its own group again.
        for i in range(n_detours):
            walking[n_walking] = i
            n_walking += is_split(rules, detours[i].node)
        while n_walking:
            n_kept, next_one = u64(0), u64(0)
            while next_one < n_walking:
                which = walking[next_one]
                detour = detours[which]
                rule = rules[detour.node]
                if group_of[rule.input] != detour.group:
                    yes = goes_left(rule, bits, X[detour.row, rule.input, 0])
                else:
                    lefts = going_left(rule, bits, X, detour.row) & detour.versions
                    yes = lefts != 0
                    if yes and lefts != detour.versions:
                        detours[n_detours] = detour
                        detours[n_detours].versions ^= lefts
                        detour.versions, walking[n_walking] = lefts, n_detours
                        n_detours, n_walking = n_detours + u64(1), n_walking + u64(1)
                detour.node, walking[n_kept] = rule.child[np.uint8(yes)], which
                n_kept, next_one = n_kept + is_split(rules, detour.node), next_one + u64(1)
            n_walking = n_kept

        # Each version that took a detour trades the row's own leaf for the one at its end.
        for k in range(len(values)):
            change = changes[outputs[tree] + k]
            for i in range(n_detours):
                detour = detours[i]
                group, row, versions = detour.group, detour.row, detour.versions
                difference = values[k, detour.node] - values[k, at[row]]
                gone[group, row] = 0
                for v in range(VERSIONS):
                    change[group, row, v] += difference * BIT[versions, v]
