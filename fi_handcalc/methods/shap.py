"""Exact path-dependent SHAP values. See lesson 07.

The game: a known feature sends a row down its own branch, and an unknown one down both, in the
shares that training took. This file sets the game up. `fast.tree_shap` works out the integral
that gives each player's Shapley value in it.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import HandCalcError
from ..fast.explainer import Explainer
from ..fast.walker import Walker
from ..libraries.loading import load
from ..model.ensemble import Ensemble
from ..model.nodes import Array, Nodes
from ..model.once import once_per_model
from ..model.table import needs_of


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
    base, explainer = _game(model)
    values = explainer.explain(walker)
    base_values = np.tile(base, (len(values), 1))
    if model.n_outputs == 1:
        values, base_values = values[..., 0], base_values[:, 0]
    return ShapValues(values, base_values, walker.table.names, walker.table.X)


@once_per_model
def _game(model: Ensemble) -> tuple[Array, Explainer]:
    shares = branch_shares(model.nodes)
    player_of, payouts = _players(model)
    explainer = Explainer(model, shares, player_of, payouts, _integration_points)
    return base_value(model, shares), explainer


def branch_shares(nodes: Nodes) -> Array:
    """Each node's share of the training weight that reached its parent."""
    weight = nodes.cover if nodes.rows is None else nodes.rows
    if weight is None:
        raise HandCalcError(
            "The model does not store how much training data reached each node, which SHAP "
            "values need. Train and save it with a newer version of its library."
        )
    left, right = nodes.left[nodes.is_split], nodes.right[nodes.is_split]
    both = weight[left] + weight[right]
    shares = np.ones(len(weight))
    for child in (left, right):
        half = np.full(len(both), 0.5)  # below a split that no training row reached
        shares[child] = np.divide(weight[child], both, out=half, where=both > 0)
    return shares


def base_value(model: Ensemble, shares: Array) -> Array:
    """The margin expected with nothing known: each leaf, times the chance of reaching it."""
    nodes = model.nodes
    chance = np.ones(len(shares))
    for splits in nodes.levels():
        for child in (nodes.left[splits], nodes.right[splits]):
            chance[child] = chance[splits] * shares[child]
    base = model.intercept.copy()
    first_output = model.tree_output[nodes.tree]
    for k, value in enumerate(model.leaf_values.T):  # a leaf may hold a value for each output
        base += np.bincount(first_output + k, chance * value, len(base))
    return base


def _players(model: Ensemble) -> tuple[Array, sparse.csr_array]:
    """The player behind each input, and each column's share of each player's value.

    A player is usually one column. A combination of categories plays as a team, and its columns
    share what it earns equally.
    """
    needs = needs_of(model)
    teams: list[tuple[int, ...]] = [(column,) for column in needs.columns]
    teams += [derived.player for derived in needs.derived]
    player_of_team = {team: player for player, team in enumerate(dict.fromkeys(teams))}
    shares, columns, players = [], [], []
    for team, player in player_of_team.items():
        for column in team:
            shares.append(1 / len(team))
            columns.append(column)
            players.append(player)
    shape = (len(model.feature_names), len(player_of_team))
    payouts = sparse.csr_array((shares, (columns, players)), shape=shape)
    return np.array([player_of_team[team] for team in teams]), payouts


@cache
def _integration_points(n_players: int) -> Array:
    """Points t between 0 and 1, with their weights, for paths with up to this many players.

    The integrand has degree n_players − 1, and n of Gauss's points are exact up to 2n − 1.
    """
    n = (n_players + 1) // 2
    points, weights = np.polynomial.legendre.leggauss(n)  # these are for −1 to 1
    return np.c_[(points + 1) / 2, weights / 2]
