"""The category labels that XGBoost stores, from version 3.1 on."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..errors import HandCalcError
from ..nodes import Array
from .labels import codes, distinct, is_category


@dataclass(frozen=True)
class Truncated:
    """XGBoost 3.1 to 3.3 count characters but store bytes, so non-ASCII labels are cut off."""

    lengths: list[int]
    start: bytes

    def recover(self, column: pd.Series) -> list[Any]:
        """The column's own order or pandas' sorted one, whichever alone fits what is left."""
        own = [str(label) for label in column.astype("category").cat.categories]
        fitting = {
            tuple(order)
            for order in (own, sorted(own))
            if [len(label) for label in order] == self.lengths
            and "".join(order).encode().startswith(self.start)
        }
        if len(fitting) != 1:
            raise HandCalcError(
                f"XGBoost before 3.4 stored only part of the non-ASCII labels of {column.name!r}, "
                "and their order cannot be told from this data. Give the column exactly the "
                "categories that it had in training, or pass an array of their codes."
            )
        return list(fitting.pop())


Labels = dict[int, list[Any] | Truncated | None]


def stored_labels(learner: dict[str, Any], forest: dict[str, Any], version: list[int]) -> Labels:
    """For each categorical column, its labels in the order of their codes, or None if unsaved."""
    stored = forest.get("cats", {}).get("enc", [])
    return {
        column: _unpack(stored[column], version) if len(stored) else None
        for column, kind in enumerate(learner.get("feature_types", []))
        if kind == "c"
    }


def _unpack(entry: dict[str, Any], version: list[int]) -> list[Any] | Truncated | None:
    values = np.asarray(entry.get("utf8_bytes", entry.get("values")))
    if "offsets" not in entry:
        return distinct(values.tolist())
    text, offsets = values.astype(np.uint8).tobytes(), entry["offsets"]
    if version < [3, 4] and not text.isascii():
        return Truncated(np.diff(offsets).tolist(), text)
    return distinct(text[start:end].decode() for start, end in pairwise(offsets)) or None


def encode(stored: Labels, frame: pd.DataFrame) -> dict[int, Array]:
    encoded = {}
    for position, labels in stored.items():
        column = frame.iloc[:, position]
        if isinstance(labels, Truncated):
            labels = labels.recover(column)
        elif labels is None:
            if not is_category(column):
                continue
            labels = list(column.cat.categories)  # XGBoost, too, can only trust their order
        encoded[position] = codes(column, labels)
        if (unknown := encoded[position] == -1).any():
            raise HandCalcError(
                f"Column {column.name!r} holds {column[unknown].tolist()[0]!r}, a category that "
                "the model never saw, and XGBoost has no rule for it. Replace it with NaN."
            )
    return encoded
