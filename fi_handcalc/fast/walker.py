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
from .questions import Questions, suits_a_sweep
from .routing import add_leaves, find_leaves, pack
from .threads import in_threads, row_chunks


class Forest:
    """A model's trees as the kernels take them. `inputs` are (needed inputs, rows).

    Small and oblivious trees have `questions`, and are swept. Any others are walked.
    """

    def __init__(self, model: Ensemble) -> None:
        self.nodes, self.needs = model.nodes, needs_of(model)
        self.oblivious, self.outputs = model.oblivious, model.tree_output
        self.n_outputs = model.n_outputs
        self.roots = model.nodes.roots
        self.heights = np.maximum.reduceat(model.nodes.depth, self.roots)
        self.values = np.ascontiguousarray(model.leaf_values.T)  # (values in a leaf, nodes)
        lookups = [d.compute for d in self.needs.derived if isinstance(d.compute, Lookup)]
        self.lookups = pack_lookups(lookups, self.needs.place) if lookups else None

    @cached_property
    def rules_and_bits(self) -> tuple[Array, Array]:
        return pack(self.nodes, self.needs.inputs)

    @cached_property
    def questions(self) -> Questions | None:
        if not suits_a_sweep(self.nodes, self.oblivious):
            return None
        return Questions(self.nodes, self.oblivious, self.outputs, self.needs.inputs)

    @cached_property
    def summed_values(self) -> Array:
        """`values` as the kernels that add them up take them: a sweep has only the leaves'."""
        if self.questions:
            return self.values.take(self.questions.leaf_nodes, axis=1)
        return self.values

    @property
    def n_readings(self) -> int:
        """How many bytes a sweep keeps for each row. A walk keeps none."""
        return len(self.questions.every_ruler) if self.questions else 0

    @property
    def steps_per_row(self) -> int:
        """Roughly how many nanoseconds it takes to find a row's leaves."""
        steps_per_tree = 1 if self.questions else 10
        return steps_per_tree * len(self.roots) + 5 * len(self.needs.inputs)

    def inputs(self, columns: Array) -> Array:
        """What the trees ask about, from the (rows, columns) that `Table.take` gives."""
        n_derived = len(self.needs.derived)
        if not n_derived:
            return columns.T
        inputs = np.empty((len(self.needs.inputs), len(columns)))
        inputs[:-n_derived] = columns.T
        self.derive(np.arange(n_derived), inputs[:-n_derived], inputs[-n_derived:])
        return inputs

    def derive(self, wanted: Array, columns: Array, derived: Array) -> None:
        """Fill the `wanted` lines of `derived` from `columns`, (columns, rows)."""
        # A model's derived inputs are either all lookups, which are CatBoost's, or all functions.
        if self.lookups:
            look_up(self.lookups, wanted, columns, derived)
            return
        for line in wanted:
            each = self.needs.derived[line]
            assert callable(each.compute)
            derived[line] = each.compute(*(columns[self.needs.place[c]] for c in each.columns))

    def leaves(self, inputs: Array) -> Array:
        """The leaf that each row reaches in each tree, (trees, rows)."""
        if self.questions:
            return self.questions.leaves(inputs)
        leaves = np.empty((len(self.roots), inputs.shape[1]), np.uint32)
        rows = np.ascontiguousarray(inputs.T)
        find_leaves(*self.rules_and_bits, self.roots, self.heights, rows, leaves)
        return leaves

    def sums(self, inputs: Array, values: Array) -> Array:
        """The sum of each row's leaves, (outputs, rows). `values` are like `summed_values`."""
        if self.questions:
            return self.questions.sums(inputs, values, self.n_outputs)
        sums = np.zeros((self.n_outputs, inputs.shape[1]))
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
        at_leaves = forest.summed_values if values is None else values

        def work(rows: slice) -> Array:
            return forest.sums(forest.inputs(self.table.take(rows)), at_leaves).T

        width = len(self.table.inputs) + forest.n_readings // 8
        if not forest.questions:  # the leaves are kept until they are added up
            width += len(self.roots)
        chunks = row_chunks(len(self.table), width, forest.steps_per_row, 2048)
        return np.concatenate(list(in_threads(work, chunks)))
