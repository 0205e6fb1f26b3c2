"""`load`: find the library that a source belongs to, and let its reader make an `Ensemble`."""

import json
import os
import struct
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import HandCalcError, damaged
from ..model.ensemble import Ensemble
from . import LIBRARIES, library_of
from .formats import parser_for, text_parser_for
from .sources import saved_bytes
from .wrappers import place_of_model, why_not

# What parsing raises when a field is absent or holds the wrong kind of thing.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, struct.error)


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

    Returns
    -------
    Ensemble
        The trees. Every other function takes this too, and so need not read the model again.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> fi.load(model, rounds=3)
    <LightGBM model: 3 of 10 rounds, 3 trees, 3 features>
    """
    best_rounds = None
    if isinstance(source, Ensemble):
        model = source
    elif library := library_of(source):
        model, best_rounds = library.read_fitted(source)
    else:
        model = _read_or_refuse(source)
    if rounds is None:
        rounds = best_rounds
    return model if rounds is None else model.first_rounds(rounds)


def _read_or_refuse(source: Any) -> Ensemble:
    """Whatever goes wrong with a saved model becomes a refusal that names its file."""
    try:
        with np.errstate(all="ignore"):
            return _read_saved(source)
    except HandCalcError as error:
        refusal = str(error)
    except RecursionError:
        refusal = "The JSON is nested too deeply to read. Load the file that save_model writes."
    except _MALFORMED as error:
        refusal = _about_malformed(error)
    if isinstance(source, os.PathLike | str) and os.path.isfile(source):
        refusal = f"{Path(source).name}: {refusal}"
    raise HandCalcError(refusal)


def _about_malformed(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        another_begins = error.msg == "Extra data" and error.doc.startswith("{", error.pos)
        if another_begins:
            return (
                "This file holds several JSON documents, one after another. Save each model alone."
            )
    return str(damaged(f"reading it ended in {type(error).__name__}: {error!s:.100}"))


def _read_saved(source: Any) -> Ensemble:
    if isinstance(source, dict):
        if place_of_model(source, depth=1):
            raise HandCalcError(why_not(source))
        return _read_document(source)
    data = saved_bytes(_joined(source) if _is_list_of_texts(source) else source)
    parsed = parser_for(data)(data)
    return parsed if isinstance(parsed, Ensemble) else _read_document(parsed)


def _read_document(document: Any) -> Ensemble:
    for library in LIBRARIES.values():
        model = library.read_document(document)
        if model is not None:
            return model
    if _is_list_of_texts(document) and text_parser_for(_joined(document)):
        return _read_saved(document)  # a dump, saved with json.dump
    match document:
        case [dict(first), *_] if _is_model(first):
            raise HandCalcError("This JSON is a list of models. Pass one entry of the list.")
    raise HandCalcError(
        "This JSON is not an XGBoost, LightGBM or CatBoost model. Pass what save_model wrote."
    )


def _is_model(document: dict[str, Any]) -> bool:
    return any(key in document for library in LIBRARIES.values() for key in library.json_keys)


def _is_list_of_texts(source: Any) -> bool:
    return isinstance(source, list | tuple) and all(isinstance(part, str) for part in source)


def _joined(trees: list[str]) -> bytes:
    """A dump that comes as a text for each tree, as one file would hold it."""
    if trees and trees[0].lstrip().startswith("{"):
        return f"[{','.join(trees)}]".encode()
    return "\n".join(trees).encode()
