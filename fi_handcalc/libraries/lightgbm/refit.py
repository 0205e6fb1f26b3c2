"""Refitting LightGBM. `RefitRules` says what each name is for."""

from inspect import signature
from typing import Any

import numpy as np
import pandas as pd

from ...model.nodes import Array
from ..refitting import LOGS, THREADS, Rows, moved, positions, without
from .recipe import is_on

IN_THREADS = True
COLUMN_SETTINGS = (
    "cat(egorical)?_(feature|column)|monoton|interaction_c|contri|by_feature|feature_penalty"
    "|penalty_feature|ignore|forced|^(mc|fc|fp|fs)$"
)
CLASS_WEIGHT_SETTINGS = "class_weight|scale_pos_weight|unbalance"
TEXT_ADVICE = ""

# LightGBM knows each of these settings by several names.
_ROUNDS = (
    *("n_estimators", "num_iterations", "num_iteration", "n_iter", "num_tree", "num_trees"),
    *("num_round", "num_rounds", "nrounds", "num_boost_round", "max_iter"),
)
_STOPPING = ("early_stopping_round", "early_stopping_rounds", "early_stopping", "n_iter_no_change")
_UNBALANCED = ("is_unbalance", "unbalance", "unbalanced_sets")
_CATEGORICAL = (
    *("categorical_feature", "categorical_features", "categorical_column"),
    *("cat_feature", "cat_column"),
)


def settings(estimator: Any, names: list[str] | None) -> dict[str, Any]:
    found = without(estimator.get_params(deep=False), THREADS + LOGS)
    if not found.get("force_row_wise"):
        found["force_col_wise"] = True  # otherwise it picks by a stopwatch
    if getattr(estimator, "best_iteration_", 0) > 0:
        found = without(found, _ROUNDS + _STOPPING)
        found["n_estimators"] = estimator.best_iteration_
    return found | {"n_jobs": 1, "verbose": -1}


def fit_options(estimator: Any, X: Any) -> dict[str, Any]:
    if not hasattr(estimator, "booster_"):
        return {}
    told = estimator.booster_.params.get("categorical_column")
    if not told or not isinstance(told, list):
        return {}
    if not isinstance(X, pd.DataFrame):
        return {"categorical_feature": told}
    names = [str(name) for name in X.columns]
    told = moved(told, trained_on(estimator, names), names)
    if all(_is_unordered_category(X, position) for position in told):
        return {}  # it finds these by itself
    return {"categorical_feature": told}


def _is_unordered_category(X: pd.DataFrame, position: int) -> bool:
    if position not in range(X.shape[1]):  # the model may have had more columns
        return False
    dtype = X.dtypes.iloc[position]
    return isinstance(dtype, pd.CategoricalDtype) and not dtype.ordered


def trained_on(estimator: Any, names: list[str]) -> list[str]:
    # LightGBM stores a name with underscores in place of its spaces.
    spelling = {name.replace(" ", "_"): name for name in names}
    return [spelling.get(name, name) for name in getattr(estimator, "feature_name_", ())]


def needs_validation(estimator: Any) -> bool:
    given = estimator.get_params()
    return any((given.get(name) or 0) > 0 for name in _STOPPING)


def fit_until_best(estimator: Any, train: Rows, validation: Rows, **options: Any) -> None:
    (X, y, weight), (valid_X, valid_y, valid_weight) = train, validation
    if weight is not None:
        options |= {"sample_weight": weight, "eval_sample_weight": [valid_weight]}
    if "eval_X" in signature(estimator.fit).parameters:  # newer versions deprecate eval_set
        options |= {"eval_X": valid_X, "eval_y": valid_y}
    else:
        options["eval_set"] = [(valid_X, valid_y)]
    estimator.fit(X, y, **options)


def class_weights(fitted: Any, y: Array) -> Array:
    from sklearn.utils.class_weight import compute_sample_weight  # slow to import

    given = fitted.get_params()
    weight = compute_sample_weight(fitted.class_weight, y)
    if len(fitted.classes_) == 2:
        if any(is_on(given.get(name)) for name in _UNBALANCED):
            weight *= compute_sample_weight("balanced", y)
        positive_weight = float(given.get("scale_pos_weight") or 1)
        weight *= np.where(y == fitted.classes_[1], positive_weight, 1)
    return weight


def categorical(estimator: Any, names: list[str], options: dict[str, Any]) -> set[int]:
    given = estimator.get_params() | options
    found = set()
    for setting in _CATEGORICAL:
        columns = given.get(setting)
        if isinstance(columns, str):
            columns = _columns_in(columns)
        if columns is not None:
            found |= positions(columns, names)
    return found


def _columns_in(text: str) -> list[int | str]:
    """The positions in "0,2", or the names in "name:a,b"."""
    parts = text.removeprefix("name:").split(",")
    return [int(part) if part.isdigit() else part for part in parts]
