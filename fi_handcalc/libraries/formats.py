"""Tell a saved model's format from its first bytes, or say what the file is instead."""

import json
from collections.abc import Callable
from typing import Any

from ..errors import HandCalcError
from . import LIBRARIES
from .text import START, decode, is_json, starts_with

_PACKAGES = "|".join(library.package for library in LIBRARIES.values()).encode()
_PICKLE = rb"\x80[\x02-\x05]|c(copy_reg|" + _PACKAGES + rb")|\x78[\x01\x5e\x9c\xda]"
_WIDE_TEXT = rb"\xff\xfe|\xfe\xff|[\[{tb0]\0.\0.\0|\0[\[{tb0]\0"
_NO_MODEL = {
    START + rb"\Z": "It is empty. Save the model again.",
    _PICKLE: (
        "This is a pickle or joblib file. Opening one can run any code, so it is never opened "
        "here. If you trust it, unpickle it yourself and pass the model."
    ),
    rb"\x1f\x8b|PK\x03\x04|BZh|\xfd7zXZ": "This is a compressed file. Unpack it first.",
    _WIDE_TEXT: "This is UTF-16 or UTF-32 text. Save it as UTF-8.",
    rb"version https://git-lfs": "This is a Git LFS pointer, not the model. Run `git lfs pull`.",
}

Parser = Callable[[bytes], Any]  # returns an `Ensemble`, or a JSON document that is still to read


def parser_for(data: bytes) -> Parser:
    """The parser for a file that begins like this, or a refusal."""
    parser = text_parser_for(data) or _binary_parser_for(data)
    if parser is None:
        raise HandCalcError(_what_it_is(data))
    return parser


def text_parser_for(data: bytes) -> Parser | None:
    if is_json(data):
        return lambda data: json.loads(decode(data))
    for library in LIBRARIES.values():
        for pattern, read in library.text_formats.items():
            if starts_with(pattern, data):
                return lambda data: read(decode(data))
    return None


def _binary_parser_for(data: bytes) -> Parser | None:
    for library in LIBRARIES.values():
        for pattern, convert in library.binary_formats.items():
            if starts_with(pattern, data):
                return convert
    return None


def _what_it_is(data: bytes) -> str:
    of_libraries = [library.refused_formats for library in LIBRARIES.values()]
    for refused in (*of_libraries, _NO_MODEL):
        for pattern, reason in refused.items():
            if starts_with(pattern, data):
                return reason
    return (
        f"This is not an XGBoost, LightGBM or CatBoost model: it starts with {data[:30]!r}. "
        "Pass the fitted model, or what its save_model wrote."
    )
