"""`load` picks the reader. Each reader settles all that is particular to its library."""

import json
import os
import struct
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import HandCalcError, damaged
from ..model.ensemble import Ensemble
from .catboost import export as catboost_export
from .catboost import read_json as catboost_json
from .lightgbm import read_json as lightgbm_json
from .lightgbm import read_text as lightgbm_text
from .sources import decode, format_of, library_of, place_of_model, saved_bytes, why_not
from .xgboost import read_dump as xgboost_dump
from .xgboost import read_json as xgboost_json
from .xgboost import ubjson

# What parsing raises when a field is absent or holds the wrong kind of thing.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, struct.error)
_SEVERAL = "This file holds several JSON documents, one after another. Save each model alone."


def load(source: Any, *, rounds: int | None = None) -> Ensemble:
    """Read an XGBoost, LightGBM or CatBoost model with our own parsers.

    Parameters
    ----------
    source
        A fitted estimator or booster; the path of a saved model or dump; the text or bytes of
        one; the list from XGBoost's ``get_dump``; or the dict from LightGBM's ``dump_model``.
        A file is recognised by its contents.
    rounds
        Keep this many rounds. By default, those that the source's own ``predict`` uses: up to
        the best one for an early-stopped estimator, and all of them for a file.

    Examples
    --------
    >>> import fi_handcalc as fi
    >>> fi.load("0:[age<30] yes=1,no=2,missing=1\\n1:leaf=0.5\\n2:leaf=-0.5\\n")
    <XGBoost model: 1 trees, 1 features>
    """
    if isinstance(source, Ensemble):
        model, best = source, None
    elif library := library_of(source):
        model, best = _FITTED[library](source)
    else:
        model, best = _read_saved(source), None
    rounds = best if rounds is None else rounds
    return model if rounds is None else model.first_rounds(rounds)


_FITTED = {
    "xgboost": xgboost_json.read_fitted,
    "lightgbm": lightgbm_text.read_fitted,
    "catboost": catboost_json.read_fitted,
}


def _read_saved(source: Any) -> Ensemble:
    try:
        with np.errstate(all="ignore"):
            if isinstance(source, dict):
                if place_of_model(source, depth=1):
                    raise HandCalcError(why_not(source))
                return _read_document(source)
            if isinstance(source, list | tuple) and all(isinstance(s, str) for s in source):
                is_json = "".join(source[:1]).lstrip().startswith("{")
                source = (f"[{','.join(source)}]" if is_json else "\n".join(source)).encode()
            return _read_bytes(saved_bytes(source))
    except HandCalcError as error:
        refusal = str(error)
    except RecursionError:
        refusal = "The JSON is nested too deeply to read. Load the file that save_model writes."
    except _MALFORMED as error:
        refusal = str(damaged(f"reading it ended in {type(error).__name__}: {error!s:.100}"))
        if isinstance(error, json.JSONDecodeError) and error.doc[error.pos :][:1] == "{":
            refusal = _SEVERAL if error.msg == "Extra data" else refusal
    is_file = isinstance(source, os.PathLike | str) and os.path.isfile(source)
    raise HandCalcError(f"{Path(source).name}: {refusal}" if is_file else refusal)


def _read_bytes(data: bytes) -> Ensemble:
    match format_of(data):
        case "cbm":
            return _read_document(catboost_export.convert_cbm(data))
        case "ubjson":
            return _read_document(ubjson.loads(data))
        case "json":
            return _read_document(json.loads(decode(data)))
        case "lightgbm text":
            return lightgbm_text.read(decode(data))
        case _:
            return xgboost_dump.read_text(decode(data))


def _read_document(document: Any) -> Ensemble:
    match document:
        case {"learner": {"generic_param": _}}:
            raise HandCalcError("This is XGBoost's configuration, with no trees. Use save_model.")
        case {"learner": _}:
            return xgboost_json.read(document)
        case {"tree_info": _}:
            return lightgbm_json.read(document)
        case {"features_info": _}:
            return catboost_json.read(document)
        case [{"nodeid": _}, *_]:
            return xgboost_dump.read_json(document)
        case [str(), *_] if "nodeid" in document[0] or "leaf=" in document[0]:
            return _read_saved(document)  # the list from get_dump, saved with json.dump
        case {"boosters": [*_]}:
            raise HandCalcError(
                "This is LightGBM's CVBooster, with a model for each fold. "
                "Pass one of lightgbm.CVBooster(model_file=path).boosters."
            )
        case {"Config": _, "Model": _}:
            raise HandCalcError(
                "This is a snapshot of XGBoost's memory. Restore it, and call save_model."
            )
        case [{"learner": _} | {"tree_info": _} | {"features_info": _}, *_]:
            raise HandCalcError("This JSON is a list of models. Pass one entry of the list.")
        case [{"bias": _}]:
            raise HandCalcError(xgboost_json.GBLINEAR)
    raise HandCalcError(
        "This JSON is not an XGBoost, LightGBM or CatBoost model. Pass what save_model wrote."
    )
