"""A model once it is read: its trees, what they ask about, and how their answers add up."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ..errors import HandCalcError, damaged
from .lookup import Lookup
from .nodes import Array, Nodes
from .recipe import Recipe


@dataclass(frozen=True, eq=False)
class Derived:
    """An input that the model computes from columns, such as a category's target statistic."""

    name: str
    columns: tuple[int, ...]  # what it is made from; these share its importance equally
    player: tuple[int, ...]  # the columns that share its SHAP value
    compute: Lookup | Callable[..., Array]  # a function takes an array for each of `columns`


@dataclass(frozen=True, eq=False)
class Intake:
    """How the library turns a user's data into numbers."""

    # Takes all of the model's columns, in order; returns numbers for those that hold labels.
    encode_labels: Callable[[pd.DataFrame], dict[int, Array]]
    dtype: type = np.float32  # values are rounded to this before they meet a threshold
    named: bool = True  # False if the feature names are only placeholders
    spell: Callable[[Any], str] = str  # the feature name that a column's label becomes
    positions: tuple[int, ...] | None = None  # of its columns in the data, if it left some out
    absent: float = 0.0  # the value of an entry that a sparse matrix leaves out
    missing: float = np.nan  # a value that stands for "missing"
    labels_in_arrays: bool = False  # otherwise an array's categories are already codes
    misread_by_library: bool = False  # its own predict may match these labels wrongly


@dataclass(frozen=True, eq=False)
class Response:
    """How a margin becomes a prediction."""

    objective: str = "unknown"
    link: str | None = None  # None where it is not known
    slope: float = 1.0  # the margin is multiplied by this before the link
    classifies: bool = False
    classes: Array | None = None
    predicts_y: bool = True  # False if it gives a rank or a risk, on a scale of its own
    cutoff: float = 0.5  # the second of two classes wins above this probability
    shows_margin: bool = False  # the source has a decision_function, which some scorers prefer
    dtype: type = np.float64  # the precision of the library's own predictions


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """A boosted model in a form that no longer depends on its library. Made by `load`.

    Inputs 0 to ``len(feature_names) - 1`` are the columns of the data; `derived` follow.
    A row's margin is `intercept` plus, for each tree, its leaf's value times `tree_weight`.

    Attributes
    ----------
    library
        "XGBoost", "LightGBM" or "CatBoost".
    feature_names
        The model's columns, in order.
    n_trees
        How many trees there are.
    n_outputs
        How many margins a row has: one, or one for each class or target.
    rounds
        The boosting rounds in use, or None for a dump, which does not record them.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> trees = fi.load(model)
    >>> trees.library, trees.n_trees, trees.feature_names
    ('LightGBM', 10, ['area', 'rooms', 'age'])
    """

    library: str
    feature_names: list[str]
    nodes: Nodes
    intercept: Array  # one for each output
    tree_output: Array  # the (first) output that each tree adds to
    tree_weight: Array
    tree_round: Array | None  # None if the source does not say
    stored_rounds: int | None
    intake: Intake
    response: Response = field(default_factory=Response)
    derived: tuple[Derived, ...] = ()
    comparison: str = "<="  # how the library words a split
    oblivious: bool = False  # each level of a tree asks one question; the last grown is on top
    averaged: bool = False  # a forest: the margin is the mean over rounds
    cannot_predict: str | None = None  # the reason, if so
    recipe: Callable[["Ensemble", Mapping[str, Any] | None], Recipe] | None = None

    def __post_init__(self) -> None:
        if self.nodes.input.max() >= self.n_inputs:
            raise damaged("a split names a feature that the model does not have")
        lists = [self.tree_output, self.tree_weight, self.tree_round]
        if any(part is not None and part.shape != (self.n_trees,) for part in lists):
            raise damaged("its lists of trees differ in length")
        last_output = self.tree_output.max() + self.nodes.value.shape[1]
        if self.tree_output.min() < 0 or last_output > self.n_outputs:
            raise damaged("a tree adds to an output that the model does not have")

    @property
    def n_trees(self) -> int:
        return int(self.nodes.tree[-1]) + 1

    @property
    def n_inputs(self) -> int:
        return len(self.feature_names) + len(self.derived)

    @property
    def n_outputs(self) -> int:
        return len(self.intercept)

    @property
    def rounds(self) -> int | None:
        """The boosting rounds in use. A dump does not record them."""
        return None if self.tree_round is None else int(self.tree_round[-1]) + 1

    @property
    def input_names(self) -> Array:
        return np.array([*self.feature_names, *(d.name for d in self.derived)], dtype=object)

    @property
    def leaf_values(self) -> Array:
        """What each leaf adds to the margin, (nodes, values in a leaf)."""
        return self.nodes.value * self.tree_weight[self.nodes.tree, None]

    def credit_columns(self, by_input: Array) -> Array:
        """Turn a total for each input into a total for each column."""
        by_column = by_input[: len(self.feature_names)].astype(float)
        for derived, total in zip(self.derived, by_input[len(by_column) :], strict=True):
            np.add.at(by_column, list(derived.columns), total / len(derived.columns))
        return by_column

    def first_rounds(self, rounds: int) -> "Ensemble":
        if self.tree_round is None or self.rounds is None:
            raise HandCalcError(
                "A dump does not say which trees make a round. "
                "Leave out `rounds`, or load the file that save_model writes."
            )
        if not isinstance(rounds, Integral) or not 1 <= rounds <= self.rounds:
            raise HandCalcError(f"`rounds` must be a whole number from 1 to {self.rounds}.")
        count = int(np.searchsorted(self.tree_round, rounds))
        tree_weight = self.tree_weight[:count]
        if self.averaged:
            tree_weight = np.full(count, 1 / rounds)
        return replace(
            self,
            nodes=self.nodes.first_trees(count),
            tree_output=self.tree_output[:count],
            tree_weight=tree_weight,
            tree_round=self.tree_round[:count],
        )

    def __repr__(self) -> str:
        parts = [f"{self.n_trees} trees", f"{len(self.feature_names)} features"]
        if self.rounds is not None:
            parts.insert(0, f"{self.rounds} of {self.stored_rounds} rounds")
        return f"<{self.library} model: {', '.join(parts)}>"
