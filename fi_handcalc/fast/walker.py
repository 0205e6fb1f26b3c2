"""A model and some data, ready for the kernels."""

from functools import cached_property
from typing import Any

import numpy as np

from ..model.ensemble import Ensemble
from ..model.lookup import Lookup
from ..model.nodes import Array
from ..model.once import once_per_model
from ..model.table import Table, needs_of
from .lookups import look_up, pack_lookups
from .oblivious import Levels, add_trees, number_leaves, pack_levels
from .routing import add_leaves, find_leaves, pack
from .threads import in_threads, row_chunks


class Forest:
    """A model's trees as the kernels take them. `inputs` are (needed inputs, rows)."""

    def __init__(self, model: Ensemble) -> None:
        self.nodes, self.needs = model.nodes, needs_of(model)
        self.oblivious, self.outputs = model.oblivious, model.tree_output
        self.n_outputs = model.n_outputs
        self.roots = model.nodes.roots
        self.trees = np.arange(len(self.roots))
        self.heights = np.maximum.reduceat(model.nodes.depth, self.roots)
        self.values = np.ascontiguousarray(model.leaf_values.T)  # (values in a leaf, nodes)
        lookups = [d.compute for d in self.needs.derived if isinstance(d.compute, Lookup)]
        self.lookups = pack_lookups(lookups, self.needs.place) if lookups else None

    @cached_property
    def rules_and_bits(self) -> tuple[Array, Array]:
        return pack(self.nodes, self.needs.inputs)

    @cached_property
    def levels(self) -> Levels:
        return pack_levels(self.nodes, self.needs.inputs, self.heights)

    def inputs(self, columns: Array) -> Array:
        """What the trees ask about, from the (rows, columns) that `Table.take` gives."""
        derived, place = self.needs.derived, self.needs.place
        if not derived:
            return columns.T
        columns = np.ascontiguousarray(columns.T)
        # A model's derived inputs are either all lookups, which are CatBoost's, or all functions.
        dtype = np.float32 if self.lookups else np.float64
        inputs: Array = np.empty((len(self.needs.inputs), columns.shape[1]), dtype)
        inputs[: len(columns)] = columns
        if self.lookups:
            look_up(self.lookups, np.arange(len(derived)), columns, inputs[len(columns) :])
        for line, each in zip(inputs[len(columns) :], derived, strict=True):
            if callable(each.compute):
                line[:] = each.compute(*(columns[place[column]] for column in each.columns))
        return inputs

    def leaves(self, inputs: Array) -> Array:
        """The leaf that each row reaches in each tree, (trees, rows)."""
        leaves = np.empty((len(self.roots), inputs.shape[1]), np.uint32)
        if self.oblivious:
            inputs = np.ascontiguousarray(inputs, np.float32)
            number_leaves(self.levels, self.trees, inputs, 0, leaves)
        else:
            rows = np.ascontiguousarray(inputs.T, np.float64)
            find_leaves(*self.rules_and_bits, self.roots, self.heights, rows, leaves)
        return leaves

    def sums(self, inputs: Array, values: Array) -> Array:
        """The sum of `values` over each row's leaves, (outputs, rows)."""
        sums = np.zeros((self.n_outputs, inputs.shape[1]))
        if self.oblivious:
            inputs = np.ascontiguousarray(inputs, np.float32)
            add_trees(self.levels, self.trees, values, inputs, sums)
        else:
            add_leaves(self.leaves(inputs), values, self.outputs, sums)
        return sums


forest_of = once_per_model(Forest)


class Walker:
    def __init__(self, model: Ensemble, X: Any) -> None:
        self.model, self.table = model, Table(model, X)
        self.forest = forest_of(model)
        self.roots = self.forest.roots

    def leaves(self, columns: Array) -> Array:
        """The leaf in each tree, (trees, rows), of rows that `table.take` gave."""
        return self.forest.leaves(self.forest.inputs(columns))

    def leaf_sums(self, values: Array | None = None) -> Array:
        """The sum of each row's leaves, (rows, outputs), or of `values` in their place."""
        forest = self.forest
        at_leaves = forest.values if values is None else values

        def work(rows: slice) -> Array:
            return forest.sums(forest.inputs(self.table.take(rows)), at_leaves).T

        width = len(self.table.inputs)
        if not forest.oblivious:  # the leaves are kept until they are added up
            width += len(self.roots)
        return np.concatenate(list(in_threads(work, row_chunks(len(self.table), width, 2048))))
