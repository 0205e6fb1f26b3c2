"""What shuffling does to the margin of oblivious trees: only those that ask about it change."""

from collections.abc import Callable

import numpy as np

from ..model.nodes import Array
from .lookups import look_up
from .oblivious import add_trees
from .walker import Forest


def reask(forest: Forest, values: Array, moved_by_group: list[Array]) -> Callable[..., None]:
    """A function that fills in the changes for some rows, from their own and donated columns."""
    levels, n_columns = forest.levels, len(forest.needs.columns)
    is_level = np.arange(levels.input.shape[1]) < levels.height[:, None]
    trees_by_group = []
    for moved in moved_by_group:
        is_moved = np.zeros(len(forest.needs.inputs), bool)
        is_moved[moved] = True
        trees_by_group.append(np.flatnonzero((is_moved[levels.input] & is_level).any(axis=1)))

    def fill(own: Array, donated: list[Array], changes: Array, rows: slice) -> None:
        # The rows stand side by side once as they are, and then once for each repeat.
        n_versions = 1 + len(donated)
        shuffled = np.hstack([version.T for version in (own, *donated)])
        own_inputs = forest.inputs(own).astype(np.float32, order="C", copy=False)
        inputs = np.tile(own_inputs, n_versions)
        columns = np.tile(np.ascontiguousarray(own.T), n_versions) if forest.lookups else inputs

        for group, (moved, trees) in enumerate(zip(moved_by_group, trees_by_group, strict=True)):
            moved_columns = moved[moved < n_columns]
            inputs[moved_columns] = shuffled[moved_columns]
            if forest.lookups:  # these need the categories' hashes in full, not as float32
                columns[moved_columns] = shuffled[moved_columns]
                moved_lookups = moved[len(moved_columns) :] - n_columns
                look_up(forest.lookups, moved_lookups, columns, inputs[n_columns:])
                _put_back(columns, moved_columns, own.T)
            sums = np.zeros((forest.n_outputs, inputs.shape[1]))
            add_trees(levels, trees, values, inputs, sums)
            _put_back(inputs, moved, own_inputs)
            by_version = sums.T.reshape(n_versions, len(own), -1)
            np.subtract(by_version[1:], by_version[0], out=changes[group, :, rows])

    return fill


def _put_back(versions: Array, places: Array, own: Array) -> None:
    """Give every version the rows' own values at these places."""
    versions.reshape(len(own), -1, own.shape[1])[places] = own[places, None]
