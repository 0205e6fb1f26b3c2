"""Feed `add_changes` with blocks of rows, laid out so that a value's versions are adjacent."""

import numpy as np

from ..model.nodes import Array
from .compiling import kernel
from .rewalk import VERSIONS, add_changes

BLOCK = 64  # few enough rows to stay in the processor's cache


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
                    X[row, i, v] = versions[
                        v if v < n_versions and group_of[i] else 0, first + row, i
                    ]
        changes = np.zeros((n_outputs, 1 + n_groups, n, VERSIONS))
        add_changes(rules, bits, values, roots, outputs, height, group_of, X, changes)
        for k in range(n_outputs):
            for group in range(n_groups):
                for repeat in range(n_versions - 1):
                    into = result[group, repeat, start + first : start + first + n]
                    for row in range(n):
                        into[row, k] = changes[k, 1 + group, row, 1 + repeat]
