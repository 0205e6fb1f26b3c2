"""CatBoost's JSON export, through which fitted models and .cbm files are read too."""

import json
import sys
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ...errors import MAX_NODES, MAX_OUTPUTS, HandCalcError, damaged, only_known, within_limit
from ...model.ensemble import Ensemble, Intake, Response
from ...model.nodes import Array, build_nodes
from .export import TEXT_FEATURES, export_fitted, keeps_all_tables
from .inputs import encode
from .questions import Questions, lost_tables

# Under these losses, predict gives a rank, a risk or a logarithm, and not an estimate of y.
_OWN_SCALE = (
    "LogLinQuantile Cox SurvivalAft YetiRank YetiRankPairwise PairLogit PairLogitPairwise "
    "QueryRMSE QuerySoftMax QueryCrossEntropy LambdaMart StochasticFilter StochasticRank"
)
_LINKS = {
    "logistic": "Logloss CrossEntropy MultiLogloss MultiCrossEntropy MultiClassOneVsAll Focal",
    "softmax": "MultiClass",
    "exp": "Poisson Tweedie",
    "identity": "RMSE RMSPE MAE MAPE Quantile MultiQuantile Expectile Huber Lq LogCosh MultiRMSE "
    "MultiRMSEWithMissingValues GroupQuantile " + _OWN_SCALE,
}
_LINK_OF = {loss: link for link, names in _LINKS.items() for loss in names.split()}

# `split_index` says all that the others do.
_SPLIT_FIELDS = (
    "split_index split_type border float_feature_index cat_feature_index value "
    "ctr_target_border_idx"
)
_LOST_TABLES = (
    "This model has several tables of statistics (CTRs) for one category, and CatBoost's export "
    "keeps only one, so it cannot predict here. Use one TargetBorderCount for each type of CTR, "
    "and sum_models without KeepAllTables. `importances` and `splits` still work."
)

# For each node of a tree: its question (-1 at a leaf), left, right, leaf values and leaf weight.
Tree = tuple[Array, Array, Array, Array, Array]


def read_fitted(source: Any) -> tuple[Ensemble, None]:
    if not source.is_fitted():
        raise HandCalcError("The model is not fitted. Call fit first.")
    if source.get_text_feature_indices() or source.get_embedding_feature_indices():
        raise HandCalcError(TEXT_FEATURES)
    model = read(export_fitted(source))
    if model.derived and keeps_all_tables(source):
        model = replace(model, cannot_predict=_LOST_TABLES)
    response, intake = model.response, model.intake
    if response.classifies and len(source.classes_):
        response = replace(response, classes=np.asarray(source.classes_))
    if isinstance(source, sys.modules["catboost"].CatBoostRanker):
        response = replace(response, predicts_y=False)
    if not intake.positions and getattr(source, "n_features_in_", 0) > len(model.feature_names):
        intake = replace(intake, positions=tuple(range(len(model.feature_names))))  # last dropped
    return replace(model, response=response, intake=intake), None


def read(document: dict[str, Any]) -> Ensemble:
    if {"text_features", "embedding_features"} & document["features_info"].keys():
        raise HandCalcError(TEXT_FEATURES)
    _check_fields(document)
    questions = Questions(document)
    oblivious = "oblivious_trees" in document
    stored = document["oblivious_trees" if oblivious else "trees"]
    if not stored:
        raise HandCalcError("The model has no trees. Train it for at least one round.")
    if oblivious:
        sizes, (asked, left, right, value, weight) = _unfold(stored)
    else:
        trees = [_flatten(tree) for tree in stored]
        sizes = np.array([len(tree[0]) for tree in trees])
        asked, left, right, value, weight = map(np.concatenate, zip(*trees, strict=True))
    scale, bias = document.get("scale_and_bias", (1, 0))
    intercept = np.zeros(value.shape[1]) + np.asarray(bias or 0, dtype=float)
    info = document.get("model_info", {})
    response = _response(info)
    if response.objective in ("MultiClass", "MultiClassOneVsAll") and response.classes is not None:
        value, intercept = _for_all_classes(value, intercept, info, len(response.classes))
    inputs, borders, missing_left = questions.look_up(asked, left >= 0)
    nodes = build_nodes(
        sizes,
        left,
        right,
        input=inputs,
        threshold=borders,
        cut=borders,
        missing_left=missing_left,
        value=value,
    )
    if not np.isnan(weight).any():
        nodes = replace(nodes, rows=nodes.sum_up(weight))
    if oblivious:  # a level is one split, and its first node stands for it
        nodes = replace(nodes, counted=nodes.id + 1 == 2**nodes.depth)

    names, positions = questions.names, questions.positions
    return Ensemble(
        library="CatBoost",
        feature_names=names,
        nodes=nodes,
        intercept=intercept,
        tree_output=np.zeros(len(stored), dtype=np.int64),
        tree_weight=np.full(len(stored), float(scale)),
        tree_round=np.arange(len(stored)),
        stored_rounds=len(stored),
        intake=Intake(
            partial(encode, questions.categorical, questions.knows, questions.complete),
            named=questions.named,
            positions=positions if positions[-1] >= len(names) else None,
            labels_in_arrays=bool(questions.categorical),
        ),
        response=response,
        derived=tuple(questions.derived),
        oblivious=oblivious,
        cannot_predict=_LOST_TABLES if lost_tables(document, _parsed(info.get("params"))) else None,
    )


def _check_fields(document: dict[str, Any]) -> None:
    """Each field listed here is either read, or follows from those that are."""
    info = document["features_info"]
    parts = {
        "the file": (
            [document],
            "model_info features_info oblivious_trees trees ctr_data scale_and_bias",
        ),
        "its features": ([info], "float_features categorical_features ctrs cat_features_hash"),
        "a feature": (
            [*info.get("float_features", ()), *info.get("categorical_features", ())],
            "feature_index flat_feature_index feature_id feature_name borders has_nans "
            "nan_value_treatment values string_values",
        ),
        "a CTR": (
            info.get("ctrs", ()),
            "identifier elements ctr_type prior_numerator prior_denomerator shift scale "
            "target_border_idx borders",
        ),
    }
    for where, (found, known) in parts.items():
        only_known(found, known, where)


def _for_all_classes(
    value: Array, intercept: Array, info: dict[str, Any], n_classes: int
) -> tuple[Array, Array]:
    """The trees have no output for a class that training never saw. Its margin is -inf."""
    trained = np.array(_class_params(info)["class_to_label"], dtype=np.int64)
    if trained.tolist() == list(range(n_classes)) or n_classes <= trained.max():
        return value, intercept  # in the second case these are labels, and not positions
    all_values, all_intercepts = np.zeros((len(value), n_classes)), np.full(n_classes, -np.inf)
    all_values[:, trained], all_intercepts[trained] = value, intercept
    return all_values, all_intercepts


def _unfold(trees: list[dict[str, Any]]) -> tuple[Array, Tree]:
    """Write oblivious trees out in full, the last question on top; and count each one's nodes.

    Question k is bit k of the leaf's number, so the leaves then stand in their stored order.
    """
    levels = [list(reversed(tree["splits"] or ())) for tree in trees]
    only_known(trees, "splits leaf_values leaf_weights", "a tree")
    only_known(chain.from_iterable(levels), _SPLIT_FIELDS, "a split")
    within_limit(sum(2 << len(splits) for splits in levels), MAX_NODES, "nodes")
    n_leaves = np.array([1 << len(splits) for splits in levels])
    sizes = 2 * n_leaves - 1

    width = len(trees[0]["leaf_values"]) // n_leaves[0]
    values, weights = [], []
    for tree, count in zip(trees, n_leaves.tolist(), strict=True):
        values.append(np.array(tree["leaf_values"], dtype=float))
        weights.append(np.array(tree.get("leaf_weights", [np.nan] * count), dtype=float))
        if width == 0 or values[-1].shape != (count * width,) or weights[-1].shape != (count,):
            raise damaged("a tree's leaves are incomplete")

    # A tree's nodes are numbered level by level, so the splits come first, 2**depth to a level.
    number = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    is_split = number < np.repeat(n_leaves - 1, sizes)
    questions = np.array([split["split_index"] for splits in levels for split in splits], np.int64)
    on_level = np.array([1 << depth for splits in levels for depth in range(len(splits))], np.int64)
    asked = np.full(len(number), -1)
    asked[is_split] = np.repeat(questions, on_level)
    left = np.where(is_split, 2 * number + 1, -1)
    right = np.where(is_split, 2 * number + 2, -1)
    value, weight = np.zeros((len(number), width)), np.zeros(len(number))
    value[~is_split] = np.concatenate(values).reshape(-1, width)
    weight[~is_split] = np.concatenate(weights)
    return sizes, (asked, left, right, value, weight)


def _flatten(root: dict[str, Any]) -> Tree:
    """List a Depthwise or Lossguide tree level by level."""
    nodes, left = [root], []
    for node in nodes:
        left.append(len(nodes) if "split" in node else -1)
        if "split" in node:
            nodes += [node["left"], node["right"]]
    only_known(nodes, "split left right value weight", "a node")
    only_known((node.get("split", ()) for node in nodes), _SPLIT_FIELDS, "a split")
    nothing = np.zeros_like(nodes[-1]["value"], dtype=float)
    values = [nothing if "split" in node else node["value"] for node in nodes]
    return (
        np.array([n["split"]["split_index"] if "split" in n else -1 for n in nodes], np.int64),
        np.array(left),
        np.array(left) + 1,
        np.array(values, dtype=float).reshape(len(nodes), -1),
        np.array([0 if "split" in n else n.get("weight", np.nan) for n in nodes], dtype=float),
    )


def _parsed(entry: Any) -> dict[str, Any]:
    """The export leaves some entries of `model_info` as JSON text."""
    return json.loads(entry) if isinstance(entry, str) else entry or {}


def _class_params(info: dict[str, Any]) -> dict[str, Any]:
    return _parsed(info.get("class_params") or info.get("multiclass_params"))  # its older name


def _response(info: dict[str, Any]) -> Response:
    settings = _parsed(info.get("params")) or info  # a sum of models has no `params`
    loss = _parsed(settings.get("loss_function")).get("type", "unknown")
    link, labels = _LINK_OF.get(loss), _class_params(info)
    count = within_limit(labels.get("classes_count", 0), MAX_OUTPUTS, "classes")
    classes = labels.get("class_names") or list(range(count)) or labels.get("class_to_label")
    return Response(
        loss,
        link,
        classifies=link in ("logistic", "softmax"),
        classes=np.array(classes) if classes else None,
        predicts_y=loss not in _OWN_SCALE.split(),
        cutoff=float(info.get("binclass_probability_threshold", 0.5)),
    )
