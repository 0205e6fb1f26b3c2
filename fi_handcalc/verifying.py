"""`verify`: our numbers beside the library's own."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .data import per_row
from .ensemble import Ensemble
from .errors import HandCalcError
from .methods.counting import importances
from .methods.permutation import permutation_importance
from .methods.predict import predict_margin
from .methods.replay import replay
from .methods.shap import shap_values
from .readers import load
from .references import CannotCompare, reference_for

FLOAT32_ROUNDING = 1e-5  # relative to the largest value
REPLAY_ROUNDING = 1e-4  # gains come from float32 gradients, and their sums nearly cancel


def verify(
    source: Any,
    X: Any = None,
    y: Any = None,
    *,
    sample_weight: Any = None,
    params: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Check, on your own model, that our numbers equal its library's.

    Parameters
    ----------
    source
        A fitted model or a saved one, as for `load`.
    X
        Adds the margins and SHAP values of these rows.
    y
        Adds permutation importance and, if these are the training data, `replay`.
    sample_weight, params
        As for `replay`.

    Returns
    -------
    A row for each quantity. ``difference`` is the largest one, as a share of the library's
    largest value. ``agrees`` is True, False, or NA where there is nothing to compare with.
    ``reason`` explains an NA, or a reference that is not the library's plain answer.
    """
    if y is not None and X is None:
        raise HandCalcError("y was given without X. Pass both.")
    model = load(source)
    y = None if y is None else per_row(y, X, "y")
    library, rows, counted = reference_for(source, model), {}, importances(model)
    # Each addition that the library makes can be off by half of its last digit.
    slip = float(np.finfo(model.response.dtype).eps) / 2

    def compare(name: str, ours: Any, theirs: Callable[[], Any], tolerance: float) -> None:
        try:
            expected = np.asarray(theirs(), dtype=float).reshape(np.shape(ours))
        except CannotCompare as reason:
            rows[name] = np.nan, pd.NA, f"cannot compare: {reason}"
            return
        largest = np.abs(expected).max(initial=0) or 1
        difference = np.abs(np.asarray(ours) - expected).max(initial=0) / largest
        rows[name] = difference, difference <= tolerance, library.notes.get(name, "")

    def compare_importance(name: str, ours: Any, measure: str, tolerance: float) -> None:
        tolerance = max(tolerance, slip * counted["split_count"].max()) * (measure != "split_count")
        compare(name, ours, lambda: library.importance(measure), tolerance)

    def attempt(name: str, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except HandCalcError as refusal:
            rows[name] = np.nan, pd.NA, f"refused: {refusal}"
            return None

    for measure, ours in counted.items():
        compare_importance(measure, ours, measure, FLOAT32_ROUNDING)
    if X is not None and model.cannot_predict:
        attempt("margin", lambda: predict_margin(model, X))
    elif X is not None:
        margin = predict_margin(model, X)
        tolerance = max(FLOAT32_ROUNDING, slip * (model.rounds or 0))
        compare("margin", margin, lambda: library.margin(X), tolerance)
        if shap := attempt("shap_values", lambda: shap_values(model, X)):
            ours = np.concatenate([shap.values, shap.base_values[:, None]], axis=1)
            compare("shap_values", ours, lambda: library.shap(X), FLOAT32_ROUNDING)
    if y is not None and not model.cannot_predict:
        options: dict[str, Any] = {
            "scoring": _smooth_score(model, y),
            "n_repeats": 2,
            "random_state": 0,
        }
        name = "permutation_importance"
        if result := attempt(name, lambda: permutation_importance(model, X, y, **options)):
            # A score depends on how margins differ, and their rounding on how large they are.
            tolerance = FLOAT32_ROUNDING * max(1, np.abs(margin).max() / (margin.std() or np.inf))
            compare(name, result.importances, lambda: library.shuffled(X, y, options), tolerance)
        known = {"sample_weight": sample_weight, "params": params}
        if (nodes := attempt("replay", lambda: replay(model, X, y, **known))) is not None:
            for measure, ours in _replayed_totals(model, nodes).items():
                compare_importance(f"replayed {measure}", ours, measure, REPLAY_ROUNDING)
            leaves = nodes.dropna(subset="leaf")
            compare("replayed leaves", leaves.leaf, lambda: leaves.stored_leaf, REPLAY_ROUNDING)
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["difference", "agrees", "reason"])
    return table.astype({"agrees": "boolean"})


def _smooth_score(model: Ensemble, y: Any) -> str:
    """A score that does not jump when rounding moves a row across a class boundary."""
    if not model.response.classifies:
        return "neg_mean_squared_error"
    gives_probabilities = model.response.link in ("logistic", "softmax") and np.ndim(y) == 1
    complete = len(np.unique(y)) == max(model.n_outputs, 2)
    sums_to_one = model.n_outputs == 1 or model.response.link == "softmax"
    return "neg_log_loss" if gives_probabilities and complete and sums_to_one else "accuracy"


def _replayed_totals(model: Ensemble, nodes: pd.DataFrame) -> pd.DataFrame:
    kept = ["gain"] if model.nodes.cover is None else ["cover", "gain"]
    totals = nodes[nodes.stored_gain.notna()].groupby("feature")[kept].sum()
    return totals.reindex(model.feature_names, fill_value=0).add_prefix("total_")
