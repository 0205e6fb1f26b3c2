"""Every question that a CatBoost model can ask, in the order that `split_index` counts them."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ...errors import HandCalcError, damaged
from ...model.ensemble import Derived
from ...model.lookup import IS_ABOVE, IS_EQUAL, ITSELF, Element
from ...model.nodes import Array
from .inputs import Counts, Knows, one_hot


class Questions:
    """First the borders of numeric columns, then one-hot values, then the borders of CTRs."""

    def __init__(self, document: dict[str, Any]) -> None:
        info = document["features_info"]
        numeric, labelled = info.get("float_features", []), info.get("categorical_features", [])
        self._numeric = {feature["feature_index"]: feature for feature in numeric}
        self._labelled = {feature["feature_index"]: feature for feature in labelled}
        features = sorted([*numeric, *labelled], key=_position)
        # There are gaps in these positions after drop_unused_features.
        self.positions = tuple(map(_position, features))
        if len(set(self.positions)) < len(features) or min(self.positions) < 0:
            raise damaged("its features are not numbered in order")
        self._columns = {position: column for column, position in enumerate(self.positions)}
        self.named = any(feature.get("feature_id") for feature in features)
        self.names = [str(feature.get("feature_id") or _position(feature)) for feature in features]
        self.categorical = [self._column(feature) for feature in labelled]
        self.knows: dict[int, Knows] = {}
        self.complete: set[int] = set()  # columns of which `knows` has every training category
        self.derived: list[Derived] = []
        self._counts: dict[str, Counts] = {}  # several CTRs are made from one table
        self._rows: list[tuple[int, float, bool]] = []

        for feature in numeric:
            column, missing_left = self._column(feature), not _missing_is_above(feature)
            self._rows += [(column, border, missing_left) for border in feature["borders"] or ()]
        for feature in labelled:
            column = self._column(feature)
            for value in feature.get("values", ()):
                name = f"{self.names[column]} (one-hot)"
                self._add(Derived(name, (column,), (column,), one_hot(column, int(value))), [0.5])
                self.knows[column] = partial(np.isin, test_elements=feature["values"])
        if info.get("ctrs") and "ctr_data" not in document:
            raise HandCalcError(
                "The model was saved without the tables of its CTRs, so nothing can apply it. "
                "Train it without final_ctr_computation_mode='Skip'."
            )
        for ctr in info.get("ctrs", ()):
            self._add(self._statistic(ctr, document["ctr_data"][ctr["identifier"]]), ctr["borders"])

    def _column(self, feature: dict[str, Any]) -> int:
        return self._columns[_position(feature)]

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
        elements = tuple(map(self._element, ctr["elements"]))
        columns = tuple(element.column for element in elements)
        player = tuple(sorted(element.column for element in elements if element.kind == ITSELF))
        if not player:
            raise damaged("a CTR is built on no category")
        name = " & ".join(self.names[column] for column in columns) + f" ({ctr['ctr_type']} CTR)"
        if ctr["identifier"] not in self._counts:
            self._counts[ctr["identifier"]] = Counts(elements, table)
        counts = self._counts[ctr["identifier"]]
        if len(columns) == 1:
            self.knows[columns[0]] = counts.knows
            self.complete.add(columns[0])
        return Derived(name, columns, player, counts.statistic(ctr))

    def _element(self, element: dict[str, Any]) -> Element:
        if element["combination_element"] == "float_feature":
            feature = self._numeric[element["float_feature_index"]]
            border = float(np.float32(element["border"]))
            return Element(self._column(feature), IS_ABOVE, border, _missing_is_above(feature))
        column = self._column(self._labelled[element["cat_feature_index"]])
        if "value" in element:
            return Element(column, IS_EQUAL, int(element["value"]))
        return Element(column)


def _position(feature: dict[str, Any]) -> int:
    return int(feature["flat_feature_index"])


def _missing_is_above(feature: dict[str, Any]) -> bool:
    return bool(feature["has_nans"]) and feature["nan_value_treatment"] == "AsTrue"


def lost_tables(document: dict[str, Any], settings: dict[str, Any]) -> bool:
    """Whether the export gave several CTR tables one key, and so kept only one of them."""
    ctrs, options = (
        document["features_info"].get("ctrs", ()),
        settings.get("cat_feature_params", {}),
    )
    asked = [options.get("simple_ctrs"), options.get("combinations_ctrs")]
    for listed in (*asked, *options.get("per_feature_ctrs", {}).values()):
        # Each way to cut up the target has a table, and the key names only the type.
        tables = {(ctr["ctr_type"], str(ctr.get("target_binarization"))) for ctr in listed or ()}
        types = [kind for kind, _ in tables]
        if any(types.count(ctr["ctr_type"]) > 1 for ctr in ctrs):
            return True
    # A sum of models has no settings. But a table's CTRs are sorted, and the next starts afresh.
    order = ("target_border_idx", "prior_numerator", "prior_denomerator", "shift", "scale")
    return any(
        one["identifier"] == other["identifier"]
        and [one[key] for key in order] >= [other[key] for key in order]
        for one, other in pairwise(ctrs)
    )
