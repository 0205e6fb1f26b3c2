"""Lay the findings out as the report's three tables."""

from typing import Any

import pandas as pd

from ..model.nodes import Array
from .costs import OVERALL
from .findings import Findings
from .measures import summarise
from .related import mean_within
from .words import cluster_label


def of_features(judged: pd.DataFrame, by_fold: pd.DataFrame, found: Findings) -> pd.DataFrame:
    costs = _costs(found, OVERALL).iloc[: len(found.features)]
    parts = [
        judged[["verdict", "keep"]],
        summarise(by_fold),
        costs[["cost", "cost_low", "cost_high"]],
        judged[["group", "stand_ins", "reason", "helps"]],
    ]
    return pd.concat(parts, axis=1).rename_axis("feature")


def of_clusters(found: Findings, association: Array) -> pd.DataFrame:
    n_features = len(found.features)
    table = _costs(found, OVERALL).iloc[n_features:].copy()
    table["costs"] = found.needed[n_features:].any(axis=1)  # overall or in a segment
    members = [found.features.names_of(cluster) for cluster in found.clusters]
    associations = [mean_within(cluster, association) for cluster in found.clusters]
    table.insert(0, "features", pd.Series(members).array)  # a whole list in each cell
    table.insert(1, "association", associations)
    return table.rename_axis("group")


def of_segments(found: Findings, scope_of: dict[Any, int]) -> pd.DataFrame:
    """`scope_of` has the label of each segment that was tested."""
    levels = ["segment", "dropped"]
    if not scope_of:
        no_rows = _costs(found, OVERALL).iloc[:0]
        return pd.concat({"": no_rows}, names=levels)
    parts = [_costs(found, scope) for scope in scope_of.values()]
    index = pd.MultiIndex.from_product([list(scope_of), parts[0].index], names=levels)
    return pd.concat(parts).set_axis(index)


def _costs(found: Findings, scope: int) -> pd.DataFrame:
    """A row for each entry."""
    cluster_labels = [cluster_label(number) for number in range(len(found.clusters))]
    columns = {
        "cost": found.drop.mean[:, scope],
        "cost_low": found.drop_low[:, scope],
        "cost_high": found.drop_high[:, scope],
        "costs": found.needed[:, scope],
    }
    return pd.DataFrame(columns, index=found.features.names + cluster_labels)
