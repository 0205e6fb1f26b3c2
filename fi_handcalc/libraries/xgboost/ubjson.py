"""Decode UBJSON, the binary twin of JSON in which XGBoost saves by default.

A value is a one-byte marker and then its contents. Typed arrays, which are nearly all of a
model, become NumPy views of the bytes.
"""

from struct import Struct
from typing import Any

import numpy as np

from ...errors import damaged

_CODES = {"i": ">b", "U": ">B", "I": ">h", "l": ">i", "L": ">q", "d": ">f", "D": ">d"}
_NUMBERS = {ord(marker): Struct(code) for marker, code in _CODES.items()}
_DTYPES = {ord(marker): np.dtype(code) for marker, code in _CODES.items()}
_CONSTANTS = {ord("Z"): None, ord("T"): True, ord("F"): False}
_STRING, _ARRAY, _END_ARRAY, _OBJECT, _END_OBJECT, _TYPE, _COUNT = b"S[]{}$#"


def loads(data: bytes) -> Any:
    """Each inner function takes a position, and returns a value and the position after it."""

    def length(at: int) -> tuple[int, int]:
        number = _NUMBERS[data[at]]
        (count,) = number.unpack_from(data, at + 1)
        if not 0 <= count <= len(data) - at:
            raise damaged("a length runs past the end of the file")
        return count, at + 1 + number.size

    def string(at: int) -> tuple[str, int]:
        count, at = length(at)
        return data[at : at + count].decode(), at + count

    def array(at: int) -> tuple[Any, int]:
        if data[at] == _TYPE:
            dtype = _DTYPES[data[at + 1]]
            count, at = length(at + 3)
            return np.frombuffer(data, dtype, count, at), at + count * dtype.itemsize
        count, at = length(at + 1) if data[at] == _COUNT else (-1, at)
        items: list[Any] = []
        while len(items) < count or (count < 0 and data[at] != _END_ARRAY):
            item, at = value(at)
            items.append(item)
        return items, at + (count < 0)

    def value(at: int) -> tuple[Any, int]:
        marker, at = data[at], at + 1
        if marker == _ARRAY:
            return array(at)
        if marker == _STRING:
            return string(at)
        if marker == _OBJECT:
            members = {}
            while data[at] != _END_OBJECT:
                key, at = string(at)
                members[key], at = value(at)
            return members, at + 1
        if marker in _CONSTANTS:
            return _CONSTANTS[marker], at
        return _NUMBERS[marker].unpack_from(data, at)[0], at + _NUMBERS[marker].size

    return value(0)[0]
