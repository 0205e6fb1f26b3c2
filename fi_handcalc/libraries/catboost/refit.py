"""Refitting CatBoost. `RefitRules` says what each name is for."""

from typing import Any

import numpy as np

from ...model.nodes import Array
from ..refitting import LOGS, THREADS, Rows, moved, positions, without

IN_THREADS = False  # its log settings are global to a process
COLUMN_SETTINGS = (
    "(cat|text|embedding)_feature|monoton|feature_weights|penalties|ignore|per_(float_)?feature"
)
CLASS_WEIGHT_SETTINGS = "class_weight|scale_pos_weight"
TEXT_ADVICE = "CatBoost needs them in cat_features, with their gaps filled"

_ROUNDS = ("iterations", "n_estimators", "num_boost_round", "num_trees")
_STOPPING = ("early_stopping_rounds", "od_type", "od_wait", "od_pval", "use_best_model")


def settings(estimator: Any, names: list[str] | None) -> dict[str, Any]:
    found = without(estimator.get_params(deep=False), (*THREADS, *LOGS, "save_snapshot"))
    if estimator.is_fitted():
        found |= _special_columns(estimator, names)
        found = without(found, _STOPPING)
        if _may_have_stopped_early(estimator):
            found = without(found, (*_ROUNDS, "best_model_min_trees", "eta"))
            found["iterations"] = estimator.tree_count_
            # Left to itself, CatBoost would choose these two anew for the smaller number of rounds.
            used = estimator.get_all_params()
            for name in ("learning_rate", "leaf_estimation_iterations"):
                found[name] = used.get(name)
    return found | {"thread_count": 1, "logging_level": "Silent", "allow_writing_files": False}


def _may_have_stopped_early(fitted: Any) -> bool:
    scored_sets = fitted.get_evals_result() or ()  # "learn", "validation", "validation_1", ...
    was_validated = any("validation" in name for name in scored_sets)
    return was_validated or fitted.tree_count_ != fitted.get_all_params().get("iterations")


def _special_columns(fitted: Any, names: list[str] | None) -> dict[str, list[int]]:
    """The columns that are not plain numbers. They may have been named only to `fit`."""
    kinds = {
        "cat_features": fitted.get_cat_feature_indices(),
        "text_features": fitted.get_text_feature_indices(),
        "embedding_features": fitted.get_embedding_feature_indices(),
    }
    found = {}
    for kind, old_positions in kinds.items():
        if old_positions:
            found[kind] = moved(old_positions, fitted.feature_names_, names)
    return found


def fit_options(estimator: Any, X: Any) -> dict[str, Any]:
    return {}


def trained_on(estimator: Any, names: list[str]) -> list[str]:
    if not estimator.is_fitted():
        return []
    stored = list(estimator.feature_names_)
    only_numbered = stored == [str(i) for i in range(len(stored))]  # an array has no names
    return [] if only_numbered else stored


def needs_validation(estimator: Any) -> bool:
    given = estimator.get_params()
    return not given.get("eval_fraction") and any(given.get(name) for name in _STOPPING)


def fit_until_best(estimator: Any, train: Rows, validation: Rows, **options: Any) -> None:
    from catboost import Pool

    given = estimator.get_params()
    special = {kind: given.get(kind) for kind in ("cat_features", "text_features")}

    def as_pool(rows: Rows) -> Pool:
        X, y, weight = rows
        return Pool(X, y, weight=weight, **special)

    estimator.fit(as_pool(train), eval_set=as_pool(validation), **options)


def class_weights(fitted: Any, y: Array) -> Array:
    weight = np.ones(len(y))
    # However they were asked for, a fitted model lists them in the order of its classes.
    listed = fitted.get_all_params().get("class_weights") or ()
    for label, class_weight in zip(fitted.classes_, listed, strict=False):
        weight[y == label] = class_weight
    return weight


def categorical(estimator: Any, names: list[str], options: dict[str, Any]) -> set[int]:
    listed = estimator.get_params().get("cat_features")
    return set() if listed is None else positions(listed, names)
