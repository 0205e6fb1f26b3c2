"""The libraries' own answers, for `verify`. Nothing else in the package asks for them."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.inspection import permutation_importance

from .data import per_row
from .ensemble import Ensemble
from .errors import HandCalcError
from .methods.adapter import DataEstimator
from .nodes import Array
from .readers import ubjson
from .readers.sources import decode, format_of, library_of, saved_bytes
from .table import aligned


class CannotCompare(Exception):
    """The library has no answer, for the reason given."""


@contextmanager
def _asking() -> Iterator[None]:
    try:
        yield
    except CannotCompare:
        raise
    except Exception as error:
        first_line = str(error).partition("\n")[0]
        raise CannotCompare(f"the library raised {type(error).__name__}: {first_line}") from error


class Reference:
    """A source that no library can load. The subclasses are those that one can."""

    def __init__(self, source: Any, model: Ensemble) -> None:
        self.source, self.model = source, model
        self.notes: dict[str, str] = {}

    def importance(self, measure: str) -> Array:
        raise CannotCompare("the library cannot load a dump")

    def margin(self, X: Any) -> Array:
        return self.importance("")

    def shap(self, X: Any) -> Array:
        """(rows, features + 1, outputs), the base value last."""
        return self.importance("")

    @_asking()
    def shuffled(self, X: Any, y: Any, options: dict[str, Any]) -> Array:
        """scikit-learn's permutation importance, of the estimator or the library's margins."""
        if sparse.issparse(X):
            raise CannotCompare("scikit-learn does not shuffle sparse data")
        estimator, X = self.source, aligned(self.model, X)
        y = per_row(y, X, "y")
        if not hasattr(estimator, "score") or self._estimator_misreads(X):
            estimator = DataEstimator(self.model, y, self.margin)
        return permutation_importance(estimator, X, y, **options).importances

    def _estimator_misreads(self, X: Any) -> bool:
        return False

    def _by_output(self, contributions: Any, n_rows: int) -> Array:
        values = contributions.toarray() if sparse.issparse(contributions) else contributions
        shape = (n_rows, -1, len(self.model.feature_names) + 1)
        return np.reshape(values, shape).transpose(0, 2, 1)


class XGBoostReference(Reference):
    @cached_property
    def booster(self) -> Any:
        import xgboost

        if hasattr(self.source, "get_booster"):
            return self.source.get_booster()
        if library_of(self.source):
            return self.source
        data = saved_bytes(self.source)
        is_json = format_of(data) == "json"
        document = json.loads(decode(data)) if is_json else ubjson.loads(data)
        installed = [int(part) for part in xgboost.__version__.split(".")[:2]]
        if list(document["version"][:2]) > installed:
            raise CannotCompare(
                "the file is newer than the installed XGBoost, which may misread it"
            )
        data = json.dumps(document, ensure_ascii=False).encode() if is_json else data
        return xgboost.Booster(model_file=bytearray(data))

    def __init__(self, source: Any, model: Ensemble) -> None:
        super().__init__(source, model)
        if model.rounds != model.stored_rounds:
            note = f"the booster cut to the {model.rounds} rounds that predict uses"
            measures = ("split_count", "total_cover", "mean_cover", "total_gain", "mean_gain")
            self.notes = dict.fromkeys((*measures, "shap_values"), note)

    @_asking()
    def importance(self, measure: str) -> Array:
        if self.model.nodes.gain is None:
            raise CannotCompare("XGBoost 2 crashes when asked to score multi-output trees")
        kind = measure.replace("mean_", "").replace("split_count", "weight")
        scores = self.booster[: self.model.rounds].get_score(importance_type=kind)
        return np.array([scores.get(name, 0) for name in self.model.feature_names])

    def _estimator_misreads(self, X: Any) -> bool:
        return isinstance(X, pd.DataFrame) and _has_non_ascii_categories(X)

    def _predict(self, X: Any, **how: bool) -> Array:
        import xgboost

        X, missing = aligned(self.model, X), self.model.intake.missing
        if self._estimator_misreads(X):
            note = "XGBoost given the categories' codes, as it can misread non-ASCII labels"
            self.notes |= dict.fromkeys(("margin", "shap_values", "permutation_importance"), note)
            codes = self.model.intake.encode_labels(X)
            columns = [codes.get(i, column) for i, (_, column) in enumerate(X.items())]
            X = pd.DataFrame(dict(enumerate(columns))).to_numpy(float, na_value=np.nan)
        matrix = xgboost.DMatrix(X, missing=missing, enable_categorical=True)
        # A slice of the booster would lose its category labels.
        rounds = (0, self.model.rounds)
        return self.booster.predict(matrix, validate_features=False, iteration_range=rounds, **how)

    @_asking()
    def margin(self, X: Any) -> Array:
        return self._predict(X, output_margin=True)

    @_asking()
    def shap(self, X: Any) -> Array:
        values = self._predict(X, pred_contribs=True)
        return self._by_output(values, len(values))


def _has_non_ascii_categories(X: pd.DataFrame) -> bool:
    columns = (column for _, column in X.select_dtypes("category").items())
    return any(not str(label).isascii() for column in columns for label in column.cat.categories)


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

    @_asking()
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

    @_asking()
    def margin(self, X: Any) -> Array:
        return self.booster.predict(aligned(self.model, X), raw_score=True) / self.divisor

    @_asking()
    def shap(self, X: Any) -> Array:
        X = aligned(self.model, X)
        values = self.booster.predict(X, pred_contrib=True)
        values = sparse.hstack(values) if isinstance(values, list) else values
        return self._by_output(values, X.shape[0]) / self.divisor


class CatBoostReference(Reference):
    def __init__(self, source: Any, model: Ensemble) -> None:
        super().__init__(source, model)
        if not model.oblivious:
            self.notes["shap_values"] = (
                "the model saved to JSON and reloaded: CatBoost's values for freshly trained "
                "Depthwise and Lossguide trees do not add up to the margin"
            )

    @cached_property
    def booster(self) -> Any:
        if library_of(self.source):
            return self.source
        data = saved_bytes(self.source)
        kind = format_of(data)
        data = decode(data).encode() if kind == "json" else data
        return self._reloaded(lambda path: Path(path).write_bytes(data), kind)

    @staticmethod
    def _reloaded(save: Callable[[str], Any], kind: str) -> Any:
        import catboost

        with TemporaryDirectory() as folder:
            save(path := str(Path(folder, "model")))
            return catboost.CatBoost().load_model(path, format=kind)

    def _pool(self, X: Any) -> Any:
        import catboost

        X = aligned(self.model, X)
        if isinstance(X, pd.DataFrame):
            X = X.set_axis(self.model.feature_names, axis=1)
        return catboost.Pool(X, cat_features=self.booster.get_cat_feature_indices())

    @_asking()
    def importance(self, measure: str) -> Array:
        if measure == "split_count":
            raise CannotCompare("CatBoost does not count splits")
        return self.booster.get_feature_importance(type="PredictionValuesChange")

    @_asking()
    def margin(self, X: Any) -> Array:
        import catboost

        return catboost.CatBoost.predict(self.booster, self._pool(X), "RawFormulaVal")

    @_asking()
    def shap(self, X: Any) -> Array:
        booster = self.booster
        if not self.model.oblivious:
            booster = self._reloaded(lambda path: self.booster.save_model(path, "json"), "json")
        values = booster.get_feature_importance(self._pool(X), type="ShapValues")
        values = self._by_output(values, len(values))
        if values.shape[2] != self.model.n_outputs:
            raise CannotCompare("CatBoost explains only the first output of this loss")
        return values


def reference_for(source: Any, model: Ensemble) -> Reference:
    if isinstance(source, Ensemble):
        raise HandCalcError(
            "verify asks the library for its answer, so it needs the fitted model or its file, "
            "not what `load` returned."
        )
    if isinstance(source, dict):
        source = json.dumps(source).encode()
    if model.rounds is None:
        return Reference(source, model)
    if model.library == "LightGBM":
        is_dump = not library_of(source) and format_of(saved_bytes(source)) == "json"
        return (Reference if is_dump else LightGBMReference)(source, model)
    return (XGBoostReference if model.library == "XGBoost" else CatBoostReference)(source, model)
