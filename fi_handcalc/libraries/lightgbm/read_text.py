"""LightGBM's model text (v2 to v4), which is also how a fitted model is read."""

import json
import re
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import HandCalcError, damaged, only_known
from ...model.ensemble import Ensemble
from ...model.nodes import Array
from .assemble import assemble
from .recipe import is_on
from .trees import CATEGORICAL

_WHOLE_NUMBERS = ("split_feature", "decision_type", "left_child", "right_child")
_REQUIRED = (*_WHOLE_NUMBERS, "threshold", "split_gain", "leaf_value")
_END_OF_TREES = r"\n(end of trees|feature.importances:)"
_OPTIONAL = ("leaf_count", "internal_count", "leaf_weight")
# Each of these is either read, or follows from those that are, or belongs to a linear tree.
_HEADER_FIELDS = (
    "tree version num_class num_tree_per_iteration label_index max_feature_idx objective "
    "average_output boost_from_average feature_names monotone_constraints feature_infos tree_sizes"
)
_TREE_FIELDS = " ".join([*_REQUIRED, *_OPTIONAL]) + (
    " num_leaves num_cat cat_boundaries cat_threshold internal_value internal_weight shrinkage"
    " is_linear leaf_const num_features leaf_features leaf_coeff"
)
_EARLY_STOP = (
    "With pred_early_stop, this estimator's predict skips the later trees for some rows, which "
    "is not followed here. Call set_params(pred_early_stop=False), or pass its booster_."
)


def read_fitted(source: Any) -> tuple[Ensemble, int | None]:
    """The model, and the rounds that its `predict` uses if not all."""
    is_estimator = hasattr(source, "fit")
    if is_estimator and not hasattr(source, "booster_"):
        raise HandCalcError("The model is not fitted. Call fit first.")
    booster = source.booster_ if is_estimator else source
    class_weight = source.class_weight if is_estimator else None
    model = read(booster.model_to_string(num_iteration=-1), class_weight)
    if is_estimator:
        model = _as_estimator(model, source)
    best = booster.best_iteration
    return model, best if 0 < best < (model.rounds or 0) else None


def _as_estimator(model: Ensemble, estimator: Any) -> Ensemble:
    """Add what the scikit-learn wrapper knows and its booster does not."""
    classes = getattr(estimator, "classes_", None)
    response = replace(
        model.response,
        classifies=classes is not None,
        classes=classes,
        shows_margin=hasattr(estimator, "decision_function"),
    )
    if classes is None and response.objective == "custom":
        response = replace(response, link="identity")
    if isinstance(estimator, sys.modules["lightgbm"].LGBMRanker):
        response = replace(response, predicts_y=False)
    stops_early = is_on(estimator.get_params().get("pred_early_stop"))
    if stops_early and (response.classifies or not response.predicts_y):
        model = replace(model, cannot_predict=_EARLY_STOP)
    return replace(model, response=response)


def read(text: str, class_weight: Any = None) -> Ensemble:
    body, *after_trees = re.split(_END_OF_TREES, text, maxsplit=1)
    top, *blocks = body.split("\nTree=")
    if not blocks:
        raise HandCalcError(
            "The model has no trees: it is cut off or was never trained. Train and save it again."
        )
    if not after_trees:
        raise damaged("the text stops before the end of the trees")
    _, footer = after_trees
    header: dict[str, Any] = parse_block(top)
    if "tree_sizes" in header and len(header["tree_sizes"].split()) != len(blocks):
        raise damaged("it holds another number of trees than its header lists")

    if "\nTree=0\nnum_leaves=" in footer:
        raise HandCalcError("This text holds several models, one after another. Save each alone.")

    trees = [parse_block(block.partition("\n")[2]) for block in blocks]  # after the tree's number
    if any("default_value" in tree for tree in trees) or not any("num_cat" in t for t in trees):
        raise HandCalcError(
            "This file is from LightGBM 2.0 or earlier, whose splits followed other rules. "
            "Train the model again with a newer version."
        )
    only_known([header], _HEADER_FIELDS, "the header")
    only_known(trees, _TREE_FIELDS, "a tree")
    n_leaves = np.array([int(tree["num_leaves"]) for tree in trees], dtype=np.int64)
    grown = [tree for tree, count in zip(trees, n_leaves, strict=True) if count > 1]
    keys = [*_REQUIRED, *(key for key in _OPTIONAL if all(key in tree for tree in grown))]
    fields = {key: _join(trees, key, n_leaves) for key in keys}
    header |= _read_footer(footer) | {
        "feature_names": header["feature_names"].strip(" ").split(" "),
        "average_output": "average_output" in header,
        "is_linear": any(tree.get("is_linear", "0") != "0" for tree in trees),
        "category_bins": {
            column: info.count(":") + 1
            for column, info in enumerate(header["feature_infos"].split())
            if info != "none" and not info.startswith("[")
        },
    }
    categories = [codes for tree in grown if "cat_threshold" in tree for codes in _bitsets(tree)]
    return assemble(header, n_leaves, fields, categories, class_weight)


def parse_block(block: str) -> dict[str, str]:
    """Read the lines `name=entries` of a tree or of the header, as lesson 04 does."""
    lines = (line.partition("=") for line in block.split("\n") if line.strip())
    return {key.strip(): value for key, _, value in lines}


def _join(trees: list[dict[str, str]], key: str, n_leaves: Array) -> Array:
    """One field of all trees. A tree that is a single leaf may leave its statistics out."""
    per_leaf = key.startswith("leaf_")
    words: list[str] = []
    for tree, count in zip(trees, n_leaves.tolist(), strict=True):
        if count == 1 and key != "leaf_value":
            own = (tree.get(key, "").split() or ["0"]) if per_leaf else []
        else:
            own = tree[key].split()
        if len(own) != (count if per_leaf else count - 1):
            raise damaged(f"a tree's {key} has the wrong length")
        words += own
    return np.array(words, dtype=np.int64 if key in _WHOLE_NUMBERS else float)


def _bitsets(tree: dict[str, str]) -> list[Array]:
    """At a categorical split the threshold picks a run of 32-bit words, a bit for each code."""
    words = np.array(tree["cat_threshold"].split(), dtype="<u4")
    bounds = [int(bound) for bound in tree["cat_boundaries"].split()]
    if bounds[-1] != len(words):
        raise damaged("a split's categories are incomplete")
    splits = zip(tree["decision_type"].split(), tree["threshold"].split(), strict=True)
    picks = [int(threshold) for kind, threshold in splits if int(kind) & CATEGORICAL]
    runs = [words[bounds[pick] : bounds[pick + 1]] for pick in picks]
    return [np.flatnonzero(np.unpackbits(run.view(np.uint8), bitorder="little")) for run in runs]


def _read_footer(footer: str) -> dict[str, Any]:
    if "\nparameters:" in footer and "\nend of parameters" not in footer:
        raise damaged("the text stops inside its parameters")
    labels = re.search(r"^pandas_categorical:(.*)$", footer, re.MULTILINE)
    return {
        "parameters": dict(re.findall(r"^\[(\w+): (.*)\] *$", footer, re.MULTILINE)) or None,
        "pandas_categorical": json.loads(labels[1]) if labels else None,
    }
