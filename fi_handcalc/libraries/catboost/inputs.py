"""How CatBoost turns categories into numbers: hashes, one-hot bits and target statistics."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ...errors import HandCalcError
from ...model.nodes import Array
from ..labels import check_spelling
from .export import hashes

_MULTIPLIER = np.uint64(0x4906BA494954CB65)


Knows = Callable[[Array], Array]  # for each hash, whether the model has that category


def encode(
    categorical: list[int], knows: dict[int, Knows], complete: set[int], frame: pd.DataFrame
) -> dict[int, Array]:
    """Replace each label with its hash.

    The model lists all training categories of the `complete` columns, and only some of the others.
    """
    factorized = {}
    for position in categorical:
        column = frame.iloc[:, position]
        codes, labels = pd.factorize(column, use_na_sentinel=False)
        factorized[position] = codes, [_spell(label, column.name) for label in labels]
    if not factorized:
        return {}
    hash_of = hashes({label for _, labels in factorized.values() for label in labels})
    encoded = {}
    for position, (codes, labels) in factorized.items():
        hashed = np.array([hash_of[label] for label in labels], dtype=float)
        encoded[position] = hashed[codes]
        if position in knows:
            unknown = ~knows[position](hashed)[codes]
            known_among = partial(_known_among, knows[position])
            check_spelling(frame.iloc[:, position], unknown, known_among, position in complete)
    return encoded


def _known_among(knows: Knows, labels: list[Any]) -> list[Any]:
    hash_of = hashes({str(label) for label in labels})
    known = knows(np.array([hash_of[str(label)] for label in labels], dtype=float))
    return list(compress(labels, known))


def _spell(label: Any, column: Any) -> str:
    if isinstance(label, bytes):
        return label.decode()
    if isinstance(label, str):
        return str(label)
    if isinstance(label, int | float | np.number | np.bool_) and float(label).is_integer():
        return str(int(label))
    raise HandCalcError(
        f"Column {column!r} holds {label!r}, but CatBoost's categories must be text or whole "
        "numbers, with no gaps. Convert it as in training, for example with fillna('missing')."
    )


@dataclass(frozen=True)
class Equals:
    """The one-hot question."""

    hash: int

    def __call__(self, hashed: Array) -> Array:
        return hashed == self.hash


@dataclass(frozen=True)
class Above:
    """A numeric question, as part of a combination."""

    border: float
    if_missing: bool

    def __call__(self, values: Array) -> Array:
        return np.where(np.isnan(values), self.if_missing, values > self.border)


class Statistic:
    """A CTR: what the training rows with this category, or this combination, were like."""

    def __init__(self, ctr: dict[str, Any], table: dict[str, Any], questions: list[Any]) -> None:
        self.questions = questions  # for each element: Equals, Above, or None for a category
        stride, entries = table["hash_stride"], table["hash_map"]
        self.keys = np.array(entries[::stride], dtype=np.uint64)
        counts = np.array([entries[i::stride] for i in range(1, stride)], dtype=float).T
        order = np.argsort(self.keys)
        self.keys = self.keys[order]
        counts = np.vstack([counts[order], np.zeros(stride - 1)])  # the last row: never seen
        match ctr["ctr_type"], ctr["target_border_idx"]:
            case "Borders", border:
                good, total = counts[:, border + 1 :].sum(axis=1), counts.sum(axis=1)
            case "Buckets", bucket:
                good, total = counts[:, bucket], counts.sum(axis=1)
            case "Counter" | "FeatureFreq", _:
                good, total = counts[:, 0], np.full(len(counts), table["counter_denominator"])
            case "BinarizedTargetMeanValue" | "FloatTargetMeanValue", _:
                good, total = counts.T
            case unknown, _:
                raise HandCalcError(f"The CTR type {unknown!r} is not known. Train without it.")
        keys = ("prior_numerator", "prior_denomerator", "shift", "scale")  # CatBoost's spelling
        prior_good, prior_total, shift, scale = np.array([ctr[key] for key in keys], np.float32)
        share = (good.astype(np.float32) + prior_good) / (total.astype(np.float32) + prior_total)
        self.values = (share + shift) * scale

    def __call__(self, *columns: Array) -> Array:
        return self.values[self._row(*columns)]

    def knows(self, *columns: Array) -> Array:
        return self._row(*columns) >= 0

    def _row(self, *columns: Array) -> Array:
        key = np.zeros(len(columns[0]), dtype=np.uint64)
        for question, column in zip(self.questions, columns, strict=True):
            element = question(column) if question else column
            key = _MULTIPLIER * (key + _MULTIPLIER * element.astype(np.int64).view(np.uint64))
        place = np.minimum(np.searchsorted(self.keys, key), len(self.keys) - 1)
        return np.where(self.keys[place] == key, place, -1)
