"""Make a copy of any estimator that trains as the user's model did, and is safe to refit."""

import copy
from typing import Any

from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.frozen import FrozenEstimator

from ..errors import HandCalcError
from ..libraries import library_of
from .estimators import chosen, parts_of, setting_name, tunes_class_weights


def fresh_copy(estimator: Any, seed: int, names: list[str] | None = None) -> Any:
    """An unfitted, silent, repeatable copy that trains on one thread.

    `names` are the columns that the copy will see, if they are known.
    """
    estimator = chosen(estimator)
    if library := library_of(estimator):
        if not hasattr(estimator, "score"):
            raise HandCalcError(
                f"A {type(estimator).__name__} is not a classifier or a regressor. "
                "Pass the library's classifier or regressor."
            )
        settings = library.refit.settings(estimator, names)
        return type(estimator)(**copy.deepcopy(settings))
    _check_retrainable(estimator)

    # scikit-learn's clone forgets what a fitted booster or search has learned about its own
    # settings, and fails on CatBoost with a list among them. So these are taken out meanwhile.
    taken_out = _boosters_and_finished_searches(estimator)
    hollow = copy.deepcopy(estimator)
    for path in taken_out:
        hollow.set_params(**{path: DummyRegressor()})
    fresh = clone(hollow)
    _seed_and_silence(fresh, seed)
    for path, part in taken_out.items():
        fresh.set_params(**{path: fresh_copy(part, seed)})
    return fresh


def _boosters_and_finished_searches(estimator: Any) -> dict[str, Any]:
    """The outermost such parts of an estimator, by their paths in `get_params`."""
    settings = estimator.get_params()
    found: dict[str, Any] = {}
    for path in sorted(settings, key=len):  # a part comes before what is inside it
        part = settings[path]
        is_inside_another = any(path.startswith(f"{outer}__") for outer in found)
        if not is_inside_another and (library_of(part) or hasattr(part, "best_params_")):
            found[path] = part
    return found


def _seed_and_silence(estimator: Any, seed: int) -> None:
    """Give every scikit-learn part a seed if it has none, one thread, and no output."""
    for path, value in estimator.get_params().items():
        setting = setting_name(path)
        if setting == "random_state" and value is None:
            estimator.set_params(**{path: seed})
        elif setting == "n_jobs" and value:
            estimator.set_params(**{path: 1})
        elif setting == "verbose" and value:
            estimator.set_params(**{path: False})


def _check_retrainable(estimator: Any) -> None:
    for part in parts_of(estimator):
        if isinstance(part, FrozenEstimator) and hasattr(part, "predict"):
            raise HandCalcError(
                "A FrozenEstimator ignores fit, so it cannot be trained without a feature. "
                "Pass the model without that wrapper."
            )
    if tunes_class_weights(estimator):
        raise HandCalcError(
            "This search tunes the class weights, so it is not yet known how the rows should "
            "count in the score. Fit the search first."
        )
