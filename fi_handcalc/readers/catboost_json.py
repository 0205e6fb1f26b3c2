"""CatBoost's JSON export, through which fitted models and .cbm files are read too."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..ensemble import Ensemble, Intake, Response
from ..errors import MAX_NODES, HandCalcError, damaged, within_limit
from ..nodes import Array, build_nodes
from .catboost_export import TEXT_FEATURES, export
from .catboost_inputs import encode
from .catboost_questions import Questions

_LINKS = {
    "logistic": "Logloss CrossEntropy MultiLogloss MultiCrossEntropy MultiClassOneVsAll",
    "softmax": "MultiClass",
    "exp": "Poisson Tweedie",
    "identity": "RMSE MAE MAPE Quantile MultiQuantile Expectile Huber Lq LogCosh MultiRMSE "
    "MultiRMSEWithMissingValues LogLinQuantile Cox SurvivalAft YetiRank YetiRankPairwise "
    "PairLogit PairLogitPairwise QueryRMSE QuerySoftMax QueryCrossEntropy LambdaMart "
    "StochasticFilter StochasticRank GroupQuantile",
}
_LINK_OF = {loss: link for link, names in _LINKS.items() for loss in names.split()}

# For each node of a tree: its question (-1 at a leaf), left, right, leaf values and leaf weight.
Tree = tuple[Array, Array, Array, Array, Array]


def read_fitted(source: Any) -> tuple[Ensemble, None]:
    if not source.is_fitted():
        raise HandCalcError("The model is not fitted. Call fit first.")
    if source.get_text_feature_indices() or source.get_embedding_feature_indices():
        raise HandCalcError(TEXT_FEATURES)
    model = read(export(source))
    if model.response.classifies and len(source.classes_):
        model = replace(model, response=replace(model.response, classes=source.classes_))
    return model, None


def read(document: dict[str, Any]) -> Ensemble:
    if {"text_features", "embedding_features"} & document["features_info"].keys():
        raise HandCalcError(TEXT_FEATURES)
    questions = Questions(document)
    oblivious = "oblivious_trees" in document
    stored = document["oblivious_trees" if oblivious else "trees"]
    if not stored:
        raise HandCalcError("The model has no trees. Train it for at least one round.")
    if oblivious:
        within_limit(sum(2 << len(tree["splits"] or ()) for tree in stored), MAX_NODES, "nodes")
    trees = [(_unfold if oblivious else _flatten)(tree) for tree in stored]
    asked, left, right, value, weight = (np.concatenate(part) for part in zip(*trees, strict=True))
    inputs, borders, missing_left = questions.look_up(asked, left >= 0)
    nodes = build_nodes(
        [len(tree[0]) for tree in trees],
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

    scale, bias = document.get("scale_and_bias", (1, 0))
    names = questions.names
    return Ensemble(
        library="CatBoost",
        feature_names=names,
        nodes=nodes,
        intercept=np.zeros(value.shape[1]) + np.asarray(bias or 0, dtype=float),
        tree_output=np.zeros(len(trees), dtype=np.int64),
        tree_weight=np.full(len(trees), float(scale)),
        tree_round=np.arange(len(trees)),
        stored_rounds=len(trees),
        intake=Intake(
            partial(encode, questions.categorical),
            labels_in_arrays=bool(questions.categorical),
        ),
        response=_response(document.get("model_info", {})),
        derived=tuple(questions.derived),
        oblivious=oblivious,
    )


def _unfold(tree: dict[str, Any]) -> Tree:
    """Write an oblivious tree out in full, its last question on top.

    Question k is bit k of the leaf's number, so the leaves then stand in their stored order.
    """
    asked = [split["split_index"] for split in reversed(tree["splits"] or ())]
    n_leaves = 1 << len(asked)
    values = np.array(tree["leaf_values"], dtype=float).reshape(n_leaves, -1)
    weights = np.array(tree.get("leaf_weights", [np.nan] * n_leaves), dtype=float)
    if weights.shape != (n_leaves,) or values.size == 0:
        raise damaged("a tree's leaves are incomplete")
    splits, at_leaves = np.arange(n_leaves - 1), np.full(n_leaves, -1)
    return (
        np.append(np.repeat(np.array(asked, np.int64), 1 << np.arange(len(asked))), at_leaves),
        np.append(2 * splits + 1, at_leaves),
        np.append(2 * splits + 2, at_leaves),
        np.vstack([np.zeros_like(values[1:]), values]),
        np.append(np.zeros(n_leaves - 1), weights),
    )


def _flatten(root: dict[str, Any]) -> Tree:
    """List a Depthwise or Lossguide tree level by level."""
    nodes, left = [root], []
    for node in nodes:
        left.append(len(nodes) if "split" in node else -1)
        if "split" in node:
            nodes += [node["left"], node["right"]]
    nothing = np.zeros_like(nodes[-1]["value"], dtype=float)
    values = [nothing if "split" in node else node["value"] for node in nodes]
    return (
        np.array([n["split"]["split_index"] if "split" in n else -1 for n in nodes], np.int64),
        np.array(left),
        np.array(left) + 1,
        np.array(values, dtype=float).reshape(len(nodes), -1),
        np.array([0 if "split" in n else n.get("weight", np.nan) for n in nodes], dtype=float),
    )


def _response(info: dict[str, Any]) -> Response:
    loss = (info.get("params") or {}).get("loss_function", {}).get("type", "unknown")
    link = _LINK_OF.get(loss)
    labels = info.get("class_params") or {}
    classes = labels.get("class_names") or labels.get("class_to_label")
    return Response(
        loss,
        link,
        classifies=link in ("logistic", "softmax"),
        classes=np.array(classes) if classes else None,
        cutoff=float(info.get("binclass_probability_threshold", 0.5)),
    )
