"""What LightGBM's text and JSON formats mean, once either is parsed."""

from functools import partial
from typing import Any

import numpy as np

from ...errors import MAX_OUTPUTS, damaged, within_limit
from ...model.ensemble import Derived, Ensemble, Intake, Response
from ...model.nodes import Array
from ..labels import distinct
from .labels import encode
from .recipe import recipe
from .trees import blank_zero, read_nodes

_LINKS = {
    "logistic": "binary cross_entropy xentropy multiclassova",
    "softmax": "multiclass",
    "exp": "poisson gamma tweedie",
    "softplus": "cross_entropy_lambda xentlambda",
    "identity": "regression regression_l1 huber fair quantile mape lambdarank rank_xendcg",
}
_LINK_OF = {objective: link for link, names in _LINKS.items() for objective in names.split()}


def assemble(
    header: dict[str, Any],
    n_leaves: Array,
    fields: dict[str, Array],
    categories: list[Array],
    class_weight: Any = None,
) -> Ensemble:
    """Build the model from the fields of all trees, joined, under the text format's names.

    `categories` has the codes that go left at each categorical split, in order.
    """
    names = [str(name) for name in header["feature_names"]]
    if len(names) != int(header["max_feature_idx"]) + 1:
        raise damaged("it does not have a name for each feature")
    n_outputs = within_limit(int(header["num_tree_per_iteration"]), MAX_OUTPUTS, "outputs")
    if n_outputs < 1 or len(n_leaves) % n_outputs or n_leaves.min() < 1:
        raise damaged("its last round is incomplete")
    nodes, blanked = read_nodes(n_leaves, fields, categories, len(names))
    used = set(fields["split_feature"].tolist())

    n_rounds, averaged = len(n_leaves) // n_outputs, bool(header["average_output"])
    n_bins: dict[int, int] = header["category_bins"]
    labels = [distinct(each) for each in header["pandas_categorical"] or []]
    cannot_predict = None
    if header["is_linear"]:
        cannot_predict = (
            "The leaves hold linear models (linear_tree), which are not read, so this model "
            "cannot predict here. `importances` and `splits` still work."
        )
    return Ensemble(
        library="LightGBM",
        feature_names=names,
        nodes=nodes,
        intercept=np.zeros(n_outputs),
        tree_output=np.arange(len(n_leaves)) % n_outputs,
        tree_weight=np.full(len(n_leaves), 1 / n_rounds if averaged else 1.0),
        tree_round=np.arange(len(n_leaves)) // n_outputs,
        stored_rounds=n_rounds,
        intake=Intake(
            partial(encode, labels, n_bins, used),
            dtype=np.float64,
            named=any(name != f"Column_{i}" for i, name in enumerate(names)),
            spell=_feature_name,
        ),
        response=_response(header.get("objective") or "custom"),
        derived=tuple(Derived(names[c], (c,), (c,), blank_zero) for c in blanked),
        averaged=averaged,
        cannot_predict=cannot_predict,
        recipe=partial(recipe, header.get("parameters"), n_bins, class_weight),
    )


def _response(line: str) -> Response:
    """Read a line such as `binary sigmoid:1` or `regression sqrt`."""
    objective, *options = line.split()
    slopes = [
        float(each.removeprefix("sigmoid:")) for each in options if each.startswith("sigmoid:")
    ]
    return Response(
        objective,
        "signed square" if "sqrt" in options else _LINK_OF.get(objective),
        slope=slopes[0] if slopes else 1.0,
        classifies=objective in ("binary", "multiclass", "multiclassova"),
        predicts_y=objective not in ("lambdarank", "rank_xendcg"),
    )


def _feature_name(label: Any) -> str:
    return str(label).replace(" ", "_")
