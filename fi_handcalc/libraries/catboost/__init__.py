"""All that is particular to CatBoost."""

from typing import Any

from ...model.ensemble import Ensemble
from ..record import Library
from . import export, read_json, refit
from .answers import CatBoostAnswers


def _read_document(document: Any) -> Ensemble | None:
    if isinstance(document, dict) and "features_info" in document:
        return read_json.read(document)
    return None


CATBOOST = Library(
    name="CatBoost",
    package="catboost",
    model_classes=("CatBoost",),
    read_fitted=read_json.read_fitted,
    wrappers={  # on Spark
        "saveNativeModel": "only wraps the model. Pass the file that its saveNativeModel writes."
    },
    read_document=_read_document,
    json_keys=("features_info", "ctr_data"),
    binary_formats={rb"CBM1": export.convert_cbm},
    main_measure="prediction_values_change",
    refit=refit,
    answers=CatBoostAnswers,
)
