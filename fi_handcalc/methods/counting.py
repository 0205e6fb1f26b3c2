"""Importances that need only the model: count its splits, and add up what they store."""

from typing import Any

import numpy as np
import pandas as pd

from ..libraries import LIBRARIES
from ..libraries.loading import load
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
    node, depth = nodes.id[at], nodes.depth[at]
    rows, cover, gain = (
        np.full(len(at), np.nan) if part is None else part[at]
        for part in (nodes.rows, nodes.cover, nodes.gain)
    )
    if model.oblivious:  # it is stored with the last question on top, and every level sees all rows
        tree = nodes.tree[at]
        node = depth = np.bincount(tree)[tree] - 1 - depth
        rows = rows if nodes.rows is None else nodes.rows[nodes.roots[tree]]
    table = pd.DataFrame(
        {
            "tree": nodes.tree[at],
            "node": node,
            "depth": depth,
            "feature": model.input_names[nodes.input[at]],
            "threshold": np.where(np.isin(at, list(nodes.categories)), np.nan, nodes.threshold[at]),
            "rows": rows,
            "cover": cover,
            "gain": gain,
        }
    )
    return table.sort_values(["tree", "node"], ignore_index=True) if model.oblivious else table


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
    counted = _counted(nodes)
    n_inputs = len(model.feature_names) + len(model.derived)

    def total(amounts: Array) -> Array:
        by_input = np.bincount(nodes.input[counted], amounts[counted], minlength=n_inputs)
        return model.credit_columns(by_input)

    count = total(np.ones(len(counted)))
    # A split on a combination of columns is shared between them, so counts can be fractions.
    table = {"split_count": count if (count % 1).any() else count.astype(np.int64)}
    for name, amounts in (("cover", nodes.cover), ("gain", nodes.gain)):
        if amounts is not None:
            table[f"total_{name}"] = total(amounts)
            table[f"mean_{name}"] = table[f"total_{name}"] / np.maximum(count, 1)
    main_measure = LIBRARIES[model.library].main_measure
    if main_measure == "prediction_values_change" and nodes.rows is not None:
        table["prediction_values_change"] = prediction_values_change(model, nodes.rows)
    return pd.DataFrame(table, index=model.feature_names)


def _counted(nodes: Nodes) -> Array:
    return nodes.is_split if nodes.counted is None else nodes.is_split & nodes.counted
