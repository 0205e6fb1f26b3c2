"""Refitting XGBoost. `RefitRules` says what each name is for."""

import json
from typing import Any

import numpy as np

from ...errors import HandCalcError
from ...model.nodes import Array
from ..refitting import LOGS, THREADS, Rows, without

IN_THREADS = True
COLUMN_SETTINGS = "monoton|interaction_c|feature_types|feature_weights"
CLASS_WEIGHT_SETTINGS = "scale_pos_weight"
TEXT_ADVICE = "XGBoost also needs enable_categorical=True"

# `load_model` fills in these settings. It leaves all the others as the constructor had them.
_RESTORED = ("objective", "base_score", "booster", "feature_types", "enable_categorical", "missing")
_NOT_ABOUT_SIZE = (
    *("num_class", "random_state", "device", "importance_type", "tree_method", "eval_metric"),
    *("early_stopping_rounds", "callbacks", "validate_parameters"),
)


def settings(estimator: Any, names: list[str] | None) -> dict[str, Any]:
    found = without(estimator.get_params(deep=False), THREADS + LOGS)
    restored = _was_restored(estimator)
    if restored and _lacks_settings(estimator, found):
        raise HandCalcError(
            "This XGBoost model was restored with load_model, which brings back its trees but not "
            "the settings that grew them, so it cannot be trained again. Pass an estimator with "
            f"those settings, as in {type(estimator).__name__}(n_estimators=..., max_depth=...)."
        )
    if restored and not found.get("disable_default_eval_metric"):
        found["base_score"] = None  # load_model put in what was worked out from the old rows
    if hasattr(estimator, "best_iteration"):
        found["n_estimators"] = estimator.best_iteration + 1
        found["early_stopping_rounds"] = None
        callbacks = found["callbacks"] or ()
        others = [callback for callback in callbacks if not _stops_early(callback)]
        found["callbacks"] = others or None
    return found | {"n_jobs": 1, "verbosity": 0}


def _was_restored(estimator: Any) -> bool:
    """Training records its metric in the configuration. A saved model holds no configuration."""
    if not estimator.__sklearn_is_fitted__():
        return False
    return not json.loads(estimator.get_booster().save_config())["learner"]["metrics"]


def _lacks_settings(restored: Any, found: dict[str, Any]) -> bool:
    """Whether the constructor was told nothing about the trees, or another number of them."""
    about_trees = without(found, _RESTORED + _NOT_ABOUT_SIZE)
    if all(value is None for value in about_trees.values()):
        return True
    rounds = restored.get_booster().num_boosted_rounds()
    return not hasattr(restored, "best_iteration") and rounds != restored.get_num_boosting_rounds()


def _stops_early(callback: Any) -> bool:
    from xgboost.callback import EarlyStopping

    return isinstance(callback, EarlyStopping)


def fit_options(estimator: Any, X: Any) -> dict[str, Any]:
    return {}


def trained_on(estimator: Any, names: list[str]) -> list[str]:
    return [str(name) for name in getattr(estimator, "feature_names_in_", ())]


def needs_validation(estimator: Any) -> bool:
    if estimator.early_stopping_rounds:
        return True
    return any(_stops_early(callback) for callback in estimator.callbacks or ())


def fit_until_best(estimator: Any, train: Rows, validation: Rows, **options: Any) -> None:
    (X, y, weight), (valid_X, valid_y, valid_weight) = train, validation
    if weight is not None:
        options |= {"sample_weight": weight, "sample_weight_eval_set": [valid_weight]}
    estimator.fit(X, y, eval_set=[(valid_X, valid_y)], verbose=False, **options)


def class_weights(fitted: Any, y: Array) -> Array:
    if fitted.scale_pos_weight is None or len(fitted.classes_) != 2:
        return np.ones(len(y))
    return np.where(y == 1, float(fitted.scale_pos_weight), 1.0)


def categorical(estimator: Any, names: list[str], options: dict[str, Any]) -> set[int]:
    return {i for i, kind in enumerate(estimator.feature_types or ()) if kind == "c"}
