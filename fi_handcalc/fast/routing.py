"""The one routing rule, and the walk from a root to a leaf."""

import numpy as np

from ..errors import MAX_CATEGORY_BYTES, within_limit
from ..model.nodes import Array, Nodes
from .compiling import inlined, kernel

BLOCK = 256  # rows that walk a tree together

# All that a step needs, side by side in memory. A leaf has no children: both are 0.
RULE = np.dtype(
    [
        ("cut", "f8"),
        ("input", "u4"),
        ("child", "u4", 2),  # right, then left, so that the answer picks one
        ("start", "u4"),  # where the node's bytes start in `bits`, which has a bit for each code
        ("n_codes", "u4"),  # 0 at a numeric split
        ("missing_left", "?"),
    ],
    align=True,
)


def pack(nodes: Nodes, inputs: Array) -> tuple[Array, Array]:
    """The rules and category bits for data whose columns are `inputs`."""
    rules = np.zeros(len(nodes.tree), RULE)
    rules["cut"], rules["missing_left"] = nodes.cut, nodes.missing_left
    rules["input"] = np.searchsorted(inputs, nodes.input)
    rules["child"] = np.maximum(np.c_[nodes.right, nodes.left], 0)
    if not nodes.categories:
        return rules, np.zeros(1, np.uint8)
    listed, codes = list(nodes.categories), np.concatenate(list(nodes.categories.values()))
    owner = np.repeat(np.arange(len(listed)), [len(each) for each in nodes.categories.values()])
    n_bytes = np.ones(len(listed), np.int64)
    np.maximum.at(n_bytes, owner, codes // 8 + 1)
    total = within_limit(sum(n_bytes.tolist()), MAX_CATEGORY_BYTES, "bytes of category sets")
    bits, starts = np.zeros(total, np.uint8), np.cumsum(n_bytes) - n_bytes
    np.bitwise_or.at(bits, starts[owner] + codes // 8, (1 << codes % 8).astype(np.uint8))
    rules["start"][listed], rules["n_codes"][listed] = starts, 8 * n_bytes
    return rules, bits


@inlined
def passes(x: float, cut: float, missing_left: bool) -> bool:
    return (x <= cut) | ((x != x) & missing_left)


@inlined
def goes_left(rule: np.record, bits: Array, x: float) -> bool:
    if rule.n_codes == 0:
        return passes(x, rule.cut, rule.missing_left)
    known = (x > rule.cut) & (x < rule.n_codes)
    code = np.uint64(np.int64(x if known else 0.0))
    listed = (bits[rule.start + (code >> np.uint64(3))] >> (code & np.uint64(7))) & np.uint64(1)
    return (known & (listed != 0)) | ((x != x) & rule.missing_left)


@kernel
def find_leaves(rules: Array, bits: Array, roots: Array, X: Array, leaves: Array) -> None:
    """Fill `leaves`, (trees, rows), with the leaf that each row reaches in each tree.

    A block of rows takes each step together. Their steps do not depend on each other and no
    `if` depends on an answer, so the processor overlaps them and has nothing to guess.
    """
    walking = np.empty(BLOCK, np.uint32)
    for first in range(0, len(X), BLOCK):
        for tree in range(len(roots)):
            at = leaves[tree]
            n_walking = min(BLOCK, len(X) - first)
            for i in range(n_walking):
                walking[i], at[first + i] = first + i, roots[tree]
            while n_walking and rules[roots[tree]].child[0]:
                n_left = np.uint64(0)
                for i in range(n_walking):
                    row = walking[i]
                    rule = rules[at[row]]
                    node = rule.child[np.uint8(goes_left(rule, bits, X[row, rule.input]))]
                    at[row], walking[n_left] = node, row
                    n_left += np.uint64(rules[node].child[0] != 0)
                n_walking = int(n_left)


@kernel
def add_leaves(leaves: Array, values: Array, outputs: Array, margin: Array) -> None:
    """Add the values of `leaves` to `margin`, (outputs, rows)."""
    for tree in range(len(leaves)):
        for k in range(values.shape[1]):
            total = margin[outputs[tree] + k]
            for row in range(leaves.shape[1]):
                total[row] += values[leaves[tree, row], k]
