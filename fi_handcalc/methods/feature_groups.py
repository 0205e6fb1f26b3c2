"""Read `feature_groups`: the features that are shuffled, or dropped, together."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..errors import HandCalcError


def resolve_groups(names: list[str], feature_groups: Any) -> dict[str, list[int]]:
    """Each group's label and column positions. By default each feature is its own group."""
    if feature_groups is None:
        return {name: [i] for i, name in enumerate(names)}
    if isinstance(feature_groups, str) or not len(feature_groups):
        raise HandCalcError(
            "feature_groups must list groups, as in {'twins': ['A', 'B']} or [['A', 'B'], 'C']."
        )
    # LightGBM writes a space in a name as an underscore, so both spellings are known.
    positions = {name.replace(" ", "_"): i for i, name in enumerate(names)}
    positions |= {name: i for i, name in enumerate(names)}

    labelled = isinstance(feature_groups, Mapping)
    groups: dict[str, list[int]] = {}
    for entry in feature_groups:
        members = feature_groups[entry] if labelled else entry
        if not pd.api.types.is_list_like(members):
            members = [members]
        columns = [_position(member, names, positions) for member in members]
        columns = list(dict.fromkeys(columns))  # each once, in the order given
        label = str(entry) if labelled else " + ".join(names[column] for column in columns)
        if not columns or label in groups:
            raise HandCalcError(f"The feature group {label!r} is empty or given twice. Remove it.")
        groups[label] = columns
    return groups


def _position(feature: Any, names: list[str], positions: dict[str, int]) -> int:
    """A feature is given by its name or, failing that, by its position."""
    for spelling in (str(feature), str(feature).replace(" ", "_")):
        if spelling in positions:
            return positions[spelling]
    if not (pd.api.types.is_integer(feature) and 0 <= feature < len(names)):
        raise HandCalcError(f"feature_groups names {feature!r}, which is not one of {names[:10]}.")
    if any(positions.get(str(i), i) != i for i in range(len(names))):
        raise HandCalcError(
            f"{feature} in feature_groups is ambiguous: no column has that label, but "
            f"others are labelled by number. Name features by label: {names[:10]}."
        )
    return int(feature)
