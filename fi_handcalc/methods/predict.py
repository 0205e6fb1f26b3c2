"""Walk rows down the trees, and add up the leaves that they reach."""

from typing import Any

import numpy as np

from ..fast.routing import add_leaves, find_leaves, pack
from ..fast.threads import in_threads, row_chunks
from ..libraries.loading import load
from ..model.ensemble import Ensemble
from ..model.nodes import Array
from ..model.table import Table


class Walker:
    """A model and some data, ready for the kernels."""

    def __init__(self, model: Ensemble, X: Any) -> None:
        self.model, self.table = model, Table(model, X)
        self.rules, self.bits = pack(model.nodes, self.table.inputs)
        self.roots = model.nodes.roots

    def leaves(self, inputs: Array) -> Array:
        """The leaf that each row of `inputs` reaches in each tree, (trees, rows)."""
        leaves = np.empty((len(self.roots), len(inputs)), np.uint32)
        find_leaves(self.rules, self.bits, self.roots, np.ascontiguousarray(inputs), leaves)
        return leaves

    def leaf_sums(self, values: Array) -> Array:
        """The sum of `values` over each row's leaves, (rows, outputs)."""

        def work(rows: slice) -> Array:
            sums = np.zeros((self.model.n_outputs, rows.stop - rows.start))
            add_leaves(self.leaves(self.table.take(rows)), values, self.model.tree_output, sums)
            return sums.T

        chunks = row_chunks(len(self.table), len(self.table.inputs) + len(self.roots), 2048)
        return np.concatenate(list(in_threads(work, chunks)))


def predict_margin(model: Any, X: Any) -> Array:
    """The model's raw prediction, before any link function.

    Parameters
    ----------
    model
        An `Ensemble`, or anything that `load` takes.
    X
        A DataFrame (matched by column name if the model has names), array or sparse matrix.

    Returns
    -------
    numpy.ndarray
        An array of shape (rows,), or (rows, outputs) for a model with several.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> print(abs(fi.predict_margin(model, X) - model.predict(X)).max() < 1e-9)
    True
    """
    model = load(model)
    margin = Walker(model, X).leaf_sums(model.leaf_values) + model.intercept
    return margin[:, 0] if model.n_outputs == 1 else margin
