"""The libraries' own answers, for `verify`. Nothing else in the package asks for them."""

import json
from typing import Any

from ..errors import HandCalcError
from ..model.ensemble import Ensemble
from .asking import CannotCompare, Reference
from .catboost.answers import CatBoostReference
from .lightgbm.answers import LightGBMReference
from .sources import format_of, library_of, saved_bytes
from .xgboost.answers import XGBoostReference

__all__ = ["CannotCompare", "Reference", "reference_for"]


def reference_for(source: Any, model: Ensemble) -> Reference:
    if isinstance(source, Ensemble):
        raise HandCalcError(
            "verify asks the library for its answer, so it needs the fitted model or its file, "
            "not what `load` returned."
        )
    if isinstance(source, dict):
        source = json.dumps(source).encode()
    if model.rounds is None:
        return Reference(source, model)
    if model.library == "LightGBM":
        is_dump = not library_of(source) and format_of(saved_bytes(source)) == "json"
        return (Reference if is_dump else LightGBMReference)(source, model)
    return (XGBoostReference if model.library == "XGBoost" else CatBoostReference)(source, model)
