"""All that is particular to XGBoost."""

from typing import Any

from ...errors import HandCalcError
from ...model.ensemble import Ensemble
from ..record import Library
from ..text import START
from . import read_dump, read_json, refit, ubjson
from .answers import XGBoostAnswers

_OLD_BINARY = rb"binf|bs64|(?s:.{136}).\0{7}(reg|binary|multi|count|rank|survival):"


def _read_document(document: Any) -> Ensemble | None:
    match document:
        case {"learner": {"generic_param": _}}:
            raise HandCalcError("This is XGBoost's configuration, with no trees. Use save_model.")
        case {"learner": _}:
            return read_json.read(document)
        case [{"nodeid": _}, *_]:
            return read_dump.read_json(document)
        case {"Config": _, "Model": _}:
            raise HandCalcError(
                "This is a snapshot of XGBoost's memory. Restore it, and call save_model."
            )
        case [{"bias": _}]:
            raise HandCalcError(read_json.GBLINEAR)
    return None


XGBOOST = Library(
    name="XGBoost",
    package="xgboost",
    model_classes=("Booster", "XGBModel"),
    read_fitted=read_json.read_fitted,
    wrappers={"get_booster": "only wraps the model. Pass its get_booster()."},  # on Spark
    read_document=_read_document,
    json_keys=("learner",),
    text_formats={START + rb"(booster\[\d+\]:?\s*)?0:(\[|leaf=)": read_dump.read_text},
    binary_formats={rb"\{[LlIiU#]": ubjson.loads},
    refused_formats={
        _OLD_BINARY: (
            "This is XGBoost's old binary format. "
            "Open it in XGBoost 3.0 or earlier and call save_model('model.json')."
        ),
        START + rb"(booster\[0\]:\s*)?bias:": read_json.GBLINEAR,
    },
    main_measure="total_gain",
    refit=refit,
    answers=XGBoostAnswers,
)
