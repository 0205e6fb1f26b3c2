"""Tell what kind of thing a source is, from its class or its first bytes."""

import io
import os
import re
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import MAX_FILE_BYTES, HandCalcError, within_limit
from .xgboost.read_json import GBLINEAR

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
        raise HandCalcError(why_not(source))
    if os.path.isdir(source):
        raise HandCalcError(_about_folder(Path(source)))
    if re.match(r"[a-z][a-z0-9+]+:/", str(source)) and not os.path.exists(source):
        raise HandCalcError(
            f"{str(source)[:200]!r} is an address, and only files on this computer are read. "
            "Download the model, or load it with its own library, and pass that."
        )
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


def _about_folder(folder: Path) -> str:
    """MLflow and Spark save a model as a folder, with the library's own file somewhere inside."""
    models = []
    for path in sorted(islice(folder.rglob("*"), 200)):
        with suppress(OSError, HandCalcError):
            if path.is_file():
                with path.open("rb") as file:
                    head = file.read(4096)
                is_model = re.search(rb'"(learner|features_info|ctr_data|max_feature_idx)"', head)
                if format_of(head) != "json" or is_model:
                    models.append(str(path))
    if models:
        return f"This is a folder. Pass the model file inside it: {' or '.join(models[:3])}"
    return (
        f"{str(folder)!r} is a folder, and no saved model was found in it. Pass the "
        "file itself, or load the folder with the tool that saved it and pass the model."
    )


# A method by which a wrapper is known, and how to get at the model inside it.
_WRAPPERS = {
    "get_raw_model": "Pass its get_raw_model().",  # MLflow
    "get_booster": "Pass its get_booster().",  # XGBoost on Spark
    "getNativeModel": "Pass its getNativeModel().",  # LightGBM on Spark
    "saveNativeModel": "Pass the file that its saveNativeModel writes.",  # CatBoost on Spark
}


def why_not(source: Any) -> str:
    """Why an object is not read, and where in it the model is if it holds one."""
    if isinstance(source, type):
        return f"{source.__name__} is a class. Pass a fitted instance of it."
    kind, fields = type(source).__name__, getattr(source, "__dict__", {})
    if "boosters" in fields:
        return f"A {kind} holds a model for each fold. Pass one of its boosters."
    if "steps" in fields or "stages" in fields:
        last = "pipeline[-1]" if "steps" in fields else "the model in pipeline.stages[-1]"
        data = "pipeline[:-1].transform(X)" if "steps" in fields else "the other stages' output"
        return (
            f"A {kind} is not read, because its trees see transformed columns. "
            f"Pass {last} as the model and {data} as the data."
        )
    for method, way in _WRAPPERS.items():
        if hasattr(type(source), method):
            return f"A {kind} only wraps the model. {way}"
    if place := place_of_model(source):
        return f"A {kind} only wraps one or more models. Pass the one inside it, at {place}."
    if hasattr(source, "fit"):
        return (
            f"A {kind} is not read: only XGBoost, LightGBM and CatBoost models are. "
            "drop_column_importance takes any scikit-learn estimator."
        )
    return f"A {kind} is not a model. Pass a fitted model, or the path of a saved one."


def place_of_model(holder: Any, depth: int = 3) -> str | None:
    """Where an object holds a library's model, spelled as in `.estimators_[0]`."""
    if library_of(holder):
        return ""
    if depth == 0:
        return None
    if isinstance(holder, dict):
        parts = {f"[{key!r}]": part for key, part in islice(holder.items(), 20)}
    elif isinstance(holder, list | tuple):
        parts = {f"[{i}]": part for i, part in enumerate(holder[:20])}
    else:  # scikit-learn's fitted attributes end in _, and go before the unfitted templates
        fields = getattr(holder, "__dict__", {})
        names = sorted(fields, key=lambda name: not name.endswith("_"))
        parts = {f".{name}": fields[name] for name in names[:50]}
    for step, part in parts.items():
        if (rest := place_of_model(part, depth - 1)) is not None:
            return step + rest
    return None
