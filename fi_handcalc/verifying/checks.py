"""Work out each quantity, ask the library for its own, and judge the difference."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..errors import HandCalcError
from ..libraries.answers import Answers, CannotCompare
from ..methods.counting import importances
from ..methods.permutation import permutation_importance
from ..methods.predict import Walker
from ..methods.replay import replay
from ..methods.shap import shap_values
from ..model.ensemble import Ensemble
from ..model.nodes import Array
from . import rounding
from .asking import asking, shuffled_by_scikit_learn
from .rounding import FLOAT32_ROUNDING, MOST_ROUNDING, REPLAY_ROUNDING, half_range, widest_tree


class Checks:
    """Each check adds rows of (difference, agrees, reason) to `rows`."""

    def __init__(self, model: Ensemble, answers: Answers) -> None:
        self.model, self.answers = model, answers
        self.rows: dict[str, tuple[float, Any, str]] = {}
        self.measures = importances(model)

    def importances(self) -> None:
        for measure, ours in self.measures.items():
            tolerance = 0 if measure == "split_count" else FLOAT32_ROUNDING
            self._importance(measure, ours, measure, tolerance)

    def margins(self, X: Any, margin: Array) -> None:
        expected = self._ask("margin", partial(self.answers.margin, X), margin)
        if expected is None:
            return
        effect = np.maximum(half_range(expected), widest_tree(self.model))
        self._judge("margin", margin, expected, effect, rounding.of_margins(self.model, margin))

    def shap_values(self, X: Any, margin: Array) -> None:
        name = "shap_values"
        model = self.answers.as_explained(partial(_leaves_reached, self.model, X))
        shap = self.attempt(name, partial(shap_values, model, X))
        if shap is None:
            return
        ours = np.concatenate([shap.values, shap.base_values[:, None]], axis=1)
        ours = ours.reshape(len(ours), -1, model.n_outputs)
        expected = self._ask(name, partial(self.answers.shap, X), ours)
        if expected is None:
            return
        largest = np.abs(expected[:, :-1]).max(axis=(0, 1))
        effect = np.maximum(largest, widest_tree(model))
        self._judge(name, ours, expected, effect, rounding.of_margins(self.model, margin))

    def permutation(self, X: Any, y: Array, margin: Array) -> None:
        name, model = "permutation_importance", self.model
        options: dict[str, Any] = {"n_repeats": 2, "random_state": 0}
        options["scoring"] = _smooth_score(model, y)
        if not model.response.classifies and y.dtype.kind in "fiub":
            y = y.astype(float)  # otherwise scikit-learn scores float32 predictions in float32
        result = self.attempt(name, partial(permutation_importance, model, X, y, **options))
        if result is None:
            return
        ours = result.importances.to_numpy()
        question = partial(shuffled_by_scikit_learn, self.answers, X, y, options)
        expected = self._ask(name, question, ours)
        if expected is None:
            return
        largest = np.abs(expected).max()
        self._judge(name, ours, expected, largest, rounding.of_scores(model, margin, largest))

    def replay(self, X: Any, y: Array, **known: Any) -> None:
        nodes = self.attempt("replay", partial(replay, self.model, X, y, **known))
        if nodes is None:
            return
        for measure, ours in _replayed_totals(self.model, nodes).items():
            self._importance(f"replayed {measure}", ours, measure, REPLAY_ROUNDING)
        leaves = nodes.dropna(subset="stored_leaf")
        ours, stored = leaves.leaf.to_numpy(), leaves.stored_leaf.to_numpy()
        effect = widest_tree(self.model).max()
        slack = 4 * rounding.slip(self.model) * np.abs(stored).max()
        self._judge("replayed leaves", ours, stored, effect, slack, REPLAY_ROUNDING)

    def attempt(self, name: str, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except HandCalcError as refusal:
            self.rows[name] = np.nan, pd.NA, f"refused: {refusal}"
            return None

    def _importance(self, name: str, ours: pd.Series, measure: str, tolerance: float) -> None:
        expected = self._ask(name, partial(self.answers.importance, measure), ours)
        if expected is None:
            return
        largest = np.abs(expected).max(initial=0)
        additions = self.measures["split_count"].max() if tolerance else 0  # a count is exact
        slack = rounding.slip(self.model) * additions * largest
        self._judge(name, ours.to_numpy(), expected, largest, slack, tolerance)

    def _ask(self, name: str, question: Callable[[], Any], ours: Any) -> Array | None:
        """The library's answer, in the shape of ours."""
        try:
            with asking():
                answer = np.asarray(question(), dtype=float)
            if answer.size and np.isnan(answer).all():  # such as shares of a total of 0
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
        slack: Any,
        tolerance: float = FLOAT32_ROUNDING,
    ) -> None:
        """Measure the difference against `effect`. The library may itself be off by `slack`."""
        effect = np.where(effect > 0, effect, 1)
        gap = np.abs(np.subtract(ours, expected, out=np.zeros(ours.shape), where=ours != expected))
        difference = float((gap / effect).max(initial=0))
        agrees: Any = bool((gap <= np.maximum(tolerance * effect, slack)).all())
        reason = self.answers.notes.get(name, "")
        if agrees and difference > MOST_ROUNDING:
            agrees = pd.NA
            reason = "cannot compare: at values this large, the library's rounding hides too much"
        self.rows[name] = difference, agrees, reason


def _leaves_reached(model: Ensemble, X: Any) -> Array:
    walker = Walker(model, X)
    return walker.leaves(walker.table.take(slice(None)))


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
