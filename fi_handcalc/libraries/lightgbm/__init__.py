"""All that is particular to LightGBM."""

from typing import Any

from ...errors import HandCalcError
from ...model.ensemble import Ensemble
from ...model.nodes import Nodes
from ..record import Library
from ..text import START
from . import read_json, read_text, refit
from .answers import answers_for


def _read_document(document: Any) -> Ensemble | None:
    match document:
        case {"tree_info": _}:
            return read_json.read(document)
        case {"boosters": [*_]}:
            raise HandCalcError(
                "This is LightGBM's CVBooster, with a model for each fold. "
                "Pass one of lightgbm.CVBooster(model_file=path).boosters."
            )
    return None


def _node_name(nodes: Nodes, node: int, child_numbers: bool) -> str:
    """LightGBM numbers its splits and its leaves apart."""
    n_splits = nodes.is_split[nodes.tree == nodes.tree[node]].sum()
    if nodes.id[node] < n_splits:
        return f"S{nodes.id[node]}"
    leaf = nodes.id[node] - n_splits
    return f"L{leaf} (child −{leaf + 1})" if child_numbers else f"L{leaf}"


LIGHTGBM = Library(
    name="LightGBM",
    package="lightgbm",
    model_classes=("Booster", "LGBMModel"),
    read_fitted=read_text.read_fitted,
    wrappers={
        "boosters": "holds a model for each fold. Pass one of its boosters.",  # a CVBooster
        "getNativeModel": "only wraps the model. Pass its getNativeModel().",  # on Spark
    },
    read_document=_read_document,
    json_keys=("tree_info", "max_feature_idx"),
    text_formats={START + rb"tree[ \t]*[\r\n]": read_text.read},
    main_measure="total_gain",
    node_name=_node_name,
    refit=refit,
    answers=answers_for,
)
