"""XGBoost's saved model (JSON or UBJSON), which is also how a fitted model is read."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...errors import MAX_FEATURES, MAX_OUTPUTS, HandCalcError, damaged, only_known, within_limit
from ...model.ensemble import Ensemble, Intake, Response
from ...model.nodes import Array, Nodes, build_nodes
from . import labels as xgboost_labels
from . import recipe as xgboost_recipe
from . import ubjson

GBLINEAR = (
    "A gblinear model has no trees, so it has no splits to count. "
    "Read its coefficients, or train with booster='gbtree'."
)

_LINKS = {
    "logistic": "binary:logistic reg:logistic",
    "softmax": "multi:softmax multi:softprob",
    "exp": "count:poisson reg:gamma reg:tweedie survival:aft survival:cox",
    "expm1": "reg:squaredlog1perror",
    "step": "binary:hinge",
    "stacked": "reg:expectileerror",
    "identity": "binary:logitraw rank:map rank:ndcg rank:pairwise reg:absoluteerror "
    "reg:linear reg:normal reg:pseudohubererror reg:quantileerror reg:squarederror "
    "reg:squaredlogerror",
}
_LINK_OF = {objective: link for link, names in _LINKS.items() for objective in names.split()}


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
    learner, version = document["learner"], [int(part) for part in document["version"]]
    booster, sizes = learner["gradient_booster"], learner["learner_model_param"]
    if booster["name"] == "gblinear":
        raise HandCalcError(GBLINEAR)
    forest = booster.get("gbtree", booster)["model"]
    trees = forest["trees"]
    if len(trees) == 0:
        raise HandCalcError("The model has no trees. Train it for at least one round.")
    _check_fields(learner, forest)
    n_features = within_limit(int(sizes["num_feature"]), MAX_FEATURES, "features")
    n_outputs = max(int(sizes["num_class"]), int(sizes.get("num_target", 1)))
    within_limit(n_outputs, MAX_OUTPUTS, "outputs")
    names = [str(name) for name in learner.get("feature_names", [])]
    if names and len(names) != n_features:
        raise damaged("it does not have a name for each feature")

    objective = learner["objective"]["name"]
    link = _LINK_OF.get(objective)
    if objective == "reg:quantileerror" and version >= [3, 4]:
        link = "sorted"  # so that quantiles never cross
    cannot_predict = None
    if link is None:
        cannot_predict = (
            f"The objective {objective!r} is not known here, so its base score cannot be turned "
            "into a margin. `importances` and `splits` still work."
        )
    nodes = _read_nodes(trees)
    tree_round = _rounds(forest, n_outputs // nodes.value.shape[1])
    weights = booster.get("weight_drop", forest.get("weight_drop", np.ones(len(trees))))
    labels = xgboost_labels.stored_labels(learner, forest)
    return Ensemble(
        library="XGBoost",
        feature_names=names or [f"f{i}" for i in range(n_features)],
        nodes=nodes,
        intercept=_intercept(sizes["base_score"], link, n_outputs),
        tree_output=np.asarray(forest["tree_info"], dtype=np.int64),
        tree_weight=np.asarray(weights, dtype=np.float32).astype(float),
        tree_round=tree_round,
        stored_rounds=int(tree_round[-1]) + 1,
        intake=Intake(
            partial(xgboost_labels.encode, labels, _highest_codes(nodes)),
            named=bool(names),
            spell=_feature_name,
            absent=np.nan,
            misread_by_library=any(isinstance(v, xgboost_labels.NonAscii) for v in labels.values()),
        ),
        response=Response(
            objective,
            link,
            classifies=objective.startswith(("binary:", "multi:")),
            predicts_y=not objective.startswith(("rank:", "survival:cox")),
            dtype=np.float32,
        ),
        comparison="<",
        cannot_predict=cannot_predict,
        recipe=partial(
            xgboost_recipe.recipe, version, config or {"objective": learner["objective"]}
        ),
    )


def _check_fields(learner: dict[str, Any], forest: dict[str, Any]) -> None:
    """Each field listed here is either read, or follows from those that are."""
    trees = forest["trees"]
    parts = {
        "the learner": (
            [learner],
            "attributes feature_names feature_types gradient_booster learner_model_param objective",
        ),
        "its parameters": (
            [learner["learner_model_param"]],
            "base_score boost_from_average num_class num_feature num_target",
        ),
        "the booster": ([learner["gradient_booster"]], "name model gbtree weight_drop"),
        "the forest": (
            [forest],
            "cats gbtree_model_param iteration_indptr tree_info trees weight_drop",
        ),
        "a tree": (
            trees,
            "base_weights categories categories_nodes categories_segments categories_sizes "
            "default_left id leaf_child_counts leaf_weights left_children loss_changes parents "
            "right_children split_conditions split_indices split_type sum_hessian tree_param",
        ),
        "a tree's parameters": (
            [tree["tree_param"] for tree in trees],
            "num_deleted num_feature num_nodes size_leaf_vector",
        ),
    }
    for where, (found, known) in parts.items():
        only_known(found, known, where)
    kinds = np.unique(np.concatenate([tree.get("split_type", []) for tree in trees]))
    only_known([[f"{kind:g}" for kind in kinds]], "0 1", "split_type")  # numeric, categorical


def _feature_name(label: Any) -> str:
    return " ".join(map(str, label)) if isinstance(label, tuple) else str(label)  # a MultiIndex


def _highest_codes(nodes: Nodes) -> dict[int, int]:
    highest: dict[int, int] = {}
    for node, codes in nodes.categories.items():
        column = int(nodes.input[node])
        highest[column] = int(codes.max(initial=highest.get(column, -1)))
    return highest


def just_below(threshold: Array) -> Array:
    """XGBoost asks x < threshold, which is x <= the number just below it."""
    return np.nextafter(threshold, -np.inf)


def _intercept(base_score: str, link: str | None, n_outputs: int) -> Array:
    """The base score is stored as a prediction; undo the link to get a margin."""
    score = np.array(base_score.strip("[]").split(","), dtype=np.float32).astype(float)
    if link == "logistic":
        score = np.clip(score, np.float32(1e-6), 1 - np.float32(1e-6))  # as XGBoost does
        score = np.log(score / (1 - score))
    elif link == "exp":
        score = np.log(score)
    elif link == "expm1":
        score = np.log1p(score)
    elif link == "stacked":  # each expectile is the one before, plus 1e-6, plus a softplus
        gaps = np.maximum(np.diff(score) - 1e-6, 1e-6)
        score = np.append(score[0], gaps + np.log(-np.expm1(-gaps)))
    return np.broadcast_to(score, n_outputs).copy()


def _rounds(forest: dict[str, Any], groups: int) -> Array:
    n_trees = len(forest["trees"])
    if "iteration_indptr" not in forest:
        parallel = int(forest["gbtree_model_param"].get("num_parallel_tree", 1))
        return np.arange(n_trees) // max(groups * parallel, 1)
    return np.searchsorted(forest["iteration_indptr"], np.arange(n_trees), side="right") - 1


def _read_nodes(trees: list[dict[str, Any]]) -> Nodes:
    sizes = [int(tree["tree_param"]["num_nodes"]) for tree in trees]

    def joined(key: str, dtype: type) -> Array:
        if [len(tree[key]) for tree in trees] != sizes:
            raise damaged(f"a tree's {key} has the wrong length")
        return np.concatenate([tree[key] for tree in trees]).astype(dtype)

    def numbers(key: str) -> Array:
        return joined(key, np.float32).astype(float)

    left, right = joined("left_children", np.int64), joined("right_children", np.int64)
    threshold, missing_left = numbers("split_conditions"), joined("default_left", bool)
    width = max(int(trees[0]["tree_param"]["size_leaf_vector"]), 1)
    value = threshold[:, None] if width == 1 else _vector_leaves(trees, width)

    categories = {}
    for tree, root in zip(trees, np.cumsum(sizes) - sizes, strict=True):
        keys = ("categories_nodes", "categories_segments", "categories_sizes")
        for node, start, size in zip(*(tree.get(key, ()) for key in keys), strict=True):
            codes = np.asarray(tree["categories"][start : start + size], dtype=np.int64)
            if len(codes) != size or (codes < 0).any():
                raise damaged("a split's categories are incomplete")
            if left[root + node] != -1:
                categories[int(root + node)] = codes
    # XGBoost sends the listed categories right. Here they always go left, so swap the children.
    listed = np.array(list(categories), dtype=np.int64)
    left[listed], right[listed] = right[listed], left[listed]
    missing_left[listed] = ~missing_left[listed]
    threshold = threshold.copy()
    threshold[listed] = 0

    has_statistics = "sum_hessian" in trees[0]  # XGBoost 2 keeps none for vector leaves
    return build_nodes(
        sizes,
        left,
        right,
        pruned=sum(int(tree["tree_param"].get("num_deleted", 0)) for tree in trees),
        input=joined("split_indices", np.int64),
        threshold=threshold,
        cut=just_below(threshold),
        missing_left=missing_left,
        value=value,
        categories=categories,
        cover=numbers("sum_hessian") if has_statistics else None,
        gain=numbers("loss_changes") if has_statistics else None,
    )


def _vector_leaves(trees: list[dict[str, Any]], width: int) -> Array:
    values = []
    for tree in trees:
        if "leaf_weights" in tree:  # a leaf's right link is then its row in this table
            table = np.reshape(tree["leaf_weights"], (-1, width))
            is_leaf = np.equal(tree["left_children"], -1)
            values.append(table[np.where(is_leaf, tree["right_children"], 0)])
        else:
            values.append(np.reshape(tree["base_weights"], (-1, width)))
    return np.concatenate(values).astype(np.float32).astype(float)
