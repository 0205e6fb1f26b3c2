"""XGBoost's saved model (JSON or UBJSON), which is also how a fitted model is read."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...errors import (
    MAX_FEATURES,
    MAX_OUTPUTS,
    HandCalcError,
    damaged,
    no_trees,
    within_limit,
)
from ...model.ensemble import Ensemble, Intake
from ...model.nodes import Array, Nodes
from . import ubjson
from .fields import check_fields
from .labels import NonAscii, encode, stored_labels
from .objectives import intercept_of, response_of
from .recipe import recipe
from .trees import read_nodes

GBLINEAR = (
    "A gblinear model has no trees, so it has no splits to count. "
    "Read its coefficients, or train with booster='gbtree'."
)


def read_fitted(source: Any) -> tuple[Ensemble, int | None]:
    """The model, and the rounds that its `predict` uses if not all."""
    is_estimator = hasattr(source, "get_booster")
    try:
        booster = source.get_booster() if is_estimator else source
        saved, config = booster.save_raw("ubj"), booster.save_config()
    except ValueError as error:
        raise HandCalcError("The model is not fitted. Call fit or train first.") from error
    model = read(ubjson.loads(bytes(saved)), json.loads(config)["learner"])
    if not is_estimator:
        return model, None
    classes = getattr(source, "classes_", None)
    missing = np.nan if source.missing is None else source.missing
    model = replace(
        model,
        intake=replace(model.intake, missing=missing),
        response=replace(model.response, classifies=classes is not None, classes=classes),
    )
    best = booster.attr("best_iteration")
    return model, None if best is None else int(best) + 1


def read(document: dict[str, Any], config: dict[str, Any] | None = None) -> Ensemble:
    """`config` holds the training settings, which only a fitted model has."""
    learner = document["learner"]
    version = [int(part) for part in document["version"]]
    booster, sizes = learner["gradient_booster"], learner["learner_model_param"]
    if booster["name"] == "gblinear":
        raise HandCalcError(GBLINEAR)
    forest = booster.get("gbtree", booster)["model"]  # DART wraps an ordinary booster
    trees = forest["trees"]
    if len(trees) == 0:
        raise no_trees()
    check_fields(learner, forest)
    n_features = within_limit(int(sizes["num_feature"]), MAX_FEATURES, "features")
    n_outputs = max(int(sizes["num_class"]), int(sizes.get("num_target", 1)))
    within_limit(n_outputs, MAX_OUTPUTS, "outputs")
    names = [str(name) for name in learner.get("feature_names", [])]
    if names and len(names) != n_features:
        raise damaged("it does not have a name for each feature")

    objective = learner["objective"]["name"]
    response = response_of(objective, version)
    cannot_predict = None
    if response.link is None:
        cannot_predict = (
            f"The objective {objective!r} is not known here, so its base score cannot be turned "
            "into a margin. `importances` and `splits` still work."
        )
    nodes = read_nodes(trees)
    tree_round = _rounds(forest, n_outputs // nodes.value.shape[1])
    weights = booster.get("weight_drop", forest.get("weight_drop", np.ones(len(trees))))
    labels = stored_labels(learner, forest)
    return Ensemble(
        library="XGBoost",
        feature_names=names or [f"f{i}" for i in range(n_features)],
        nodes=nodes,
        intercept=intercept_of(sizes["base_score"], response.link, n_outputs),
        tree_output=np.asarray(forest["tree_info"], dtype=np.int64),
        tree_weight=np.asarray(weights, dtype=np.float32).astype(float),
        tree_round=tree_round,
        stored_rounds=int(tree_round[-1]) + 1,
        intake=Intake(
            partial(encode, labels, _highest_codes(nodes)),
            named=bool(names),
            spell=_feature_name,
            absent=np.nan,
            misread_by_library=any(isinstance(v, NonAscii) for v in labels.values()),
        ),
        response=response,
        comparison="<",
        cannot_predict=cannot_predict,
        recipe=partial(recipe, version, config or {"objective": learner["objective"]}),
    )


def _feature_name(label: Any) -> str:
    return " ".join(map(str, label)) if isinstance(label, tuple) else str(label)  # a MultiIndex


def _highest_codes(nodes: Nodes) -> dict[int, int]:
    highest: dict[int, int] = {}
    for node, codes in nodes.categories.items():
        column = int(nodes.input[node])
        highest[column] = int(codes.max(initial=highest.get(column, -1)))
    return highest


def _rounds(forest: dict[str, Any], trees_for_outputs: int) -> Array:
    """Each tree's round. An old file does not list them, but its rounds are all of one size."""
    n_trees = len(forest["trees"])
    if "iteration_indptr" not in forest:
        parallel = int(forest["gbtree_model_param"].get("num_parallel_tree", 1))
        return np.arange(n_trees) // max(trees_for_outputs * parallel, 1)
    return np.searchsorted(forest["iteration_indptr"], np.arange(n_trees), side="right") - 1
