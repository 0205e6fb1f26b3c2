"""What each of XGBoost's objectives does to a margin, and so what its base score means."""

import numpy as np

from ...model.ensemble import Response
from ...model.nodes import Array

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


def response_of(objective: str, version: list[int]) -> Response:
    link = _LINK_OF.get(objective)
    if objective == "reg:quantileerror" and version >= [3, 4]:
        link = "sorted"  # so that quantiles never cross
    return Response(
        objective,
        link,
        classifies=objective.startswith(("binary:", "multi:")),
        predicts_y=not objective.startswith(("rank:", "survival:cox")),
        dtype=np.float32,
    )


def intercept_of(base_score: str, link: str | None, n_outputs: int) -> Array:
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
