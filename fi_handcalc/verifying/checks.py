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
from .rounding import FLOAT32_ROUNDING, MOST_ROUNDING, REPLAY_ROUNDING


class Checks:
    """Each check adds a result for each quantity: its difference, whether it agrees, and why."""

    def __init__(self, model: Ensemble, answers: Answers) -> None:
        self.model, self.answers = model, answers
        self.results: dict[str, tuple[float, Any, str]] = {}
        self.measures = importances(model)

    def table(self) -> pd.DataFrame:
        columns = ["difference", "agrees", "reason"]
        table = pd.DataFrame.from_dict(self.results, orient="index", columns=columns)
        return table.astype({"agrees": "boolean"})

    def importances(self) -> None:
        for measure, ours in self.measures.items():
            tolerance = 0 if measure == "split_count" else FLOAT32_ROUNDING
            self._importance(measure, ours, measure, tolerance)

    def margins(self, X: Any, margin: Array) -> None:
        theirs = self._ask("margin", partial(self.answers.margin, X), margin)
        if theirs is None:
            return
        effect = np.maximum(rounding.half_range(theirs), rounding.widest_tree(self.model))
        slack = rounding.of_margins(self.model, margin)
        self._judge("margin", margin, theirs, effect, slack)

    def shap_values(self, X: Any, margin: Array) -> None:
        name = "shap_values"
        model = self.answers.as_explained(partial(_leaves_reached, self.model, X))
        shap = self.attempt(name, partial(shap_values, model, X))
        if shap is None:
            return
        # The libraries give the base value as one more feature, after the others.
        ours = np.concatenate([shap.values, shap.base_values[:, None]], axis=1)
        ours = ours.reshape(len(ours), -1, model.n_outputs)
        theirs = self._ask(name, partial(self.answers.shap, X), ours)
        if theirs is None:
            return
        without_base_value = theirs[:, :-1]
        largest = np.abs(without_base_value).max(axis=(0, 1))
        effect = np.maximum(largest, rounding.widest_tree(model))
        slack = rounding.of_margins(self.model, margin)
        self._judge(name, ours, theirs, effect, slack)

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
        theirs = self._ask(name, question, ours)
        if theirs is None:
            return
        effect = np.abs(theirs).max()
        slack = rounding.of_scores(model, margin, effect)
        self._judge(name, ours, theirs, effect, slack)

    def replay(self, X: Any, y: Array, **known: Any) -> None:
        nodes = self.attempt("replay", partial(replay, self.model, X, y, **known))
        if nodes is None:
            return
        for measure, ours in _replayed_totals(self.model, nodes).items():
            self._importance(f"replayed {measure}", ours, measure, REPLAY_ROUNDING)
        leaves = nodes.dropna(subset="stored_leaf")
        ours, theirs = leaves.leaf.to_numpy(), leaves.stored_leaf.to_numpy()
        effect = rounding.widest_tree(self.model).max()
        slack = 4 * rounding.slip(self.model) * np.abs(theirs).max()
        self._judge("replayed leaves", ours, theirs, effect, slack, REPLAY_ROUNDING)

    def attempt(self, name: str, work: Callable[[], Any]) -> Any:
        """Our own answer. If we refuse, the reason is recorded and None is returned."""
        try:
            return work()
        except HandCalcError as refusal:
            self.results[name] = np.nan, pd.NA, f"refused: {refusal}"
            return None

    def _importance(self, name: str, ours: pd.Series, measure: str, tolerance: float) -> None:
        theirs = self._ask(name, partial(self.answers.importance, measure), ours)
        if theirs is None:
            return
        effect = np.abs(theirs).max(initial=0)
        slack = 0.0  # a count is exact
        if measure != "split_count":
            additions = self.measures["split_count"].max()
            slack = rounding.slip(self.model) * additions * effect
        self._judge(name, ours.to_numpy(), theirs, effect, slack, tolerance)

    def _ask(self, name: str, question: Callable[[], Any], ours: Any) -> Array | None:
        """The library's answer, in the shape of ours. Without one, the reason is recorded."""
        try:
            with asking():
                answer = np.asarray(question(), dtype=float)
            if answer.size and np.isnan(answer).all():  # such as shares of a total of 0
                raise CannotCompare("the library's answer is not a number")
        except CannotCompare as reason:
            self.results[name] = np.nan, pd.NA, f"cannot compare: {reason}"
            return None
        if answer.size != np.size(ours):
            shapes = f"the library's has shape {answer.shape}, and ours {np.shape(ours)}"
            self.results[name] = np.inf, False, shapes
            return None
        return answer.reshape(np.shape(ours))

    def _judge(
        self,
        name: str,
        ours: Array,
        theirs: Array,
        effect: Any,
        slack: Any,
        tolerance: float = FLOAT32_ROUNDING,
    ) -> None:
        """Record the largest gap as a share of `effect`, the size of what the trees contribute.

        A gap agrees if that share is within `tolerance`, or if the gap is within `slack`, which
        is how far the library's own rounding can move its answer.
        """
        effect = np.where(effect > 0, effect, 1)
        gap = np.zeros(ours.shape)
        differs = ours != theirs  # both may be -inf, and subtracting those would give NaN
        gap[differs] = np.abs(ours[differs] - theirs[differs])
        difference = float((gap / effect).max(initial=0))

        largest_allowed = np.maximum(tolerance * effect, slack)
        agrees: Any = bool((gap <= largest_allowed).all())
        reason = self.answers.notes.get(name, "")
        if agrees and difference > MOST_ROUNDING:
            agrees = pd.NA
            reason = "cannot compare: at values this large, the library's rounding hides too much"
        self.results[name] = difference, agrees, reason


def _leaves_reached(model: Ensemble, X: Any) -> Array:
    walker = Walker(model, X)
    all_rows = walker.table.take(slice(None))
    return walker.leaves(all_rows)


def _smooth_score(model: Ensemble, y: Any) -> str:
    """If possible, a score that does not jump when rounding moves a row across a class boundary."""
    if not model.response.classifies:
        return "neg_mean_squared_error"
    link = model.response.link
    probabilities_sum_to_one = link == "softmax" or (link == "logistic" and model.n_outputs == 1)
    n_classes = max(model.n_outputs, 2)
    y_has_every_class = np.ndim(y) == 1 and len(np.unique(y)) == n_classes
    if probabilities_sum_to_one and y_has_every_class:
        return "neg_log_loss"
    return "accuracy"


def _replayed_totals(model: Ensemble, nodes: pd.DataFrame) -> pd.DataFrame:
    """Each feature's total gain, and total cover if the model stores any, from replayed nodes."""
    quantities = ["gain"] if model.nodes.cover is None else ["cover", "gain"]
    splits = nodes[nodes.stored_gain.notna()]
    totals = splits.groupby("feature")[quantities].sum()
    return totals.reindex(model.feature_names, fill_value=0).add_prefix("total_")
