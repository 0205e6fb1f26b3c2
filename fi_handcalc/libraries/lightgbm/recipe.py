"""LightGBM's training settings, as `replay` needs them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ...errors import HandCalcError, cannot_replay
from ...model.ensemble import Ensemble, Recipe
from ..settings import number_in

_LOSSES = {"regression": "squared", "binary": "logistic", "multiclass": "softmax"}
_LOSSES |= {"poisson": "poisson"}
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
_NAME_OF = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}


def recipe(
    stored: dict[str, str] | None,
    n_bins: dict[int, int],
    model: Ensemble,
    params: Mapping[str, Any] | None,
    class_weight: Any = None,
) -> Recipe:
    objective = model.response.objective
    if objective not in _LOSSES or model.response.link == "signed square":
        raise cannot_replay(f"its objective is {objective}, not plain {', '.join(_LOSSES)}")
    if stored is None and params is None:
        raise HandCalcError(
            "This LightGBM file does not keep its training parameters. Pass them, as in "
            "params={'learning_rate': 0.05}, or params={} if it was trained with the defaults."
        )
    given = {_NAME_OF.get(k, k): v for k, v in (params or {}).items() if v is not None}
    settings: dict[str, Any] = (stored or {}) | given
    number = partial(number_in, settings)

    fractions = [number(f"{side}bagging_fraction", 1) for side in ("", "pos_", "neg_")]
    obstacles = {
        "DART dropped trees at random while it trained": settings.get("boosting") == "dart",
        "row sampling (bagging, GOSS or forest mode) showed each tree a random part of the rows": (
            model.averaged
            or (number("bagging_freq") > 0 and min(fractions) < 1)
            or "goss" in (settings.get("boosting"), settings.get("data_sample_strategy"))
        ),
        "monotone constraints bend its leaf values": (
            "1" in str(settings.get("monotone_constraints", ""))
        ),
        "path_smooth bends its leaf values": number("path_smooth") > 0,
        "use_quantized_grad rounded its gradients at random": number("use_quantized_grad") > 0,
        "its gains include penalties (feature_contri or cegb)": number("cegb_penalty_split") > 0
        or any(
            settings.get(name)
            for name in (
                "feature_contri",
                "cegb_penalty_feature_lazy",
                "cegb_penalty_feature_coupled",
            )
        ),
    }
    for cause, applies in obstacles.items():
        if applies:
            raise cannot_replay(cause)

    # The children of a split among many categories are held back by cat_l2 as well.
    nodes, extra_l2 = model.nodes, np.zeros(len(model.nodes.tree))
    for split in nodes.categories:
        if n_bins.get(nodes.input[split], 0) > number("max_cat_to_onehot", 4):
            extra_l2[[nodes.left[split], nodes.right[split]]] = number("cat_l2", 10)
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
        extra_l2=extra_l2,
        idle_stumps=True,
    )
