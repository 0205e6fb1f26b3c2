"""Every question that a CatBoost model can ask, in the order that `split_index` counts them."""

from typing import Any

import numpy as np

from ..ensemble import Derived
from ..errors import damaged
from ..nodes import Array
from .catboost_inputs import Above, Equals, Statistic


class Questions:
    """First the borders of numeric columns, then one-hot values, then the borders of CTRs."""

    def __init__(self, document: dict[str, Any]) -> None:
        info = document["features_info"]
        self._numeric = info.get("float_features", [])
        self._labelled = info.get("categorical_features", [])
        features = sorted([*self._numeric, *self._labelled], key=_column)
        if [_column(feature) for feature in features] != list(range(len(features))):
            raise damaged("its features are not numbered in order")
        self.names = [str(feature.get("feature_id") or _column(feature)) for feature in features]
        self.categorical = [_column(feature) for feature in self._labelled]
        self.derived: list[Derived] = []
        self._rows: list[tuple[int, float, bool]] = []

        for feature in self._numeric:
            missing_left = not _missing_is_above(feature)
            self._rows += [(_column(feature), b, missing_left) for b in feature["borders"] or ()]
        for feature in self._labelled:
            column = _column(feature)
            for value in feature.get("values", ()):
                name = f"{self.names[column]} (one-hot)"
                self._add(Derived(name, (column,), (column,), Equals(int(value))), [0.5])
        for ctr in info.get("ctrs", ()):
            self._add(self._statistic(ctr, document["ctr_data"][ctr["identifier"]]), ctr["borders"])

    def look_up(self, asked: Array, is_split: Array) -> tuple[Array, Array, Array]:
        """Each node's input, its border, and whether a missing value goes left."""
        if ((asked < 0) | (asked >= len(self._rows)))[is_split].any():
            raise damaged("a split asks a question that the model does not list")
        inputs, borders, missing_left = np.array([*self._rows, (-1, 0, False)], dtype=float).T
        borders = borders.astype(np.float32).astype(float)
        return inputs.astype(np.int64)[asked], borders[asked], missing_left.astype(bool)[asked]

    def _add(self, derived: Derived, borders: list[float]) -> None:
        self._rows += [(len(self.names) + len(self.derived), border, True) for border in borders]
        self.derived.append(derived)

    def _statistic(self, ctr: dict[str, Any], table: dict[str, Any]) -> Derived:
        columns, questions = zip(*map(self._element, ctr["elements"]), strict=True)
        player = tuple(sorted(c for c, asks in zip(columns, questions, strict=True) if not asks))
        if not player:
            raise damaged("a CTR is built on no category")
        name = " & ".join(self.names[column] for column in columns) + f" ({ctr['ctr_type']} CTR)"
        return Derived(name, columns, player, Statistic(ctr, table, list(questions)))

    def _element(self, element: dict[str, Any]) -> tuple[int, Above | Equals | None]:
        if element["combination_element"] == "float_feature":
            feature = self._numeric[element["float_feature_index"]]
            border = float(np.float32(element["border"]))
            return _column(feature), Above(border, _missing_is_above(feature))
        column = _column(self._labelled[element["cat_feature_index"]])
        return column, Equals(int(element["value"])) if "value" in element else None


def _column(feature: dict[str, Any]) -> int:
    return int(feature["flat_feature_index"])


def _missing_is_above(feature: dict[str, Any]) -> bool:
    return bool(feature["has_nans"]) and feature["nan_value_treatment"] == "AsTrue"
