"""What retraining needs to know about an estimator, and a copy of it that is safe to refit."""

import copy
import os
import sys
from typing import Any

import joblib
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyRegressor

from ...errors import HandCalcError
from ...readers.sources import library_of

# The names of settings that refer to columns hold one of these, aliases included.
_ABOUT_COLUMNS = (
    *("cat_feature", "cat_column", "categorical_feature", "categorical_column", "monoton"),
    *("interaction_c", "feature_types", "feature_weights", "contri", "penalties", "by_feature"),
    *("feature_penalty", "ignored_features", "per_float_feature", "per_feature", "forced"),
    *("text_features", "embedding_features", "transformers"),
)
_THREADS = ("n_jobs", "thread_count", "num_threads", "num_thread", "nthread", "nthreads")
_LOGS = ("verbose", "verbosity", "silent", "logging_level")
_QUIET: dict[str | None, dict[str, Any]] = {
    "xgboost": {"n_jobs": 1, "verbosity": 0},
    "lightgbm": {"n_jobs": 1, "verbose": -1},
    "catboost": {"thread_count": 1, "logging_level": "Silent", "allow_writing_files": False},
}


def prepared(estimator: Any, seed: int) -> tuple[Any, int]:
    """An unfitted, silent, repeatable copy on one thread, and how many threads it had."""
    library, given = library_of(estimator), estimator.get_params(deep=False)
    asked = next((given[name] for name in _THREADS[::-1] if given.get(name)), None)
    if library:
        params = copy.deepcopy({k: v for k, v in given.items() if k not in _THREADS + _LOGS})
        if library == "lightgbm" and not params.get("force_row_wise"):
            params["force_col_wise"] = True  # otherwise it picks by a stopwatch
        if library == "catboost":
            if estimator.is_fitted() and estimator.get_cat_feature_indices():  # given to fit
                params["cat_features"] = estimator.get_cat_feature_indices()
            params.pop("save_snapshot", None)
        if not hasattr(estimator, "score"):
            raise HandCalcError(
                f"A {type(estimator).__name__} is not a classifier or a regressor. "
                "Pass the library's classifier or regressor."
            )
        limit = os.environ.get("OMP_NUM_THREADS", "")
        cores = min(int(limit) if limit.isdigit() else sys.maxsize, joblib.cpu_count())
        return type(estimator)(**params | _QUIET[library]), asked or cores or 1

    # scikit-learn's clone fails on CatBoost with a list among its settings, so the boosters
    # inside a pipeline or another wrapper are taken out while the rest is cloned.
    threads, hollow = asked or 1, copy.deepcopy(estimator)
    boosters = {name: part for name, part in hollow.get_params().items() if library_of(part)}
    for name in boosters:
        hollow.set_params(**{name: DummyRegressor()})
    fresh = clone(hollow)
    for name, value in fresh.get_params().items():
        setting = name.rpartition("__")[2]
        if setting == "random_state" and value is None:
            fresh.set_params(**{name: seed})
        elif setting in ("n_jobs", "verbose") and value:
            threads = value if setting == "n_jobs" else threads
            fresh.set_params(**{name: 1 if setting == "n_jobs" else False})
    for name, booster in boosters.items():
        booster, threads = prepared(booster, seed)
        fresh.set_params(**{name: booster})
    return fresh, threads


def names_columns(name: str, value: Any) -> bool:
    unset = value is None or isinstance(value, str) and value in ("auto", "from_dtype")
    return not unset and any(part in name for part in _ABOUT_COLUMNS)


def classifies(estimator: Any) -> bool:
    try:
        return is_classifier(estimator)
    except AttributeError:  # it does not inherit scikit-learn's tags
        kind = getattr(estimator, "_estimator_type", None)
        return kind == "classifier" or hasattr(estimator, "predict_proba")
