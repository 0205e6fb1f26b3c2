"""How CatBoost turns categories into numbers: hashes, one-hot bits and target statistics."""

from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ...errors import HandCalcError
from ...model.lookup import Combination, Element, Lookup
from ...model.nodes import Array
from ..labels import check_spelling
from .export import hashes

_MULTIPLIER = 0x4906BA494954CB65

Knows = Callable[[Array], Array]  # for each hash, whether the model has that category


def encode(
    categorical: list[int],
    knows: dict[int, Knows],
    complete: set[int],
    hash_of: dict[str, int],
    frame: pd.DataFrame,
) -> dict[int, Array]:
    """Replace each label with its hash.

    The model lists all training categories of the `complete` columns, and only some of the others.
    `hash_of` keeps the labels that were met before, since asking CatBoost takes a millisecond.
    """
    factorized = {}
    for position in categorical:
        column = frame.iloc[:, position]
        codes, labels = pd.factorize(column, use_na_sentinel=False)
        spelled = [_spell(label, column.name) for label in labels.tolist()]
        factorized[position] = column, codes, spelled
    if not factorized:
        return {}
    met = {label for *_, labels in factorized.values() for label in labels}
    hash_of |= hashes(met.difference(hash_of))
    encoded = {}
    for position, (column, codes, labels) in factorized.items():
        hashed = np.array([hash_of[label] for label in labels], dtype=float)
        encoded[position] = hashed[codes]
        if position in knows:
            unknown = ~knows[position](hashed)[codes]
            known_among = partial(_known_among, knows[position])
            check_spelling(column, unknown, known_among, position in complete)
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


def one_hot(column: int, category: int) -> Lookup:
    """1 for the category with this hash, and 0 for any other."""
    keys = np.array([category]).astype(np.uint64)
    return Lookup(Combination((Element(column),), (1,), keys), np.array([1, 0], np.float32))


class Counts:
    """What the training rows with each category, or each combination, were like."""

    def __init__(self, elements: tuple[Element, ...], table: dict[str, Any]) -> None:
        stride, entries = table["hash_stride"], table["hash_map"]  # a key, its counts, a key, ...
        keys = np.array(entries[::stride], dtype=np.uint64)
        # CatBoost takes in one element after another, by key = M * (key + M * element).
        powers = range(len(elements) + 1, 1, -1)
        weights = tuple(pow(_MULTIPLIER, power, 2**64) for power in powers)
        self._combination = Combination(elements, weights, keys)
        self._denominator: Any = table.get("counter_denominator")
        self._counts = np.zeros((stride - 1, len(keys) + 1))  # the last: a key never seen
        for i, counts in enumerate(self._counts, start=1):
            counts[:-1] = entries[i::stride]

    def statistic(self, ctr: dict[str, Any]) -> Lookup:
        """A CTR: the share of good rows, drawn towards a prior, then shifted and scaled."""
        counts = self._counts
        match ctr["ctr_type"], ctr["target_border_idx"]:
            case "Borders", border:
                good, total = counts[border + 1 :].sum(axis=0), counts.sum(axis=0)
            case "Buckets", bucket:
                good, total = counts[bucket], counts.sum(axis=0)
            case "Counter" | "FeatureFreq", _:
                good, total = counts[0], np.full(counts.shape[1], float(self._denominator))
            case "BinarizedTargetMeanValue" | "FloatTargetMeanValue", _:
                good, total = counts
            case unknown, _:
                raise HandCalcError(f"The CTR type {unknown!r} is not known. Train without it.")
        keys = ("prior_numerator", "prior_denomerator", "shift", "scale")  # CatBoost's spelling
        prior_good, prior_total, shift, scale = np.array([ctr[key] for key in keys], np.float32)
        share = (good.astype(np.float32) + prior_good) / (total.astype(np.float32) + prior_total)
        return Lookup(self._combination, (share + shift) * scale)

    def knows(self, hashed: Array) -> Array:
        """For the counts of a single column: whether training saw each category."""
        (weight,) = self._combination.weights
        keys = hashed.astype(np.int64).view(np.uint64) * np.uint64(weight)
        return np.isin(keys, self._combination.keys)
