"""Make a copy of any estimator that trains as the user's model did, and is safe to refit."""

import copy
import os
import re
from collections.abc import Mapping
from typing import Any

import joblib
import numpy as np
import pandas as pd
import sklearn
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.class_weight import compute_sample_weight

from ..errors import HandCalcError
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
    return last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def prepared(estimator: Any, seed: int, names: list[str] | None = None) -> Any:
    """An unfitted, silent, repeatable copy that trains on one thread."""
    estimator = chosen(estimator)
    if library := library_of(estimator):
        if not hasattr(estimator, "score"):
            raise HandCalcError(
                f"A {type(estimator).__name__} is not a classifier or a regressor. "
                "Pass the library's classifier or regressor."
            )
        return type(estimator)(**copy.deepcopy(library.refit.settings(estimator, names)))
    _check_retrainable(estimator)

    # scikit-learn's clone forgets what a fitted booster or search has learned about its own
    # settings, and fails on CatBoost with a list among them. So these are taken out meanwhile.
    parts: dict[str, Any] = {}
    for name, part in sorted(estimator.get_params().items(), key=lambda item: len(item[0])):
        inside_another = name.startswith(tuple(f"{outer}__" for outer in parts))
        if (library_of(part) or hasattr(part, "best_params_")) and not inside_another:
            parts[name] = part
    hollow = copy.deepcopy(estimator)
    for name in parts:
        hollow.set_params(**{name: DummyRegressor()})
    fresh = clone(hollow)
    for name, value in fresh.get_params().items():
        setting = name.rpartition("__")[2]
        if setting == "random_state" and value is None:
            fresh.set_params(**{name: seed})
        elif setting == "n_jobs" and value:
            fresh.set_params(**{name: 1})
        elif setting == "verbose" and value:
            fresh.set_params(**{name: False})
    for name, part in parts.items():
        fresh.set_params(**{name: prepared(part, seed)})
    return fresh


def _check_retrainable(estimator: Any) -> None:
    settings = estimator.get_params()
    for part in (estimator, *settings.values()):
        if isinstance(part, FrozenEstimator) and hasattr(part, "predict"):
            raise HandCalcError(
                "A FrozenEstimator ignores fit, so it cannot be trained without a feature. "
                "Pass the model without that wrapper."
            )
    tuned = str(settings.get("param_grid") or settings.get("param_distributions"))
    if _CLASS_WEIGHT_SETTINGS.search(tuned):
        raise HandCalcError(
            "This search tunes the class weights, so it is not yet known how the rows should "
            "count in the score. Fit the search first."
        )


def threads_of(estimator: Any) -> int:
    """How many threads the estimator trains on. A booster takes every core unless told not to."""
    estimator = chosen(estimator)
    settings = estimator.get_params()
    for name, value in reversed(settings.items()):
        if name.rpartition("__")[2] in THREADS and value:
            return value
    if not any(library_of(part) for part in (estimator, *settings.values())):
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
    estimator, names = chosen(estimator), [str(name) for name in X.columns]
    if library := library_of(estimator):
        known = library.refit.trained_on(estimator, names)
    else:
        known = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
    if sorted(known) != sorted(names):
        known = names
    place = {name: i for i, name in enumerate(names)}
    return [place[name] for name in known]


def fit_options(estimator: Any, X: Any) -> dict[str, Any]:
    """What a fitted booster's `fit` was told, and has to be told again."""
    final = last_step(estimator)
    if library := library_of(final):
        return library.refit.fit_options(final, X if final is chosen(estimator) else None)
    return {}


def addressed(estimator: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Options for `fit`, under the names that take them to a pipeline's last step."""
    if sklearn.get_config()["enable_metadata_routing"]:
        return options
    if isinstance(estimator, Pipeline):
        step, inner = estimator.steps[-1]
        return {f"{step}__{name}": value for name, value in addressed(inner, options).items()}
    if _is_search(estimator):
        return addressed(estimator.estimator, options)
    return options


def _is_search(estimator: Any) -> bool:
    return hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions")


def refers_to_columns(estimator: Any) -> bool:
    """Whether taking a column away could shift or orphan one of the estimator's settings."""
    settings = estimator.get_params()
    if any(isinstance(part, Pipeline) for part in (estimator, *settings.values())):
        return True  # any step may ask for a column by name, or for some number of them
    for name, value in settings.items():
        setting = name.rpartition("__")[2]
        if value is None or (isinstance(value, str) and value in ("auto", "from_dtype")):
            continue
        if _COLUMN_SETTINGS.search(setting):
            return True
        if isinstance(value, list | Mapping | np.ndarray) and not setting.startswith("class_"):
            return True
    return False


def class_weights(fitted: Any, y: Array) -> Array:
    """The weight that a fitted classifier's settings give each row for its class."""
    final = last_step(fitted)
    if library := library_of(final):
        return library.refit.class_weights(final, y)
    setting = getattr(final, "class_weight", None)
    return compute_sample_weight("balanced" if isinstance(setting, str) else setting, y)


def classifies(estimator: Any) -> bool:
    try:
        return is_classifier(estimator)
    except AttributeError:  # it does not inherit scikit-learn's tags
        kind = getattr(estimator, "_estimator_type", None)
        return kind == "classifier" or hasattr(estimator, "predict_proba")
