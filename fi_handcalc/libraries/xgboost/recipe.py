"""XGBoost's training settings, as `replay` needs them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ...errors import HandCalcError, cannot_replay
from ...model.ensemble import Ensemble
from ...model.recipe import Recipe
from ..settings import given_settings, number_in

_LOSSES = {
    "reg:squarederror": "squared",
    "reg:linear": "squared",
    "reg:logistic": "logistic",
    "binary:logistic": "logistic",
    "binary:logitraw": "logistic",
    "multi:softmax": "softmax",
    "multi:softprob": "softmax",
    "count:poisson": "poisson",
}
_ALIASES = {"learning_rate": "eta", "reg_lambda": "lambda", "reg_alpha": "alpha"}


# From version 3.5 on, XGBoost puts these in place of the hessian.
_STAND_INS = {"softmax": lambda p, y: np.abs(p - y), "poisson": lambda mean, y: (2 * mean + y) / 3}


def recipe(
    version: list[int], config: dict[str, Any], model: Ensemble, params: Mapping[str, Any] | None
) -> Recipe:
    """`config` is a booster's configuration or, for a file, only its objective."""
    objective = model.response.objective
    if objective not in _LOSSES:
        raise cannot_replay(f"its objective is {objective}, not one of {', '.join(_LOSSES)}")
    if (model.tree_weight != 1).any():
        raise cannot_replay("DART dropped trees at random while it trained")
    if model.nodes.value.shape[1] > 1:
        raise cannot_replay("its leaves hold several outputs each (multi_output_tree)")
    settings = _settings(config, params)
    number = partial(number_in, settings)
    if number("subsample", 1) < 1:
        raise cannot_replay("row sampling (subsample) showed each tree a random part of the rows")
    if _constrains(settings.get("monotone_constraints", "")):
        raise cannot_replay("monotone constraints bend its leaf values")

    loss = _LOSSES[objective]
    stand_in = _STAND_INS.get(loss) if version >= [3, 5] else None
    default_max_step = 0.7 if loss == "poisson" and not stand_in else 0
    max_step = number("max_delta_step", default_max_step)
    hessian_factors = {"softmax": 2.0, "poisson": float(np.exp(max_step))}
    parallel_trees = np.count_nonzero(model.tree_round == 0) // model.n_outputs
    return Recipe(
        loss=loss,
        learning_rate=number("eta", 0.3) / parallel_trees,
        l1=number("alpha", 0),
        l2=number("lambda", 1),
        max_step=max_step,
        hessian_factor=hessian_factors.get(loss, 1.0),
        hessian=stand_in,
        positive_weight=number("scale_pos_weight", 1),
        l1_in_capped_score=version >= [3, 4],
        min_cover=number("min_child_weight", 1),
    )


def _settings(config: dict[str, Any], params: Mapping[str, Any] | None) -> dict[str, Any]:
    """The booster's settings, then the objective's, then the user's, each overriding the last."""
    booster = config.get("gradient_booster", {})
    if not booster and params is None:
        raise HandCalcError(
            "A saved XGBoost model does not keep its training parameters. Pass them, as in "
            "params={'eta': 0.1, 'lambda': 1}, or params={} if it was trained with the defaults."
        )
    booster = booster.get("gbtree", booster)  # DART wraps an ordinary booster
    settings = dict(booster.get("tree_train_param", {}))
    for part in config["objective"].values():
        if isinstance(part, dict):
            settings |= part
    return settings | given_settings(params, _ALIASES)


def _constrains(constraints: Any) -> bool:
    """Whether any column is held to 1 or -1. They come as text, a sequence or a dict."""
    if isinstance(constraints, dict):
        constraints = list(constraints.values())
    return "1" in str(constraints)
