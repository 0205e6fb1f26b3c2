"""Path-dependent TreeSHAP as an integral, for a block of rows at once. See lesson 07.

Let t be the chance that each other feature is already known. A leaf is then reached with a
chance that has one factor for each feature on its path, t·k + (1 − t)·s. Here k is 1 if the row
follows all of the path's branches on that feature, and s is the share of training weight that
does. Learning the feature turns its factor into k, so the feature earns

    ∫ value · chance · (k − s) / (t·k + (1 − t)·s) dt

from the leaf. The integrand is a polynomial, so a few points t give the integral exactly.
Leaves below one branch share the fraction, so they are summed first and each branch is handled
once. If a feature comes up again, the deeper branch replaces the earlier factor and fraction.
"""

import numpy as np

from ..model.nodes import Array
from .compiling import inlined, kernel
from .routing import goes_left, is_split, passes

BRANCH = np.dtype(
    [
        ("share", "f8"),  # the node's share of its parent's training weight
        ("s", "f8"),  # the product of the shares of the path's branches on the parent's player
        ("player", "u4"),  # who earns the credit for this node's own split
        ("parent", "u4"),
        ("earlier", "u4"),  # the node at which the last such branch before this ends, or the root
        ("depth", "u2"),
        ("n_players", "u2"),  # the distinct players on the path
    ]
)

# How a row stands to a feature's branches, down to and including this one.
FOLLOWS, STRAYS_HERE, STRAYED_BEFORE = 2.0, 1.0, 0.0


@inlined
def by_state(state: float, follows: float, strays_here: float, strayed_before: float) -> float:
    strayed = strays_here if state == STRAYS_HERE else strayed_before
    return follows if state == FOLLOWS else strayed


@inlined
def factors(t: float, s: float, s_before: float) -> tuple[float, float]:
    """What a branch multiplies the chance by, for a row that follows it and one that strays."""
    undo = 1 / (t + (1 - t) * s_before)  # the factor that it replaces
    return (t + (1 - t) * s) * undo, (1 - t) * s * undo


@inlined
def fractions(t: float, s: float, s_before: float) -> tuple[float, float]:
    """(k − s) / (t·k + (1 − t)·s) for k = 1 and k = 0, less the fraction that it replaces."""
    undo = 1 / (t + (1 - t) * s_before)  # as in `factors`, so that it is divided only once
    replaced = (1 - s_before) * undo
    return (1 - s) / (t + (1 - t) * s) - replaced, -1 / (1 - t) - replaced


@kernel
def trace(branches: Array, top_down: Array) -> None:
    """Fill in `s`, `earlier` and `n_players` for the nodes below the roots."""
    for node in top_down:
        branch = branches[node]
        parent, earlier = branches[branch.parent], branch.parent
        while branches[earlier].depth:
            above = branches[earlier].parent
            if branches[above].player == parent.player:
                break
            earlier = above
        branch.earlier = earlier
        branch.s = branch.share * branches[earlier].s
        branch.n_players = parent.n_players + (branches[earlier].depth == 0)


@kernel
def explain(
    rules: Array,
    bits: Array,
    branches: Array,
    values: Array,
    root: int,
    points: Array,  # (t, its weight in the integral)
    columns: Array,  # (inputs, rows)
    first: int,  # explain the rows from `first` on...
    n: int,  # ...this many of them...
    phi: Array,  # ...and add to this, (players, rows)
    scratch: Array,  # (levels, 2 + 2 * points, n)
) -> None:
    chance, below = 2, 2 + len(points)  # in `scratch`, after a row's state and its answer
    for j in range(below):
        for row in range(n):
            scratch[0, j, row] = FOLLOWS if j == 0 else 1.0
    depth, node, came_from = 0, root, -1
    while True:
        rule, here = rules[node], scratch[depth]
        right, left, splits = int(rule.child[0]), int(rule.child[1]), is_split(rules, node)
        branch, above, state = branches[node], scratch[depth - 1], here[0]
        s, s_before = branch.s, branches[branch.earlier].s

        if came_from < 0 and depth > 0:  # on the way down: multiply this branch's factor in
            before, answers = scratch[branches[branch.earlier].depth, 0], above[1]
            side = 1.0 if rules[branch.parent].child[1] == node else 0.0
            for row in range(n):
                agrees = FOLLOWS if answers[row] == side else STRAYS_HERE
                state[row] = agrees if before[row] == FOLLOWS else STRAYED_BEFORE
            for q in range(len(points)):
                share, value = branch.share, values[node]
                follows, strays = factors(points[q, 0], s, s_before)
                parent, own, total = above[chance + q], here[chance + q], here[below + q]
                if splits:
                    for row in range(n):
                        own[row] = parent[row] * by_state(state[row], follows, strays, share)
                        total[row] = 0.0
                else:
                    follows, strays, share = follows * value, strays * value, share * value
                    for row in range(n):
                        total[row] = parent[row] * by_state(state[row], follows, strays, share)

        if came_from < 0 and splits:  # ask the node's question, and visit its left child
            x, answers = columns[rule.input, first : first + n], here[1]
            if rule.n_codes:
                for row in range(n):
                    answers[row] = goes_left(rule, bits, x[row])
            else:  # the same rule, in a loop simple enough to handle several rows a step
                cut, missing_left = rule.cut, rule.missing_left
                for row in range(n):
                    answers[row] = passes(x[row], cut, missing_left)
            depth, node = depth + 1, left
        elif splits and came_from == left:
            depth, node, came_from = depth + 1, right, -1
        elif depth == 0:
            return
        else:  # on the way up: credit the branch's feature with all the leaves below
            credit = phi[branches[branch.parent].player, first : first + n]
            for q in range(len(points)):
                follows, strays = fractions(points[q, 0], s, s_before)
                follows, strays = points[q, 1] * follows, points[q, 1] * strays
                total, parent = here[below + q], above[below + q]
                for row in range(n):
                    credit[row] += total[row] * by_state(state[row], follows, strays, 0.0)
                    parent[row] += total[row]
            depth, node, came_from = depth - 1, int(branch.parent), node
