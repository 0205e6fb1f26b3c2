"""XGBoost's own importances, margins and SHAP values."""

import json
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...model.ensemble import Ensemble
from ...model.nodes import Array
from ...model.table import aligned
from ..answers import Answers, CannotCompare, outputs_last
from ..text import decode, is_json
from . import ubjson


class XGBoostAnswers(Answers):
    def __init__(self, source: Any, model: Ensemble) -> None:
        super().__init__(source, model)
        self.rounds, self.missing = 0, np.nan  # 0 for all
        if hasattr(source, "get_booster"):  # as the estimator's predict picks them
            self.rounds = getattr(source, "best_iteration", -1) + 1
            self.missing = source.missing
        if model.rounds != model.stored_rounds:
            note = f"the booster cut to the {model.rounds} rounds that predict uses"
            measures = ("split_count", "total_cover", "mean_cover", "total_gain", "mean_gain")
            self.notes = dict.fromkeys((*measures, "shap_values"), note)

    @cached_property
    def booster(self) -> Any:
        if self.is_saved:
            return _loaded(self.source)
        if hasattr(self.source, "get_booster"):
            return self.source.get_booster()
        return self.source

    def importance(self, measure: str) -> Array:
        if self.model.nodes.gain is None:
            raise CannotCompare("XGBoost 2 crashes when asked to score multi-output trees")
        kind = measure.replace("mean_", "").replace("split_count", "weight")
        scores = self.booster[: self.model.rounds].get_score(importance_type=kind)
        return np.array([scores.get(name, 0) for name in self.model.feature_names])

    def _input(self, X: Any) -> Any:
        X = aligned(self.model, X)
        if not (self.model.intake.misread_by_library and isinstance(X, pd.DataFrame)):
            return X
        note = "XGBoost given the categories' codes, as it can misread non-ASCII labels"
        self.notes |= dict.fromkeys(("margin", "shap_values", "permutation_importance"), note)
        codes = self.model.intake.encode_labels(X)
        columns = {}
        for position, (_, column) in enumerate(X.items()):
            columns[position] = codes.get(position, column.array)
        return pd.DataFrame(columns).to_numpy(float, na_value=np.nan)

    def _predict(self, X: Any, rounds: int, start: Array | None, **how: bool) -> Array:
        import xgboost

        matrix = xgboost.DMatrix(
            X, missing=self.missing, base_margin=start, enable_categorical=True
        )
        # A slice of the booster would lose its category labels.
        used = (0, rounds)
        return self.booster.predict(matrix, validate_features=False, iteration_range=used, **how)

    # XGBoost adds each tree to the intercept in float32, where a large intercept leaves the trees
    # few digits. So it is asked for the two apart: the trees starting from 0, and the intercept.

    def _zeros(self, X: Any) -> Array:
        if self.model.n_outputs == 1:
            return np.zeros(X.shape[0])
        return np.zeros((X.shape[0], self.model.n_outputs))

    def _intercept(self, X: Any) -> Array:
        """What the first round's margins lose when they start from 0."""
        X = X[:1000]
        whole = self._predict(X, 1, None, output_margin=True).astype(float)
        trees = self._predict(X, 1, self._zeros(X), output_margin=True)
        return np.median(whole - trees, axis=0).astype(np.float32).astype(float)

    def margin(self, X: Any) -> Array:
        X = self._input(X)
        trees = self._predict(X, self.rounds, self._zeros(X), output_margin=True)
        return trees.astype(float) + self._intercept(X)

    def shap(self, X: Any) -> Array:
        X = self._input(X)
        values = self._predict(X, self.rounds, self._zeros(X), pred_contribs=True)
        values = outputs_last(values, len(values), len(self.model.feature_names))
        values[:, -1] += self._intercept(X)
        return values


def _loaded(data: bytes) -> Any:
    import xgboost

    if is_json(data):
        document = json.loads(decode(data))
        data = json.dumps(document, ensure_ascii=False).encode()  # as XGBoost itself writes it
    else:
        document = ubjson.loads(data)
    installed = [int(part) for part in xgboost.__version__.split(".")[:2]]
    if list(document["version"][:2]) > installed:
        raise CannotCompare("the file is newer than the installed XGBoost, which may misread it")
    return xgboost.Booster(model_file=bytearray(data))
