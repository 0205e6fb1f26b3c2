"""Importances that need only the model (lesson 02): count its splits, add up what they store."""

from typing import Any

import numpy as np
import pandas as pd

from ..libraries import LIBRARIES
from ..libraries.loading import load
from ..model.ensemble import Ensemble
from ..model.nodes import Array, Nodes
from .values_change import prediction_values_change


def splits(model: Any) -> pd.DataFrame:
    """List a model's splits: the table that one counts by hand.

    Parameters
    ----------
    model
        An `Ensemble`, or anything that `load` takes.

    Returns
    -------
    pandas.DataFrame
        A row for each split. The columns are ``tree``, ``node``, ``depth``, ``feature``,
        ``threshold`` (NaN at a split on a set of categories), ``rows``, ``cover`` and ``gain``,
        with NaN for what the model does not store. An oblivious tree has one split for each
        level, and its ``node`` and ``depth`` are that level's bit in the leaf number.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> root = fi.splits(model).iloc[0]
    >>> print(root["feature"], int(root["rows"]))
    area 1000
    """
    model = load(model)
    nodes = model.nodes
    at = np.flatnonzero(_counted(nodes) if model.oblivious else nodes.is_split)
    is_categorical = np.isin(at, list(nodes.categories))
    columns = {
        "tree": nodes.tree[at],
        "node": nodes.id[at],
        "depth": nodes.depth[at],
        "feature": model.input_names[nodes.input[at]],
        "threshold": np.where(is_categorical, np.nan, nodes.threshold[at]),
    }
    for name, stored in (("rows", nodes.rows), ("cover", nodes.cover), ("gain", nodes.gain)):
        columns[name] = np.full(len(at), np.nan) if stored is None else stored[at]
    table = pd.DataFrame(columns)
    return _by_level(table, nodes) if model.oblivious else table


def _by_level(table: pd.DataFrame, nodes: Nodes) -> pd.DataFrame:
    """An oblivious tree is stored with its last question on top, and every level sees all rows."""
    tree = table["tree"].to_numpy()
    n_levels = np.bincount(tree)[tree]
    table["node"] = table["depth"] = n_levels - 1 - table["depth"]
    if nodes.rows is not None:
        table["rows"] = nodes.rows[nodes.roots[tree]]
    return table.sort_values(["tree", "node"], ignore_index=True)


def importances(model: Any) -> pd.DataFrame:
    """Work out each importance that the model's contents define, for every feature.

    Parameters
    ----------
    model
        An `Ensemble`, or anything that `load` takes.

    Returns
    -------
    pandas.DataFrame
        A row for each feature in column order, 0 for an unused one. The columns are those of
        ``split_count``, ``total_cover``, ``mean_cover``, ``total_gain``, ``mean_gain`` and
        ``prediction_values_change`` that apply.

    Examples
    --------
    >>> import fi_handcalc as fi
    >>> dump = '''0:[age<30] yes=1,no=2,missing=1,gain=8,cover=10
    ... 1:leaf=0.5,cover=4
    ... 2:leaf=-0.5,cover=6'''
    >>> fi.importances([dump, dump])
         split_count  total_cover  mean_cover  total_gain  mean_gain
    age            2         20.0        10.0        16.0        8.0
    """
    model = load(model)
    nodes = model.nodes
    count = total_by_feature(model, np.ones(len(nodes.tree)))
    # A split on a combination of columns is shared between them, so counts can be fractions.
    has_fractions = (count % 1).any()
    table = {"split_count": count if has_fractions else count.astype(np.int64)}
    for name, amounts in (("cover", nodes.cover), ("gain", nodes.gain)):
        if amounts is not None:
            total = total_by_feature(model, amounts)
            table[f"total_{name}"] = total
            table[f"mean_{name}"] = total / np.maximum(count, 1)
    main_measure = LIBRARIES[model.library].main_measure
    if main_measure == "prediction_values_change" and nodes.rows is not None:
        table["prediction_values_change"] = prediction_values_change(model, nodes.rows)
    return pd.DataFrame(table, index=model.feature_names)


def total_by_feature(model: Ensemble, amounts: Array) -> Array:
    """Add each split's amount to the feature that it asks about. `amounts` is by node."""
    counted = _counted(model.nodes)
    asked_about = model.nodes.input[counted]
    by_input = np.bincount(asked_about, weights=amounts[counted], minlength=model.n_inputs)
    return model.credit_columns(by_input)


def _counted(nodes: Nodes) -> Array:
    return nodes.is_split if nodes.counted is None else nodes.is_split & nodes.counted
