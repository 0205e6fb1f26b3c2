"""The category labels that XGBoost stores, from version 3.1 on."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ...errors import HandCalcError
from ...model.nodes import Array
from ..labels import checked_codes, distinct, is_category


@dataclass(frozen=True)
class NonAscii:
    """Labels that may be cut short: from pandas, XGBoost 3.1 to 3.3 count characters as bytes.

    The version does not settle it. Labels from polars are whole, and a model that is loaded and
    saved again carries the newer version with the same stumps.
    """

    offsets: list[int]
    text: bytes

    def recover(self, column: pd.Series) -> list[Any]:
        """The labels as stored or, if they are stumps, the one order of the column's that fits."""
        own = [str(label) for label in column.astype("category").cat.categories]
        fitting = {
            tuple(order)
            for order in (own, sorted(own))
            if [len(label) for label in order] == np.diff(self.offsets).tolist()
            and "".join(order).encode().startswith(self.text)
        }
        if len(fitting) == 1:
            return list(fitting.pop())
        with suppress(UnicodeDecodeError):
            stored = _cut(self.text, self.offsets)
            if any(not label.isascii() for label in set(own).intersection(stored)):
                return distinct(stored)  # a stump would be no label of the column
            if set(column.dropna()) <= set(stored):
                return distinct(stored)
        raise HandCalcError(
            f"The labels of {column.name!r} cannot be matched to the model's. Either they are "
            "new to it, or XGBoost before 3.4 stored only part of the non-ASCII labels. Give the "
            "column exactly the categories that it had in training, or pass an array of codes."
        )


Labels = dict[int, list[Any] | NonAscii | None]

# XGBoost's numbers for the types of label that UBJSON lacks, and that it writes as signed ones.
_UNSIGNED = {12: np.uint16, 14: np.uint32, 16: np.uint64}


def stored_labels(learner: dict[str, Any], forest: dict[str, Any]) -> Labels:
    """For each categorical column, its labels in the order of their codes, or None if unsaved."""
    stored = forest.get("cats", {}).get("enc", [])
    return {
        column: _unpack(stored[column]) if len(stored) else None
        for column, kind in enumerate(learner.get("feature_types", []))
        if kind == "c"
    }


def _unpack(entry: dict[str, Any]) -> list[Any] | NonAscii | None:
    values = np.asarray(entry.get("utf8_bytes", entry.get("values")))
    if "offsets" not in entry:
        if entry.get("type") in _UNSIGNED:
            values = values.astype(_UNSIGNED[entry["type"]])
        return distinct(values.tolist())
    text, offsets = values.astype(np.uint8).tobytes(), [int(at) for at in entry["offsets"]]
    if not text.isascii():
        return NonAscii(offsets, text)
    return distinct(_cut(text, offsets)) or None


def _cut(text: bytes, offsets: list[int]) -> list[str]:
    return [text[start:end].decode() for start, end in pairwise(offsets)]


def encode(stored: Labels, highest: dict[int, int], frame: pd.DataFrame) -> dict[int, Array]:
    """`highest` is, for each column, the highest code that a split lists."""
    encoded = {}
    for position, labels in stored.items():
        column = frame.iloc[:, position]
        if isinstance(labels, NonAscii):
            labels = labels.recover(column)
        elif labels is None:
            if not is_category(column):
                continue
            labels = list(column.cat.categories)  # XGBoost, too, can only trust their order
            if len(labels) <= highest.get(position, -1):
                raise HandCalcError(
                    f"Column {column.name!r} has fewer categories than in training, so their codes "
                    "have shifted, and the model does not store its labels. Give the column the "
                    "training categories, in their order, with cat.set_categories."
                )
        encoded[position] = checked_codes(column, labels)
        if (unknown := encoded[position] == -1).any():
            raise HandCalcError(
                f"Column {column.name!r} holds {column[unknown].tolist()[0]!r}, a category that "
                "the model never saw, and XGBoost has no rule for it. Replace it with NaN."
            )
    return encoded
