"""Lay the findings out as the report's three tables."""

from typing import Any

import numpy as np
import pandas as pd

from ..model.nodes import Array
from .findings import Findings
from .measures import summarise
from .verdicts import group_label


def of_features(judged: pd.DataFrame, by_fold: pd.DataFrame, found: Findings) -> pd.DataFrame:
    costs = _costs(found, list(judged.index), 0).iloc[: len(judged)].drop(columns="costs")
    parts = [judged.iloc[:, :2], summarise(by_fold), costs, judged.iloc[:, 2:]]
    return pd.concat(parts, axis=1).rename_axis("feature")


def of_groups(
    names: list[str], related: list[list[int]], association: Array, found: Findings
) -> pd.DataFrame:
    table = _costs(found, names, 0).iloc[len(names) :].copy()
    table["costs"] = found.costs[len(names) :].any(axis=1)
    pairs = [association[np.ix_(own, own)][np.triu_indices(len(own), 1)] for own in related]
    table.insert(0, "association", [pair.mean() for pair in pairs])
    table.insert(0, "features", pd.Series([[names[i] for i in own] for own in related]).array)
    return table.rename_axis("group")


def of_segments(names: list[str], tested: dict[Any, int], found: Findings) -> pd.DataFrame:
    """`tested` maps a segment's label to its column in the findings."""
    if not tested:
        return pd.concat({"": _costs(found, names, 0).iloc[:0]}, names=["segment", "dropped"])
    parts = [_costs(found, names, column) for column in tested.values()]
    index = pd.MultiIndex.from_product([list(tested), parts[0].index], names=["segment", "dropped"])
    return pd.concat(parts).set_axis(index)


def _costs(found: Findings, names: list[str], column: int) -> pd.DataFrame:
    """A row for each feature and then each group."""
    index = names + [group_label(number) for number in range(len(found.costs) - len(names))]
    parts = {
        "cost": found.drop.mean,
        "cost_low": found.low,
        "cost_high": found.high,
        "costs": found.costs,
    }
    return pd.DataFrame({name: part[:, column] for name, part in parts.items()}, index=index)
