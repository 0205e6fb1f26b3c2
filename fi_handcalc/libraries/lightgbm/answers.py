"""LightGBM's own importances, margins and SHAP values."""

import re
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ...model.ensemble import Ensemble
from ...model.nodes import Array
from ...model.table import aligned
from ..answers import Answers, CannotCompare, outputs_last
from ..text import decode, is_json


def answers_for(source: Any, model: Ensemble) -> Answers:
    if isinstance(source, bytes) and is_json(source):  # from dump_model
        return Answers(source, model)
    return LightGBMAnswers(source, model)


class LightGBMAnswers(Answers):
    def __init__(self, source: Any, model: Ensemble) -> None:
        super().__init__(source, model)
        self.divisor = 1
        if model.averaged:
            self.divisor = model.rounds or 1
            note = "forest mode: LightGBM's sum over trees, divided by the rounds as predict does"
            self.notes = dict.fromkeys(("margin", "shap_values"), note)

    @cached_property
    def booster(self) -> Any:
        import lightgbm

        if not self.is_saved:
            return getattr(self.source, "booster_", self.source)
        # Given tree sizes that editing has made wrong, LightGBM aborts the process.
        text = re.sub(r"\ntree_sizes=.*", "", decode(self.source))
        return lightgbm.Booster(model_str=text)

    def importance(self, measure: str) -> Array:
        count = self.booster.feature_importance("split")
        total = self.booster.feature_importance("gain")
        if measure.endswith("cover"):
            raise CannotCompare("LightGBM has no cover importance")
        if measure == "mean_gain":
            return total / np.maximum(count, 1)
        return count if measure == "split_count" else total

    def margin(self, X: Any) -> Array:
        # An estimator's predict has settings of its own.
        predictor = self.booster if self.is_saved else self.source
        return predictor.predict(aligned(self.model, X), raw_score=True) / self.divisor

    def shap(self, X: Any) -> Array:
        X = aligned(self.model, X)
        values = self.booster.predict(X, pred_contrib=True)
        if isinstance(values, list):  # for sparse data, a matrix for each class
            values = sparse.hstack(values)
        return outputs_last(values, X.shape[0], X.shape[1]) / self.divisor
