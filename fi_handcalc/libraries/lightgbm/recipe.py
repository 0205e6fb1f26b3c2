"""LightGBM's training settings, as `replay` needs them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ...errors import HandCalcError, cannot_replay
from ...model.ensemble import Ensemble
from ...model.nodes import Array, Nodes
from ...model.recipe import Recipe
from ..settings import given_settings, number_in

_LOSSES = {
    "regression": "squared",
    "binary": "logistic",
    "multiclass": "softmax",
    "poisson": "poisson",
}
_ALIASES = {
    "learning_rate": "eta shrinkage_rate",
    "lambda_l1": "reg_alpha l1_regularization",
    "lambda_l2": "reg_lambda lambda l2_regularization",
    "max_delta_step": "max_tree_output max_leaf_output",
    "bagging_fraction": "subsample sub_row bagging",
    "bagging_freq": "subsample_freq",
    "boosting": "boosting_type boost",
    "is_unbalance": "unbalance unbalanced_sets",
    "monotone_constraints": "mc monotone_constraint monotonic_cst",
    "pos_bagging_fraction": "pos_sub_row pos_subsample pos_bagging",
    "neg_bagging_fraction": "neg_sub_row neg_subsample neg_bagging",
    "feature_contri": "feature_contrib fc fp feature_penalty",
}
_GAIN_PENALTIES = ("feature_contri", "cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled")
_NAME_OF = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}


def is_on(switch: Any) -> bool:
    return str(switch).lower() in ("true", "+")


def recipe(
    stored: dict[str, str] | None,
    n_bins: dict[int, int],
    class_weight: Any,
    model: Ensemble,
    params: Mapping[str, Any] | None,
) -> Recipe:
    """The first three come from the source: its parameters, bins and an estimator's weights."""
    objective = model.response.objective
    if objective not in _LOSSES or model.response.link == "signed square":
        raise cannot_replay(f"its objective is {objective}, not plain {', '.join(_LOSSES)}")
    if stored is None and params is None:
        raise HandCalcError(
            "This LightGBM file does not keep its training parameters. Pass them, as in "
            "params={'learning_rate': 0.05}, or params={} if it was trained with the defaults."
        )
    settings: dict[str, Any] = (stored or {}) | given_settings(params, _NAME_OF)
    if obstacle := _obstacle(model, settings):
        raise cannot_replay(obstacle)

    number = partial(number_in, settings)
    loss, classes = _LOSSES[objective], model.n_outputs
    hessian_factor = {
        "softmax": classes / max(classes - 1, 1),
        "poisson": float(np.exp(number("poisson_max_delta_step", 0.7))),
    }
    return Recipe(
        loss=loss,
        learning_rate=number("learning_rate", 0.1),
        l1=number("lambda_l1"),
        l2=number("lambda_l2"),
        max_step=max(number("max_delta_step"), 0),
        hessian_factor=hessian_factor.get(loss, 1.0),
        positive_weight=number("scale_pos_weight", 1) if loss == "logistic" else 1,
        balance_classes=loss == "logistic" and number("is_unbalance") > 0,
        class_weight=settings.get("class_weight", class_weight),
        start_from_labels=number("boost_from_average", 1) > 0,
        extra_l2=_extra_l2(model.nodes, n_bins, settings),
        idle_stumps=True,
    )


def _obstacle(model: Ensemble, settings: dict[str, Any]) -> str | None:
    """Why this training cannot be retraced, if it cannot."""
    number = partial(number_in, settings)
    fractions = [number(f"{side}bagging_fraction", 1) for side in ("", "pos_", "neg_")]
    bags = number("bagging_freq") > 0 and min(fractions) < 1
    uses_goss = "goss" in (settings.get("boosting"), settings.get("data_sample_strategy"))
    if settings.get("boosting") == "dart":
        return "DART dropped trees at random while it trained"
    if bags or uses_goss or model.averaged:
        return (
            "row sampling (bagging, GOSS or forest mode) showed each tree a random part of the rows"
        )
    if "1" in str(settings.get("monotone_constraints", "")):
        return "monotone constraints bend its leaf values"
    if number("path_smooth") > 0:
        return "path_smooth bends its leaf values"
    if number("use_quantized_grad") > 0:
        return "use_quantized_grad rounded its gradients at random"
    if number("cegb_penalty_split") > 0 or any(settings.get(name) for name in _GAIN_PENALTIES):
        return "its gains include penalties (feature_contri or cegb)"
    return None


def _extra_l2(nodes: Nodes, n_bins: dict[int, int], settings: dict[str, Any]) -> Array:
    """The children of a split among many categories are held back by cat_l2 as well."""
    extra = np.zeros(len(nodes.tree))
    for split in nodes.categories:
        if n_bins.get(nodes.input[split], 0) > number_in(settings, "max_cat_to_onehot", 4):
            children = [nodes.left[split], nodes.right[split]]
            extra[children] = number_in(settings, "cat_l2", 10)
    return extra
