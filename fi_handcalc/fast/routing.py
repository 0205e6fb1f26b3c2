"""The one routing rule, and the walk from a root to a leaf."""

import numpy as np

from ..errors import MAX_CATEGORY_BYTES, within_limit
from ..model.nodes import Array, Nodes
from .compiling import inlined, kernel

BLOCK = 64  # rows that walk a tree together
STEPS_FOR_ALL = 7  # that every row takes, before those that have reached a leaf are set aside
u64 = np.uint64  # numba checks a signed index for counting from the end, which takes time

# All that a step needs, side by side in memory. Both children of a leaf are the leaf itself.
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
    is_split, itself = nodes.is_split, np.arange(len(rules))
    rules["child"][:, 0] = np.where(is_split, nodes.right, itself)
    rules["child"][:, 1] = np.where(is_split, nodes.left, itself)
    if not nodes.categories:
        return rules, np.zeros(0, np.uint8)

    # Each categorical split gets a run of bytes, long enough for a bit for its highest code.
    listed, code_lists = list(nodes.categories), list(nodes.categories.values())
    codes = np.concatenate(code_lists)
    owner = np.repeat(np.arange(len(listed)), [len(each) for each in code_lists])
    n_bytes = np.ones(len(listed), np.int64)
    np.maximum.at(n_bytes, owner, codes // 8 + 1)
    total = within_limit(sum(n_bytes.tolist()), MAX_CATEGORY_BYTES, "bytes of category sets")
    bits, starts = np.zeros(total, np.uint8), np.cumsum(n_bytes) - n_bytes
    np.bitwise_or.at(bits, starts[owner] + codes // 8, (1 << codes % 8).astype(np.uint8))
    rules["start"][listed], rules["n_codes"][listed] = starts, 8 * n_bytes
    return rules, bits


@inlined
def passes(x: float, cut: float, missing_left: bool) -> bool:
    """Whether a number goes left. Only a missing value differs from itself."""
    return (x <= cut) | ((x != x) & missing_left)


@inlined
def goes_left(rule: np.record, bits: Array, x: float) -> bool:
    if rule.n_codes == 0:
        return passes(x, rule.cut, rule.missing_left)
    known = (x > rule.cut) & (x < rule.n_codes)
    code = u64(np.int64(x if known else 0.0))
    byte = bits[rule.start + (code >> u64(3))]
    listed = (byte >> (code & u64(7))) & u64(1)
    return (known & (listed != 0)) | ((x != x) & rule.missing_left)


@inlined
def is_split(rules: Array, node: int) -> np.uint64:
    """1 or 0, to count with."""
    return u64(rules[node].child[0] != node)


@kernel
def find_leaves(
    rules: Array, bits: Array, roots: Array, heights: Array, X: Array, leaves: Array
) -> None:
    """Fill `leaves`, (trees, rows), with the leaf that each row reaches in each tree.

    A block of rows takes each step together. Their steps do not depend on each other and no
    `if` depends on an answer, so the processor overlaps them and has nothing to guess.
    """
    walking = np.empty(BLOCK, np.uint32)
    for first in range(0, len(X), BLOCK):
        block = X[first : first + BLOCK]
        n_rows = u64(len(block))
        for tree in range(len(roots)):
            at = leaves[tree, first : first + BLOCK]
            for row in range(n_rows):
                at[row] = roots[tree]
            for _ in range(min(heights[tree], STEPS_FOR_ALL)):
                if len(bits):
                    for row in range(n_rows):
                        rule = rules[at[row]]
                        left = goes_left(rule, bits, block[row, rule.input])
                        at[row] = rule.child[np.uint8(left)]
                else:  # no categories: the same rule, in a loop with less to do
                    for row in range(n_rows):
                        rule = rules[at[row]]
                        left = passes(block[row, rule.input], rule.cut, rule.missing_left)
                        at[row] = rule.child[np.uint8(left)]
            if heights[tree] <= STEPS_FOR_ALL:
                continue

            # A row is always written to the list, and kept there only if it has further to go.
            n_walking = u64(0)
            for row in range(n_rows):
                walking[n_walking] = row
                n_walking += is_split(rules, at[row])
            while n_walking:
                n_kept = u64(0)
                for i in range(n_walking):
                    walker = walking[i]
                    rule = rules[at[walker]]
                    node = rule.child[np.uint8(goes_left(rule, bits, block[walker, rule.input]))]
                    at[walker], walking[n_kept] = node, walker
                    n_kept += is_split(rules, node)
                n_walking = n_kept


@kernel
def add_leaves(leaves: Array, values: Array, outputs: Array, margin: Array) -> None:
    """Add the values of `leaves` to `margin`, (outputs, rows)."""
    for tree in range(len(leaves)):
        for k in range(len(values)):
            total = margin[outputs[tree] + k]
            for row in range(leaves.shape[1]):
                total[row] += values[k, leaves[tree, row]]


@kernel
def add_by_leaf(leaves: Array, g: Array, h: Array, sums: Array) -> None:
    """Add each row's g, its h and the size of its g to the `sums`, (nodes, 3), of its leaf."""
    for row, leaf in enumerate(leaves):
        sums[leaf, 0] += g[row]
        sums[leaf, 1] += h[row]
        sums[leaf, 2] += abs(g[row])
