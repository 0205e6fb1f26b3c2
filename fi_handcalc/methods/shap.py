"""Exact path-dependent SHAP values."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import HandCalcError
from ..fast.shap_forest import BRANCH, explain_forest, trace
from ..fast.threads import in_threads, row_chunks
from ..libraries.loading import load
from ..model.ensemble import Ensemble
from ..model.nodes import Array, Nodes
from ..progress import progress
from .predict import Walker


@dataclass(frozen=True, eq=False)
class ShapValues:
    """For each row, ``base_values + values.sum(axis=1)`` is its margin.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> explained = fi.shap_values(model, X)
    >>> margins = explained.base_values + explained.values.sum(axis=1)
    >>> print(abs(margins - model.predict(X)).max() < 1e-9)
    True
    """

    values: Array  #: (rows, features), or (rows, features, outputs), in the model's column order
    base_values: Array  #: (rows,) or (rows, outputs), the margin expected with nothing known
    feature_names: list[str]  #: the model's columns, in order
    data: Any = field(repr=False)

    def to_explanation(self) -> Any:
        """The same values as a ``shap.Explanation``, for shap's plots."""
        import shap

        data = self.data.toarray() if sparse.issparse(self.data) else np.asarray(self.data)
        return shap.Explanation(
            self.values, self.base_values, data, feature_names=self.feature_names
        )


def shap_values(model: Any, X: Any) -> ShapValues:
    """Share each row's margin out among the features, as the model's own library does.

    A feature that is not yet known is averaged over by the training weight down each branch.

    Parameters
    ----------
    model, X
        As for `predict_margin`.

    Returns
    -------
    ShapValues
        ``values`` has a row for each row of `X` and a column for each feature. ``base_values`` is
        what they start from.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> values = fi.shap_values(model, X).values
    >>> X.columns[abs(values).mean(axis=0).argmax()]
    'area'
    """
    model = load(model)
    walker = Walker(model, X)
    table, nodes, values = walker.table, model.nodes, model.leaf_values
    players, player_of = _players(model, table.inputs)
    branches, reach = _branches(nodes, player_of[walker.rules["input"]])
    base = model.intercept.copy()
    for k, value in enumerate(values.T):
        base += np.bincount(model.tree_output[nodes.tree] + k, reach * value, len(base))

    # n points integrate a polynomial of degree 2n - 1 exactly.
    n_points = (np.maximum.reduceat(branches["n_players"], walker.roots) + 1) // 2
    quadrature = np.zeros((n_points.max() + 1, n_points.max(), 2))
    for n in set(n_points.tolist()) - {0}:
        quadrature[n, :n] = _gauss_legendre(n)
    shape = (nodes.depth.max() + 1, 2 + 2 * n_points.max())
    block = int(np.clip(2**21 // np.prod(shape), 1, 512))
    values = np.ascontiguousarray(values.T)
    result = np.zeros((len(table), len(table.names), model.n_outputs))

    def work(rows: slice) -> int:
        inputs = table.take(rows)
        leaves = walker.leaves(inputs) if model.oblivious else np.empty((0, 0), np.uint32)
        phi = np.zeros((model.n_outputs, players.shape[1], len(inputs)))
        explain_forest(
            walker.rules, walker.bits, branches, values, walker.roots, model.tree_output,
            quadrature, n_points, inputs.T.copy(), leaves, phi, np.zeros((*shape, block)),
        )  # fmt: skip
        for k, by_player in enumerate(phi):
            result[rows, :, k] = (players @ by_player).T
        return len(inputs)

    width = len(table.inputs) + len(table.names) * model.n_outputs
    if model.oblivious:  # long runs of rows share more of the work
        chunks = row_chunks(len(table), max(width, model.n_trees // 2))
    else:
        chunks = row_chunks(len(table), width, 1024)
    with progress(len(table), "SHAP rows", small=len(table) * len(reach) < 10**8) as bar:
        for done in in_threads(work, chunks):
            bar.update(done)
    base_values = np.tile(base, (len(table), 1))
    if model.n_outputs == 1:
        result, base_values = result[..., 0], base_values[:, 0]
    return ShapValues(result, base_values, table.names, table.X)


def _players(model: Ensemble, inputs: Array) -> tuple[sparse.csr_array, Array]:
    """Each column's share of each player's value, and the player behind each input."""
    n_columns = len(model.feature_names)
    teams = [(i,) if i < n_columns else model.derived[i - n_columns].player for i in inputs]
    player_of, distinct = pd.factorize(pd.Series(teams))
    entries = [(1 / len(team), c, player) for player, team in enumerate(distinct) for c in team]
    shares, columns, players = zip(*entries, strict=True)
    shape = (n_columns, len(distinct))
    return sparse.csr_array((shares, (columns, players)), shape=shape), player_of


def _branches(nodes: Nodes, player: Array) -> tuple[Array, Array]:
    """What TreeSHAP needs to know of each node, and the chance of reaching it knowing nothing."""
    weight = nodes.cover if nodes.rows is None else nodes.rows
    if weight is None:
        raise HandCalcError(
            "The model does not store how much training data reached each node, which SHAP "
            "values need. Train and save it with a newer version of its library."
        )
    branches, reach = np.zeros(len(weight), BRANCH), np.ones(len(weight))
    branches["player"], branches["s"] = player, 1
    top_down = [np.empty(0, np.int64)]
    for splits in nodes.levels():
        both = weight[nodes.left[splits]] + weight[nodes.right[splits]]
        for child in (nodes.left[splits], nodes.right[splits]):
            share = np.divide(weight[child], both, out=np.full(len(both), 0.5), where=both > 0)
            branches["share"][child], reach[child] = share, reach[splits] * share
            top_down.append(child)
    trace(branches, nodes.parent, nodes.depth, np.concatenate(top_down))
    return branches, reach


@cache
def _gauss_legendre(n: int) -> Array:
    points, weights = np.polynomial.legendre.leggauss(n)
    return np.c_[(points + 1) / 2, weights / 2]
