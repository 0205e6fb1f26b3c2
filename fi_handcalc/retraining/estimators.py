"""What an estimator and its settings say, through any pipelines and searches around it."""

import copy
import os
import re
from collections.abc import Mapping
from typing import Any

import joblib
import numpy as np
import pandas as pd
import sklearn
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.class_weight import compute_sample_weight

from ..libraries import LIBRARIES, library_of
from ..libraries.refitting import THREADS
from ..model.nodes import Array

# A booster may sit anywhere inside an estimator, so every library's names are looked for.
# scikit-learn's own names for such settings are among them.
_RULES = [library.refit for library in LIBRARIES.values()]
_COLUMN_SETTINGS = re.compile("|".join(rules.COLUMN_SETTINGS for rules in _RULES))
_CLASS_WEIGHT_SETTINGS = re.compile("|".join(rules.CLASS_WEIGHT_SETTINGS for rules in _RULES))


def chosen(estimator: Any) -> Any:
    """The model that a finished search settled on. Any other estimator is returned as it is."""
    if hasattr(estimator, "best_estimator_"):
        return chosen(estimator.best_estimator_)
    if hasattr(estimator, "best_params_"):  # a search with refit=False
        return copy.deepcopy(estimator.estimator).set_params(**estimator.best_params_)
    return estimator


def last_step(estimator: Any) -> Any:
    """The estimator that makes the predictions, from within any pipelines and finished searches."""
    estimator = chosen(estimator)
    if isinstance(estimator, Pipeline):
        return last_step(estimator[-1])
    return estimator


def parts_of(estimator: Any) -> list[Any]:
    """The estimator and the values of all its settings, among which are any inner estimators."""
    return [estimator, *estimator.get_params().values()]


def setting_name(path: str) -> str:
    """`get_params` lists an inner setting by its path. That of "model__n_jobs" is "n_jobs"."""
    return path.rpartition("__")[2]


def tunes_class_weights(estimator: Any) -> bool:
    settings = estimator.get_params()
    tuned = settings.get("param_grid") or settings.get("param_distributions")
    return bool(_CLASS_WEIGHT_SETTINGS.search(str(tuned)))


def threads_of(estimator: Any) -> int:
    """How many threads the estimator trains on. A booster takes every core unless told not to."""
    estimator = chosen(estimator)
    for path, value in reversed(estimator.get_params().items()):  # the last step comes first
        if setting_name(path) in THREADS and value:
            return value
    if not any(library_of(part) for part in parts_of(estimator)):
        return 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdigit() and int(limit) > 0:
        return min(int(limit), joblib.cpu_count())
    return joblib.cpu_count()


def training_order(estimator: Any, X: Any) -> list[int]:
    """The positions of X's columns in a fitted model's order, if it had just these columns.

    Settings such as a list of monotone constraints go by that order.
    """
    if not isinstance(X, pd.DataFrame):
        return list(range(X.shape[1]))
    estimator = chosen(estimator)
    names = [str(name) for name in X.columns]
    if library := library_of(estimator):
        trained_on = library.refit.trained_on(estimator, names)
    else:
        trained_on = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
    if sorted(trained_on) != sorted(names):
        trained_on = names
    position_of = {name: position for position, name in enumerate(names)}
    return [position_of[name] for name in trained_on]


def fit_options(estimator: Any, X: Any) -> dict[str, Any]:
    """What a fitted booster's `fit` was told, and has to be told again."""
    final = last_step(estimator)
    library = library_of(final)
    if not library:
        return {}
    in_a_pipeline = final is not chosen(estimator)  # whose earlier steps may change the columns
    return library.refit.fit_options(final, None if in_a_pipeline else X)


def addressed(estimator: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Options for `fit`, under the names that take them to a pipeline's last step."""
    if sklearn.get_config()["enable_metadata_routing"]:
        return options
    if isinstance(estimator, Pipeline):
        step_name, step = estimator.steps[-1]
        of_step = addressed(step, options)
        return {f"{step_name}__{name}": value for name, value in of_step.items()}
    if _is_search(estimator):
        return addressed(estimator.estimator, options)
    return options


def _is_search(estimator: Any) -> bool:
    return hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions")


def refers_to_columns(estimator: Any) -> bool:
    """Whether taking a column away could shift or orphan one of the estimator's settings."""
    if any(isinstance(part, Pipeline) for part in parts_of(estimator)):
        return True  # any step may ask for a column by name, or for some number of them
    for path, value in estimator.get_params().items():
        setting = setting_name(path)
        is_unset = value is None or (isinstance(value, str) and value in ("auto", "from_dtype"))
        if is_unset:
            continue
        if _COLUMN_SETTINGS.search(setting):
            return True
        # Any other collection may have an item for each column, unless it is about the classes.
        if isinstance(value, list | Mapping | np.ndarray) and not setting.startswith("class_"):
            return True
    return False


def class_weights(fitted: Any, y: Array) -> Array:
    """The weight that a fitted classifier's settings give each row for its class."""
    final = last_step(fitted)
    if library := library_of(final):
        return library.refit.class_weights(final, y)
    setting = getattr(final, "class_weight", None)
    if isinstance(setting, str):  # "balanced", or a forest's "balanced_subsample"
        setting = "balanced"
    return compute_sample_weight(setting, y)


def classifies(estimator: Any) -> bool:
    try:
        return is_classifier(estimator)
    except AttributeError:  # it does not inherit scikit-learn's tags
        kind = getattr(estimator, "_estimator_type", None)
        return kind == "classifier" or hasattr(estimator, "predict_proba")
