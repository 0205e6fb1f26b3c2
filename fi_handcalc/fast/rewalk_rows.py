"""Feed `add_changes` with blocks of rows, laid out so that a value's versions are adjacent."""

from collections.abc import Callable

import numpy as np

from ..model.nodes import Array
from .compiling import kernel
from .rewalk import VERSIONS, add_changes
from .walker import Forest

BLOCK = 64  # few enough rows to stay in the processor's cache


def rewalk(forest: Forest, values: Array, moved_by_group: list[Array]) -> Callable[..., None]:
    """A function that fills in the changes for some rows, from their own and donated columns."""
    rules, bits = forest.rules_and_bits
    height = max(int(forest.heights.max()), 1)
    group_of = np.zeros(len(forest.needs.inputs), np.uint32)
    for group, moved in enumerate(moved_by_group, start=1):
        group_of[moved] = group
    stays = group_of[: len(forest.needs.columns)] == 0

    def fill(own: Array, donated: list[Array], changes: Array, rows: slice) -> None:
        versions = np.empty((1 + len(donated), len(own), len(group_of)))
        for version, columns in zip(versions, (own, *donated), strict=True):
            # No two groups move one input, so all of them can be shuffled at once.
            columns[:, stays] = own[:, stays]
            version[:] = forest.inputs(columns).T
        shuffle_rows(
            rules, bits, values, forest.roots, forest.outputs,
            height, group_of, versions, changes, rows.start,
        )  # fmt: skip

    return fill


@kernel
def shuffle_rows(
    rules: Array,
    bits: Array,
    values: Array,
    roots: Array,
    outputs: Array,
    height: int,
    group_of: Array,
    versions: Array,  # (1 + repeats, rows, inputs)
    result: Array,  # (groups, repeats, all rows, outputs), filled from row `start` on
    start: int,
) -> None:
    n_versions, n_rows, n_inputs = versions.shape
    n_groups, n_outputs = result.shape[0], result.shape[3]
    for first in range(0, n_rows, BLOCK):
        n = min(BLOCK, n_rows - first)
        X = np.empty((n, n_inputs, VERSIONS))
        for row in range(n):
            for i in range(n_inputs):
                for v in range(VERSIONS):
                    in_use = v < n_versions and group_of[i] != 0
                    X[row, i, v] = versions[v if in_use else 0, first + row, i]
        changes = np.zeros((n_outputs, 1 + n_groups, n, VERSIONS))
        add_changes(rules, bits, values, roots, outputs, height, group_of, X, changes)
        for k in range(n_outputs):
            for group in range(n_groups):
                for repeat in range(n_versions - 1):
                    into = result[group, repeat, start + first : start + first + n]
                    for row in range(n):
                        into[row, k] = changes[k, 1 + group, row, 1 + repeat]
