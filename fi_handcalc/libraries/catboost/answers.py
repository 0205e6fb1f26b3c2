"""CatBoost's own importances, margins and SHAP values."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ...model.ensemble import Ensemble
from ...model.nodes import Array
from ...model.table import aligned
from ..answers import Answers, CannotCompare, outputs_last
from ..text import decode, is_json


class CatBoostAnswers(Answers):
    def __init__(self, source: Any, model: Ensemble) -> None:
        super().__init__(source, model)
        self.positions = list(model.intake.positions or range(len(model.feature_names)))
        if not model.oblivious:
            self.notes["shap_values"] = (
                "the model saved to JSON and reloaded: CatBoost's values for freshly trained "
                "Depthwise and Lossguide trees do not add up to the margin"
            )

    @cached_property
    def booster(self) -> Any:
        if not self.is_saved:
            return self.source
        data, kind = self.source, "cbm"
        if is_json(data):
            data, kind = decode(data).encode(), "json"
        return self._reloaded(lambda path: Path(path).write_bytes(data), kind)

    @staticmethod
    def _reloaded(save: Callable[[str], Any], kind: str) -> Any:
        import catboost

        with TemporaryDirectory() as folder:
            path = str(Path(folder, "model"))
            save(path)
            return catboost.CatBoost().load_model(path, format=kind)

    def _pool(self, X: Any) -> Any:
        import catboost

        X = aligned(self.model, X)
        if self.model.intake.positions:  # CatBoost still wants something in a dropped column
            X = pd.DataFrame(X.toarray() if sparse.issparse(X) else X)
            kept = dict(zip(self.positions, self.model.feature_names, strict=True))
            names = [kept.get(i, f"dropped {i}") for i in range(self.positions[-1] + 1)]
            X = X.set_axis(self.model.feature_names, axis=1).reindex(columns=names, fill_value=0)
        elif isinstance(X, pd.DataFrame):
            X = X.set_axis(self.model.feature_names, axis=1)
        return catboost.Pool(X, cat_features=self.booster.get_cat_feature_indices())

    def importance(self, measure: str) -> Array:
        if measure == "split_count":
            raise CannotCompare("CatBoost does not count splits")
        return self.booster.get_feature_importance(type="PredictionValuesChange")[self.positions]

    def margin(self, X: Any) -> Array:
        import catboost

        return catboost.CatBoost.predict(self.booster, self._pool(X), "RawFormulaVal")

    def shap(self, X: Any) -> Array:
        booster = self.booster
        if not self.model.oblivious:
            booster = self._reloaded(lambda path: self.booster.save_model(path, "json"), "json")
        values = booster.get_feature_importance(self._pool(X), type="ShapValues")
        values = outputs_last(values, len(values), self.positions[-1] + 1)
        values = values[:, [*self.positions, -1]]  # the model's features, and the base value
        trained = self.model.intercept > -np.inf  # it leaves out a class that it never saw
        if values.shape[2] != trained.sum():
            raise CannotCompare("CatBoost explains only the first output of this loss")
        result = np.zeros((len(values), len(self.positions) + 1, len(trained)))
        result[:, :, trained] = values
        result[:, -1, ~trained] = -np.inf  # the base value of such a class
        return result

    def as_explained(self, leaves_reached: Callable[[], Array]) -> Ensemble:
        nodes = self.model.nodes
        if nodes.rows is None:
            return self.model
        without_weight = nodes.value[nodes.rows == 0]
        has_a_value = np.abs(without_weight).sum(axis=1) >= 1e-9
        if not has_a_value.any():
            return self.model
        self.notes["shap_values"] = (
            "both with the rows of X added to the leaves' weights, as CatBoost does when a leaf "
            "has a value and no weight; shap_values itself uses the stored weights alone"
        )
        added = np.bincount(leaves_reached().ravel(), minlength=len(nodes.rows))
        rows = nodes.rows + nodes.sum_up(added)
        value = np.where(rows[:, None] > 0, nodes.value, 0)  # it skips a leaf that still has none
        return replace(self.model, nodes=replace(nodes, rows=rows, value=value))
