"""Tell what kind of thing a source is, from its class or its first bytes."""

import io
import os
import re
import sys
from pathlib import Path
from typing import Any

from ..errors import MAX_FILE_BYTES, HandCalcError, within_limit
from .xgboost_json import GBLINEAR

_MODEL_CLASSES = {
    "xgboost": ("Booster", "XGBModel"),
    "lightgbm": ("Booster", "LGBMModel"),
    "catboost": ("CatBoost",),
}

_TEXT = rb"(\xef\xbb\xbf)?\s*"
_FORMATS = {
    "cbm": rb"CBM1",
    "ubjson": rb"\{[LlIiU#]",
    "json": _TEXT + rb"(\{\s*[\"}]|\[\s*[{\"\]])",
    "lightgbm text": _TEXT + rb"tree[ \t]*[\r\n]",
    "xgboost dump": _TEXT + rb"(booster\[\d+\]:?\s*)?0:(\[|leaf=)",
}

_OLD_XGBOOST = rb"binf|bs64|(?s:.{136}).\0{7}(reg|binary|multi|count|rank|survival):"
_REFUSED = {
    _TEXT + rb"\Z": "It is empty. Save the model again.",
    _OLD_XGBOOST: "This is XGBoost's old binary format. "
    "Open it in XGBoost 3.0 or earlier and call save_model('model.json').",
    rb"\x80[\x02-\x05]|c(copy_reg|xgboost|lightgbm|catboost)|\x78[\x01\x5e\x9c\xda]": (
        "This is a pickle or joblib file. Opening one can run any code, so it is never opened "
        "here. If you trust it, unpickle it yourself and pass the model."
    ),
    rb"\x1f\x8b|PK\x03\x04|BZh|\xfd7zXZ": "This is a compressed file. Unpack it first.",
    rb"\xff\xfe|\xfe\xff|[\[{tb0]\0.\0.\0|\0[\[{tb0]\0": "This is UTF-16 or UTF-32 text. "
    "Save it as UTF-8.",
    rb"version https://git-lfs": "This is a Git LFS pointer, not the model. Run `git lfs pull`.",
    _TEXT + rb"(booster\[0\]:\s*)?bias:": GBLINEAR,
}


def library_of(source: Any) -> str | None:
    """The library whose model this object is. It cannot be one that was never imported."""
    for library, classes in _MODEL_CLASSES.items():
        if any(isinstance(source, getattr(sys.modules.get(library), c, ())) for c in classes):
            return library
    return None


def format_of(data: bytes) -> str:
    head = data[:4096]
    for name, pattern in _FORMATS.items():
        if re.match(pattern, head):
            return name
    for pattern, message in _REFUSED.items():
        if re.match(pattern, head):
            raise HandCalcError(message)
    raise HandCalcError(
        f"This is not an XGBoost, LightGBM or CatBoost model: it starts with {head[:30]!r}. "
        "Pass the fitted model, or what its save_model wrote."
    )


def saved_bytes(source: Any) -> bytes:
    """The contents of a source that is a path, text or bytes."""
    if isinstance(source, str) and not os.path.exists(source):
        if "\n" in source or re.match(r'\ufeff?\s*([\[{]\s*["{]|0:leaf=)', source):
            source = source.encode()
        elif not source.strip():
            source = b""
    if isinstance(source, bytes | bytearray):
        within_limit(len(source), MAX_FILE_BYTES, "bytes")
        return bytes(source)
    if not isinstance(source, str | os.PathLike):
        raise HandCalcError(_why_not(source))
    if not os.path.isfile(source):
        raise HandCalcError(f"There is no file at {str(source)[:200]!r}. Check the path.")
    try:
        path = Path(source)
        within_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        with path.open("rb") as file:
            format_of(file.read(4096))  # refuse a large unrelated file without reading it all
        return path.read_bytes()
    except OSError as error:
        raise HandCalcError(f"The file cannot be read: {error.strerror}.") from error


def decode(data: bytes) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise HandCalcError(
            f"Byte {error.start} is not UTF-8. Save the file as UTF-8, as the libraries do."
        ) from None


def _why_not(source: Any) -> str:
    if isinstance(source, type):
        return f"{source.__name__} is a class. Pass a fitted instance of it."
    kind, fields = type(source).__name__, getattr(source, "__dict__", {})
    if "boosters" in fields:
        return f"A {kind} holds a model for each fold. Pass one of its boosters."
    if "steps" in fields:
        return (
            f"A {kind} is not read, because its trees see transformed columns. "
            "Pass pipeline[-1] as the model and pipeline[:-1].transform(X) as the data."
        )
    if "best_estimator_" in fields:
        return f"A {kind} only wraps the model. Pass its best_estimator_."
    if hasattr(source, "fit"):
        return (
            f"A {kind} is not read: only XGBoost, LightGBM and CatBoost models are. "
            "drop_column_importance takes any scikit-learn estimator."
        )
    return f"A {kind} is not a model. Pass a fitted model, or the path of a saved one."
