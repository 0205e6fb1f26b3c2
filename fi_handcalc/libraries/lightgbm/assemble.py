"""What LightGBM's text and JSON formats mean, once either is parsed."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...errors import MAX_OUTPUTS, HandCalcError, damaged, only_known, within_limit
from ...model.ensemble import Derived, Ensemble, Intake, Response
from ...model.nodes import Array, build_nodes
from ..labels import checked_codes, codes, distinct, is_category
from . import recipe as lightgbm_recipe

ZERO = float(np.float32(1e-35))  # LightGBM reads anything this close to 0 as 0
# The bits of a split's `decision_type`. With neither missing bit, NaN is read as 0.
CATEGORICAL, DEFAULT_LEFT, ZERO_IS_MISSING, NAN_IS_MISSING = 1, 2, 4, 8

_LINKS = {
    "logistic": "binary cross_entropy xentropy multiclassova",
    "softmax": "multiclass",
    "exp": "poisson gamma tweedie",
    "softplus": "cross_entropy_lambda xentlambda",
    "identity": "regression regression_l1 huber fair quantile mape lambdarank rank_xendcg",
}
_LINK_OF = {objective: link for link, names in _LINKS.items() for objective in names.split()}


def assemble(
    header: dict[str, Any],
    n_leaves: Array,
    fields: dict[str, Array],
    categories: list[Array],
) -> Ensemble:
    """Build the model from the fields of all trees, joined, under the text format's names.

    `categories` has the codes that go left at each categorical split, in order. A tree's splits
    keep LightGBM's numbers; its leaves follow them, so leaf 0 of 4 is node 3.
    """
    names = [str(name) for name in header["feature_names"]]
    if len(names) != int(header["max_feature_idx"]) + 1:
        raise damaged("it does not have a name for each feature")
    n_outputs = within_limit(int(header["num_tree_per_iteration"]), MAX_OUTPUTS, "outputs")
    if n_outputs < 1 or len(n_leaves) % n_outputs or n_leaves.min() < 1:
        raise damaged("its last round is incomplete")
    n_splits = n_leaves - 1
    is_split = np.repeat(np.tile([True, False], len(n_leaves)), np.c_[n_splits, n_leaves].ravel())

    def spread(at_splits: Any, at_leaves: Any = 0) -> Array:
        both = np.zeros(len(is_split), dtype=np.result_type(at_splits, at_leaves))
        both[is_split], both[~is_split] = at_splits, at_leaves
        return both

    def link(child: Array) -> Array:  # a negative child is a leaf: -1 is leaf 0, -2 is leaf 1
        return spread(np.where(child < 0, np.repeat(n_splits, n_splits) + ~child, child), -1)

    kind, threshold, column = fields["decision_type"], fields["threshold"], fields["split_feature"]
    if (column >= len(names)).any():
        raise damaged("a split names a feature that the model does not have")
    only_known([map(str, np.unique(kind))], "0 1 2 3 4 5 6 7 8 9 10 11", "decision_type")
    categorical = (kind & CATEGORICAL) > 0
    has_default = (kind & (ZERO_IS_MISSING | NAN_IS_MISSING)) > 0
    missing_left = np.where(has_default, (kind & DEFAULT_LEFT) > 0, threshold >= 0) & ~categorical
    around_zero = np.where(threshold < 0, np.nextafter(-ZERO, -1), ZERO)
    cut = np.where(np.abs(threshold) <= ZERO, around_zero, threshold)
    blanks_zero = ((kind & ZERO_IS_MISSING) > 0) & ~categorical
    blanked = np.unique(column[blanks_zero])
    inputs = np.where(blanks_zero, len(names) + np.searchsorted(blanked, column), column)

    nodes = build_nodes(
        n_splits + n_leaves,
        link(fields["left_child"]),
        link(fields["right_child"]),
        input=spread(inputs),
        threshold=spread(threshold),
        cut=spread(np.where(categorical, -1, cut)),
        missing_left=spread(missing_left, False),
        value=spread(0.0, fields["leaf_value"])[:, None],
        categories=dict(zip(np.flatnonzero(spread(categorical)).tolist(), categories, strict=True)),
        gain=spread(fields["split_gain"].astype(np.float32).astype(float)),
        counted=spread(fields["split_gain"] > 0, False),
    )
    if "leaf_count" in fields:
        nodes = replace(nodes, rows=spread(fields["internal_count"], fields["leaf_count"]))
    if "leaf_weight" in fields:  # a split's own weight keeps six digits, or in old files is 0
        nodes = replace(nodes, cover=nodes.sum_up(spread(0.0, fields["leaf_weight"])))

    n_rounds, averaged = len(n_leaves) // n_outputs, bool(header["average_output"])
    n_bins: dict[int, int] = header["category_bins"]
    labels = [distinct(each) for each in header["pandas_categorical"] or []]
    cannot_predict = None
    if header["is_linear"]:
        cannot_predict = (
            "The leaves hold linear models (linear_tree), which are not read, so this model "
            "cannot predict here. `importances` and `splits` still work."
        )
    return Ensemble(
        library="LightGBM",
        feature_names=names,
        nodes=nodes,
        intercept=np.zeros(n_outputs),
        tree_output=np.arange(len(n_leaves)) % n_outputs,
        tree_weight=np.full(len(n_leaves), 1 / n_rounds if averaged else 1.0),
        tree_round=np.arange(len(n_leaves)) // n_outputs,
        stored_rounds=n_rounds,
        intake=Intake(
            partial(_encode, labels, n_bins, set(column.tolist())),
            dtype=np.float64,
            named=any(name != f"Column_{i}" for i, name in enumerate(names)),
            spell=_feature_name,
        ),
        response=_response(header.get("objective") or "custom"),
        derived=tuple(Derived(names[c], (c,), (c,), _blank_zero) for c in blanked.tolist()),
        averaged=averaged,
        cannot_predict=cannot_predict,
        recipe=partial(lightgbm_recipe.recipe, header.get("parameters"), n_bins),
    )


def _response(line: str) -> Response:
    """Read a line such as `binary sigmoid:1` or `regression sqrt`."""
    objective, *options = line.split()
    slopes = [float(option[8:]) for option in options if option.startswith("sigmoid:")]
    return Response(
        objective,
        "signed square" if "sqrt" in options else _LINK_OF.get(objective),
        slope=slopes[0] if slopes else 1.0,
        classifies=objective in ("binary", "multiclass", "multiclassova"),
        predicts_y=objective not in ("lambdarank", "rank_xendcg"),
    )


def _feature_name(label: Any) -> str:
    return str(label).replace(" ", "_")


def _blank_zero(values: Array) -> Array:
    return np.where(np.abs(values) <= ZERO, np.nan, values)


def _encode(
    stored: list[list[Any]], n_bins: dict[int, int], used: set[int], frame: pd.DataFrame
) -> dict[int, Array]:
    """LightGBM keeps a list of labels for each category column, but not which column it was."""
    labelled = [
        position
        for position, dtype in enumerate(frame.dtypes)
        if isinstance(dtype, pd.CategoricalDtype)
        or (stored and position in n_bins and not pd.api.types.is_numeric_dtype(dtype))
    ]
    if len(labelled) != len(stored):
        found = [name for name, column in frame.items() if is_category(column)]
        numeric = [frame.columns[position] for position in n_bins if position not in labelled]
        if numeric and len(labelled) < len(stored):
            raise HandCalcError(
                f"The model reads {numeric[:10]} as categories, but the data holds plain numbers "
                "there, as it does after a CSV file. They could be labels or codes: give each "
                "column the labels that it had in training, and then astype('category')."
            )
        raise HandCalcError(
            f"The model was trained on {len(stored)} columns of dtype 'category', and the data "
            f"has {len(found)}: {found}. Give each column the dtype that it had in training."
        )
    encoded = {}
    for position, labels in zip(labelled, stored, strict=True):
        code = (checked_codes if position in used else codes)(frame.iloc[:, position], labels)
        encoded[position] = np.where(code < 0, np.nan, code)
    return encoded
