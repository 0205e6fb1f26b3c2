"""Take the oblivious trees out of a .cbm that CatBoost has just written.

Writing their numbers as JSON and parsing them again is most of the time that reading a model takes.
A .cbm holds them as plain arrays, in a FlatBuffer (CatBoost's `model.fbs`), whose fields keep their
numbers from one version to the next. A file from elsewhere may be damaged, and is not read so.
"""

from struct import pack_into, unpack_from

import numpy as np

from .trees import Oblivious

_HEADER = 8  # 'CBM1' and a size
_TREES = 1  # a field of the root; the rest are fields of that
_SPLITS, _DEPTHS, _STARTS, _VALUES, _WEIGHTS, _UNEVEN_NODES = 1, 2, 3, 8, 9, 10
_DTYPES = {_SPLITS: "<i4", _DEPTHS: "<i4", _STARTS: "<i4", _VALUES: "<f8", _WEIGHTS: "<f8"}


def take_trees(cbm: bytes) -> tuple[Oblivious, bytes] | None:
    """The trees, and the model with only its first tree left.

    None unless the model has oblivious trees, with weights, that are stored in order.
    """
    trees = _field(cbm, _follow(cbm, _HEADER), _TREES)
    places = {field: _field(cbm, trees, field) for field in _DTYPES}
    if _length(cbm, _field(cbm, trees, _UNEVEN_NODES)):
        return None
    if not all(_length(cbm, place) for place in places.values()):
        return None
    splits, depths, starts, values, weights = (
        np.frombuffer(cbm, _DTYPES[field], _length(cbm, place), place + 4)
        for field, place in places.items()
    )

    width = len(values) // len(weights)
    if (starts != np.cumsum(depths) - depths).any():
        return None
    listed = Oblivious(depths, splits, values.reshape(-1, width), weights)

    rest, depth = bytearray(cbm), int(depths[0])
    kept = {_SPLITS: depth, _DEPTHS: 1, _STARTS: 1, _VALUES: width * 2**depth, _WEIGHTS: 2**depth}
    for field, length in kept.items():
        pack_into("<I", rest, places[field], length)
    return listed, bytes(rest)


def _follow(data: bytes, link: int) -> int:
    return link + int(unpack_from("<I", data, link)[0])


def _field(data: bytes, table: int, number: int) -> int:
    """Where the array or table in this field starts, or 0 if the field is absent."""
    index = table - unpack_from("<i", data, table)[0]  # two sizes, then each field's offset
    entry = 4 + 2 * number
    if entry >= unpack_from("<H", data, index)[0]:
        return 0
    offset = unpack_from("<H", data, index + entry)[0]
    return _follow(data, table + offset) if offset else 0


def _length(data: bytes, array: int) -> int:
    return int(unpack_from("<I", data, array)[0]) if array else 0
