"""Feature importance in XGBoost, LightGBM and CatBoost, worked out from the trees themselves."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import HandCalcError
from .libraries.loading import load
from .methods.counting import importances, splits
from .model.ensemble import Ensemble

if TYPE_CHECKING:
    from .auditing import audit
    from .methods.drop_column import drop_column_importance
    from .methods.permutation import permutation_importance
    from .methods.predict import predict_margin
    from .methods.replay import replay
    from .methods.shap import shap_values
    from .verifying import verify

# These need numba or scikit-learn, which are slow to import, so they load on first use.
_HOMES = {
    "audit": ".auditing",
    "drop_column_importance": ".methods.drop_column",
    "permutation_importance": ".methods.permutation",
    "predict_margin": ".methods.predict",
    "replay": ".methods.replay",
    "shap_values": ".methods.shap",
    "verify": ".verifying",
}

__all__ = [
    "Ensemble",
    "HandCalcError",
    "audit",
    "drop_column_importance",
    "importances",
    "load",
    "permutation_importance",
    "predict_margin",
    "replay",
    "shap_values",
    "splits",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
