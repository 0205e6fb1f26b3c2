"""`verify`: our numbers beside the library's own."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .errors import HandCalcError
from .libraries.loading import load
from .libraries.references import CannotCompare, Reference, reference_for
from .methods.counting import importances
from .methods.permutation import permutation_importance
from .methods.predict import predict_margin
from .methods.replay import replay
from .methods.shap import shap_values
from .model.data import per_row
from .model.ensemble import Ensemble
from .model.nodes import Array

FLOAT32_ROUNDING = 1e-5
REPLAY_ROUNDING = 1e-4  # gains come from float32 gradients, and their sums nearly cancel
MOST_ROUNDING = 1e-3  # no larger difference agrees, whatever rounding could explain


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
    A row for each quantity. ``difference`` is the largest one, as a share of what the trees
    contribute. ``agrees`` is True, False, or NA where there is nothing to compare with.
    ``reason`` explains an NA, or a reference that is not the library's plain answer.
    """
    if y is not None and X is None:
        raise HandCalcError("y was given without X. Pass both.")
    model = load(source)
    checks = _Checks(model, reference_for(source, model))
    checks.importances()
    if X is not None and model.cannot_predict:
        checks.attempt("margin", lambda: predict_margin(model, X))
    elif X is not None:
        margin = predict_margin(model, X).reshape(-1, model.n_outputs)
        checks.margins(X, margin)
        checks.shap_values(X, margin)
        if y is not None:
            y = per_row(y, X, "y")
            checks.permutation(X, y, margin)
            checks.replay(X, y, sample_weight=sample_weight, params=params)
    columns = ["difference", "agrees", "reason"]
    table = pd.DataFrame.from_dict(checks.rows, orient="index", columns=columns)
    return table.astype({"agrees": "boolean"})


class _Checks:
    """Each check adds rows of (difference, agrees, reason) to `rows`."""

    def __init__(self, model: Ensemble, library: Reference) -> None:
        self.model, self.library = model, library
        self.rows: dict[str, tuple[float, Any, str]] = {}
        self.counted = importances(model)
        # Each addition that the library makes can be off by half of its last digit.
        self.slip = float(np.finfo(model.response.dtype).eps) / 2

    def importances(self) -> None:
        for measure, ours in self.counted.items():
            tolerance = 0 if measure == "split_count" else FLOAT32_ROUNDING
            self._importance(measure, ours, measure, tolerance)

    def margins(self, X: Any, margin: Array) -> None:
        expected = self._ask("margin", lambda: self.library.margin(X), margin)
        if expected is not None:
            effect = np.maximum(_half_range(_finite(expected)), _widest_tree(self.model))
            self._judge("margin", margin, expected, effect, self._margin_rounding(margin))

    def shap_values(self, X: Any, margin: Array) -> None:
        name, model = "shap_values", self.library.as_explained(X)
        if (shap := self.attempt(name, lambda: shap_values(model, X))) is None:
            return
        ours = np.concatenate([shap.values, shap.base_values[:, None]], axis=1)
        ours = ours.reshape(len(ours), -1, model.n_outputs)
        if (expected := self._ask(name, lambda: self.library.shap(X), ours)) is not None:
            effect = np.maximum(np.abs(expected[:, :-1]).max(axis=(0, 1)), _widest_tree(model))
            self._judge(name, ours, expected, effect, self._margin_rounding(margin))

    def permutation(self, X: Any, y: Array, margin: Array) -> None:
        name, model = "permutation_importance", self.model
        options: dict[str, Any] = {"n_repeats": 2, "random_state": 0}
        options["scoring"] = _smooth_score(model, y)
        if not model.response.classifies and y.dtype.kind in "fiub":
            y = y.astype(float)  # otherwise scikit-learn scores float32 predictions in float32
        result = self.attempt(name, lambda: permutation_importance(model, X, y, **options))
        if result is None:
            return
        ours = result.importances.to_numpy()
        if (
            expected := self._ask(name, lambda: self.library.shuffled(X, y, options), ours)
        ) is None:
            return
        # A score depends on how margins differ, and their rounding on how large they are.
        margin, largest = _finite(margin), np.abs(expected).max()
        error = self.slip * np.sqrt(model.rounds or 1) * max(np.abs(margin).max(), 1)
        share = 10 * error / (margin.std(axis=0).max() or np.inf)
        of_log_loss = 8 * error * model.response.classifies  # which is itself summed in float32
        self._judge(name, ours, expected, largest, share * largest + of_log_loss)

    def replay(self, X: Any, y: Array, **known: Any) -> None:
        nodes = self.attempt("replay", partial(replay, self.model, X, y, **known))
        if nodes is None:
            return
        for measure, ours in _replayed_totals(self.model, nodes).items():
            self._importance(f"replayed {measure}", ours, measure, REPLAY_ROUNDING)
        leaves = nodes.dropna(subset="stored_leaf")
        ours, stored = leaves.leaf.to_numpy(), leaves.stored_leaf.to_numpy()
        effect, rounding = _widest_tree(self.model).max(), 4 * self.slip * np.abs(stored).max()
        self._judge("replayed leaves", ours, stored, effect, rounding, REPLAY_ROUNDING)

    def attempt(self, name: str, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except HandCalcError as refusal:
            self.rows[name] = np.nan, pd.NA, f"refused: {refusal}"
            return None

    def _importance(self, name: str, ours: pd.Series, measure: str, tolerance: float) -> None:
        expected = self._ask(name, lambda: self.library.importance(measure), ours)
        if expected is not None:
            largest = np.abs(expected).max(initial=0)
            additions = self.counted["split_count"].max() if tolerance else 0
            rounding = self.slip * additions * largest
            self._judge(name, ours.to_numpy(), expected, largest, rounding, tolerance)

    def _margin_rounding(self, margin: Array) -> Array:
        """How far the library's own margins can be off, for each output."""
        model, intercept = self.model, _finite(self.model.intercept)
        n_trees = model.n_trees * model.nodes.value.shape[1] / model.n_outputs
        of_trees = n_trees * np.abs(_finite(margin) - intercept).max(axis=0)
        # The intercept is a logarithm, or else exact unless a round has several trees.
        parallel_trees = n_trees / (model.rounds or 1)
        of_intercept = 4 * np.clip(np.abs(intercept), 1, 100) + (parallel_trees - 1) * np.abs(
            intercept
        )
        if model.response.link == "logistic":  # XGBoost stores a probability, close to 1 if so
            of_intercept += 4 * np.exp(np.minimum(intercept, 20))
        return self.slip * (of_trees + of_intercept)

    def _ask(self, name: str, question: Callable[[], Any], ours: Any) -> Array | None:
        """The library's answer, in the shape of ours."""
        try:
            answer = np.asarray(question(), dtype=float)
            if answer.size and np.isnan(answer).all():  # CatBoost's shares of a total of 0
                raise CannotCompare("the library's answer is not a number")
        except CannotCompare as reason:
            self.rows[name] = np.nan, pd.NA, f"cannot compare: {reason}"
            return None
        if answer.size != np.size(ours):
            reason_text = f"the library's has shape {answer.shape}, and ours {np.shape(ours)}"
            self.rows[name] = np.inf, False, reason_text
            return None
        return answer.reshape(np.shape(ours))

    def _judge(
        self,
        name: str,
        ours: Array,
        expected: Array,
        effect: Any,
        rounding: Any,
        tolerance: float = FLOAT32_ROUNDING,
    ) -> None:
        """Measure the difference against `effect`. The library may itself be off by `rounding`."""
        effect = np.where(effect > 0, effect, 1)
        gap = np.abs(np.subtract(ours, expected, out=np.zeros(ours.shape), where=ours != expected))
        difference = float((gap / effect).max(initial=0))
        agrees: Any = bool((gap <= np.maximum(tolerance * effect, rounding)).all())
        reason = self.library.notes.get(name, "")
        if agrees and difference > MOST_ROUNDING:
            agrees = pd.NA
            reason = "cannot compare: at values this large, the library's rounding hides too much"
        self.rows[name] = difference, agrees, reason


def _finite(margin: Array) -> Array:
    """With 0 for the margin of a class that training never saw, which is -inf."""
    return np.where(np.isfinite(margin), margin, 0)


def _half_range(values: Array) -> Array:
    return (values.max(axis=0) - values.min(axis=0)) / 2


def _widest_tree(model: Ensemble) -> Array:
    """For each output, half of the most that one tree's leaves differ by."""
    nodes = model.nodes
    values = np.where(nodes.is_leaf[:, None], model.leaf_values, np.nan)
    spans = np.fmax.reduceat(values, nodes.roots) - np.fmin.reduceat(values, nodes.roots)
    widest = np.zeros(model.n_outputs)
    np.maximum.at(widest, model.tree_output[:, None] + np.arange(spans.shape[1]), spans / 2)
    return widest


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
