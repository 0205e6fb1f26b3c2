"""Turn a column of category labels into codes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..errors import damaged
from ..nodes import Array


def is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def distinct(stored: Iterable[Any]) -> list[Any]:
    labels = list(stored)
    if len(set(labels)) < len(labels):
        raise damaged("a column lists a category twice")
    return labels


def codes(column: pd.Series, labels: Sequence[Any]) -> Array:
    """Each label's position in `labels`; -1 for an unknown label and NaN for a gap."""
    own = column.astype("category").cat
    positions = pd.Index(labels).get_indexer(own.categories)
    return np.append(positions, np.nan)[own.codes.to_numpy()]
