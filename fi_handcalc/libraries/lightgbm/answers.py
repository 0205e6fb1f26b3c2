"""LightGBM's own importances, margins and SHAP values."""

import re
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ...model.ensemble import Ensemble
from ...model.nodes import Array
from ...model.table import aligned
from ..asking import CannotCompare, Reference, asking
from ..sources import decode, library_of, saved_bytes


class LightGBMReference(Reference):
    def __init__(self, source: Any, model: Ensemble) -> None:
        super().__init__(source, model)
        self.divisor = (model.rounds or 1) if model.averaged else 1
        if model.averaged:
            note = "forest mode: LightGBM's sum over trees, divided by the rounds as predict does"
            self.notes = dict.fromkeys(("margin", "shap_values"), note)

    @cached_property
    def booster(self) -> Any:
        import lightgbm

        if library_of(self.source):
            return getattr(self.source, "booster_", self.source)
        # Given tree sizes that editing has made wrong, LightGBM aborts the process.
        text = re.sub(r"\ntree_sizes=.*", "", decode(saved_bytes(self.source)))
        return lightgbm.Booster(model_str=text)

    @asking()
    def importance(self, measure: str) -> Array:
        count, total = (
            self.booster.feature_importance("split"),
            self.booster.feature_importance("gain"),
        )
        if measure.endswith("cover"):
            raise CannotCompare("LightGBM has no cover importance")
        if measure == "mean_gain":
            return total / np.maximum(count, 1)
        return count if measure == "split_count" else total

    @asking()
    def margin(self, X: Any) -> Array:
        # An estimator's predict has settings of its own.
        predictor = self.source if library_of(self.source) else self.booster
        return predictor.predict(aligned(self.model, X), raw_score=True) / self.divisor

    @asking()
    def shap(self, X: Any) -> Array:
        X = aligned(self.model, X)
        values = self.booster.predict(X, pred_contrib=True)
        values = sparse.hstack(values) if isinstance(values, list) else values
        return self._by_output(values, X.shape[0], X.shape[1]) / self.divisor
