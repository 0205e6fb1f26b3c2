"""LightGBM's trees. It lists splits and leaves apart, and has three rules for a missing value."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import damaged, only_known
from ...model.nodes import Array, Nodes, build_nodes

ZERO = float(np.float32(1e-35))  # LightGBM reads anything this close to 0 as 0
# The bits of a split's `decision_type`. With neither missing bit, NaN is read as 0.
CATEGORICAL, DEFAULT_LEFT, ZERO_IS_MISSING, NAN_IS_MISSING = 1, 2, 4, 8


def read_nodes(
    n_leaves: Array, fields: dict[str, Array], categories: list[Array], n_columns: int
) -> tuple[Nodes, list[int]]:
    """The nodes, and the columns that are needed once more as inputs, with NaN for 0.

    A tree's splits keep LightGBM's numbers. Its leaves follow them, so leaf 0 of 4 is node 3.
    """
    n_splits = n_leaves - 1
    run_lengths = np.column_stack([n_splits, n_leaves]).ravel()
    is_split = np.repeat(np.tile([True, False], len(n_leaves)), run_lengths)

    def for_nodes(at_splits: Any, at_leaves: Any = 0) -> Array:
        both = np.zeros(len(is_split), dtype=np.result_type(at_splits, at_leaves))
        both[is_split], both[~is_split] = at_splits, at_leaves
        return both

    def children(child: Array) -> Array:
        first_leaf = np.repeat(n_splits, n_splits)
        leaf_number = -child - 1  # a negative child is a leaf: -1 is leaf 0, -2 is leaf 1
        return for_nodes(np.where(child < 0, first_leaf + leaf_number, child), -1)

    kind, threshold, column = fields["decision_type"], fields["threshold"], fields["split_feature"]
    if (column >= n_columns).any():
        raise damaged("a split names a feature that the model does not have")
    only_known([map(str, np.unique(kind))], "0 1 2 3 4 5 6 7 8 9 10 11", "decision_type")
    inputs, blanked = _inputs(kind, column, n_columns)
    categorical_nodes = np.flatnonzero(for_nodes(_has(kind, CATEGORICAL))).tolist()
    nodes = build_nodes(
        n_splits + n_leaves,
        children(fields["left_child"]),
        children(fields["right_child"]),
        input=for_nodes(inputs),
        threshold=for_nodes(threshold),
        cut=for_nodes(_cut(kind, threshold)),
        missing_left=for_nodes(_missing_left(kind, threshold), False),
        value=for_nodes(0.0, fields["leaf_value"])[:, None],
        categories=dict(zip(categorical_nodes, categories, strict=True)),
        gain=for_nodes(fields["split_gain"].astype(np.float32).astype(float)),
        counted=for_nodes(fields["split_gain"] > 0, False),
    )
    if "leaf_count" in fields:
        nodes = replace(nodes, rows=for_nodes(fields["internal_count"], fields["leaf_count"]))
    if "leaf_weight" in fields:  # a split's own weight keeps six digits, or in old files is 0
        nodes = replace(nodes, cover=nodes.sum_up(for_nodes(0.0, fields["leaf_weight"])))
    return nodes, blanked


def _has(kind: Array, bits: int) -> Array:
    return (kind & bits) > 0


def _missing_left(kind: Array, threshold: Array) -> Array:
    has_default = _has(kind, ZERO_IS_MISSING | NAN_IS_MISSING)
    zero_goes_left = threshold >= 0
    goes_left = np.where(has_default, _has(kind, DEFAULT_LEFT), zero_goes_left)
    return goes_left & ~_has(kind, CATEGORICAL)  # it is in no category


def _cut(kind: Array, threshold: Array) -> Array:
    """The threshold, moved aside if it would part values that LightGBM reads as 0."""
    beside_zeros = np.where(threshold < 0, np.nextafter(-ZERO, -1), ZERO)
    cut = np.where(np.abs(threshold) <= ZERO, beside_zeros, threshold)
    return np.where(_has(kind, CATEGORICAL), -1, cut)


def _inputs(kind: Array, column: Array, n_columns: int) -> tuple[Array, list[int]]:
    """A split that takes 0 for missing asks about a copy of its column, made by `blank_zero`."""
    blanks_zero = _has(kind, ZERO_IS_MISSING) & ~_has(kind, CATEGORICAL)
    blanked = np.unique(column[blanks_zero])
    copy = n_columns + np.searchsorted(blanked, column)
    return np.where(blanks_zero, copy, column), blanked.tolist()


def blank_zero(values: Array) -> Array:
    return np.where(np.abs(values) <= ZERO, np.nan, values)
