"""Look up all of a model's CTRs and one-hot inputs for some rows, in one compiled loop."""

from typing import NamedTuple

import numpy as np

from ..model.lookup import IS_ABOVE, ITSELF, Lookup
from ..model.nodes import Array
from .compiling import inlined, kernel
from .routing import u64

ELEMENT = np.dtype(
    [
        ("place", "u8"),
        ("kind", "u8"),
        ("compared_with", "f8"),
        ("if_missing", "?"),
        ("weight", "u8"),
    ],
    align=True,
)
SCRAMBLE = u64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio: it spreads keys evenly


class Lookups(NamedTuple):
    """The arrays of all combinations and lookups, end to end. A `start` has one more entry."""

    elements: Array
    element_start: Array
    keys: Array  # each combination's, and then a spare one that stands for any other key
    key_start: Array
    slots: Array  # hash tables: a slot holds a key's position within its combination
    slot_start: Array
    combination: Array  # of each lookup
    values: Array
    value_start: Array


def pack_lookups(lookups: list[Lookup], place: dict[int, int]) -> Lookups:
    combinations = list(dict.fromkeys(lookup.combination for lookup in lookups))
    number = {combination: i for i, combination in enumerate(combinations)}
    elements = [
        (place[element.column], element.kind, element.compared_with, element.if_missing, weight)
        for combination in combinations
        for element, weight in zip(combination.elements, combination.weights, strict=True)
    ]
    keys = [np.append(combination.keys, u64(0)) for combination in combinations]
    n_keys = [len(each) for each in keys]
    slot_start = _starts([8 * n for n in n_keys])  # mostly empty, so that few searches go on
    packed = Lookups(
        elements=np.array(elements, ELEMENT),
        element_start=_starts([len(combination.elements) for combination in combinations]),
        keys=np.concatenate(keys),
        key_start=_starts(n_keys),
        slots=np.empty(slot_start[-1], np.uint32),
        slot_start=slot_start,
        combination=np.array([number[lookup.combination] for lookup in lookups]),
        values=np.concatenate([lookup.values for lookup in lookups]),
        value_start=_starts([len(lookup.values) for lookup in lookups]),
    )
    _fill_slots(packed)
    return packed


def _starts(lengths: list[int]) -> Array:
    return np.cumsum([0, *lengths])


@inlined
def _part(joined: Array, start: Array, i: int) -> Array:
    return joined[start[i] : start[i + 1]]


@inlined
def _slot_of(key: np.uint64, keys: Array, slots: Array) -> np.uint64:
    """The slot that holds this key, or the empty one where it would go."""
    spare, n_slots = u64(len(keys) - 1), u64(len(slots))
    slot = ((key * SCRAMBLE) >> u64(32)) * n_slots >> u64(32)
    # One test for "neither empty nor this key": the processor can guess that, but not each half.
    while min(slots[slot] ^ spare, keys[slots[slot]] ^ key) != 0:
        slot = (slot + u64(1)) % n_slots
    return slot


@kernel
def _fill_slots(lookups: Lookups) -> None:
    for combination in range(len(lookups.key_start) - 1):
        keys = _part(lookups.keys, lookups.key_start, combination)
        slots = _part(lookups.slots, lookups.slot_start, combination)
        spare = len(keys) - 1
        for slot in range(len(slots)):
            slots[slot] = spare
        for position in range(spare):
            slots[_slot_of(keys[position], keys, slots)] = position


@kernel
def look_up(lookups: Lookups, wanted: Array, columns: Array, derived: Array) -> None:
    """Fill the `wanted` lines of `derived`, (lookups, rows), from `columns`, (columns, rows)."""
    n_rows = columns.shape[1]
    key, found = np.empty(n_rows, np.uint64), np.empty(n_rows, np.uint32)
    combination = -1
    for lookup in wanted:
        if lookups.combination[lookup] != combination:  # those that share one are adjacent
            combination = lookups.combination[lookup]
            for row in range(n_rows):
                key[row] = 0
            for element in _part(lookups.elements, lookups.element_start, combination):
                x, weight = columns[element.place], element.weight
                other, if_missing = element.compared_with, element.if_missing
                if element.kind == ITSELF:
                    for row in range(n_rows):
                        key[row] += weight * u64(np.int64(x[row]))
                elif element.kind == IS_ABOVE:
                    for row in range(n_rows):
                        above = (x[row] > other) | ((x[row] != x[row]) & if_missing)
                        key[row] += weight * u64(above)
                else:
                    for row in range(n_rows):
                        key[row] += weight * u64(x[row] == other)
            keys = _part(lookups.keys, lookups.key_start, combination)
            slots = _part(lookups.slots, lookups.slot_start, combination)
            for row in range(n_rows):
                found[row] = slots[_slot_of(key[row], keys, slots)]
        values, result = _part(lookups.values, lookups.value_start, lookup), derived[lookup]
        for row in range(n_rows):
            result[row] = values[found[row]]
