"""What each of CatBoost's losses does to a margin, and which output belongs to which class."""

import json
from typing import Any

import numpy as np

from ...errors import MAX_OUTPUTS, within_limit
from ...model.ensemble import Response
from ...model.nodes import Array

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


def parsed(entry: Any) -> dict[str, Any]:
    """The export leaves some entries of `model_info` as JSON text."""
    return json.loads(entry) if isinstance(entry, str) else entry or {}


def _class_params(info: dict[str, Any]) -> dict[str, Any]:
    return parsed(info.get("class_params") or info.get("multiclass_params"))  # its older name


def response_of(info: dict[str, Any]) -> Response:
    settings = parsed(info.get("params")) or info  # a sum of models has no `params`
    loss = parsed(settings.get("loss_function")).get("type", "unknown")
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


def for_all_classes(
    value: Array, intercept: Array, info: dict[str, Any], n_classes: int
) -> tuple[Array, Array]:
    """The trees have no output for a class that training never saw. Its margin is -inf."""
    trained = np.array(_class_params(info)["class_to_label"], dtype=np.int64)
    if trained.tolist() == list(range(n_classes)) or n_classes <= trained.max():
        return value, intercept  # in the second case these are labels, and not positions
    all_values, all_intercepts = np.zeros((len(value), n_classes)), np.full(n_classes, -np.inf)
    all_values[:, trained], all_intercepts[trained] = value, intercept
    return all_values, all_intercepts
