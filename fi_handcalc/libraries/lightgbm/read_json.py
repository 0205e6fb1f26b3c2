"""The JSON of LightGBM's `dump_model`, rearranged into the fields of the text format."""

from typing import Any

import numpy as np

from ...errors import damaged, no_trees, only_known
from ...model.ensemble import Ensemble
from ...model.nodes import Array
from .assemble import assemble
from .trees import CATEGORICAL, DEFAULT_LEFT, NAN_IS_MISSING, ZERO_IS_MISSING

_MISSING = {"None": 0, "Zero": ZERO_IS_MISSING, "NaN": NAN_IS_MISSING}
_RULES = {"<=": 0, "==": CATEGORICAL}

# Each of these is either read, or follows from those that are, or belongs to a linear tree.
_HEADER_FIELDS = (
    "name version num_class num_tree_per_iteration label_index max_feature_idx objective "
    "average_output feature_names monotone_constraints feature_infos tree_info "
    "feature_importances pandas_categorical"
)
_TREE_FIELDS = "tree_index num_leaves num_cat shrinkage tree_structure"
_NODE_FIELDS = (
    "split_index split_feature split_gain threshold decision_type default_left missing_type "
    "internal_value internal_weight internal_count left_child right_child "
    "leaf_index leaf_value leaf_weight leaf_count leaf_const leaf_features leaf_coeff"
)

Node = dict[str, Any]


def read(document: dict[str, Any]) -> Ensemble:
    if not document["tree_info"]:
        raise no_trees()
    splits: list[Node] = []
    leaves: list[Node] = []
    n_leaves = []
    for tree in document["tree_info"]:
        own_splits, own_leaves = _flatten(tree)
        splits += own_splits
        leaves += own_leaves
        n_leaves.append(len(own_leaves))

    only_known([document], _HEADER_FIELDS, "the header")
    only_known(document["tree_info"], _TREE_FIELDS, "a tree")
    only_known([*splits, *leaves], _NODE_FIELDS, "a node")
    only_known([[str(s["decision_type"]) for s in splits]], " ".join(_RULES), "decision_type")
    only_known([[str(s["missing_type"]) for s in splits]], " ".join(_MISSING), "missing_type")
    header = _header(document, leaves)
    return assemble(header, np.array(n_leaves), _fields(splits, leaves), _categories(splits))


def _flatten(tree: dict[str, Any]) -> tuple[list[Node], list[Node]]:
    """A nested tree's splits and its leaves, each in the order of their numbers."""
    nodes = [tree["tree_structure"]]
    for node in nodes:  # the list grows as it is read, until it holds every node
        if "split_index" in node:
            nodes += [node["left_child"], node["right_child"]]
            if len(nodes) > 2 * tree["num_leaves"]:
                raise damaged("a tree has more nodes than it says")
    splits = [node for node in nodes if "split_index" in node]
    leaves = [node for node in nodes if "split_index" not in node]
    return sorted(splits, key=_number), sorted(leaves, key=_number, reverse=True)


def _fields(splits: list[Node], leaves: list[Node]) -> dict[str, Array]:
    threshold = np.array([0 if _kind(s) & CATEGORICAL else s["threshold"] for s in splits], float)
    threshold[threshold >= 1e300] = np.inf  # JSON has no infinity, so LightGBM writes 1e300 for it
    threshold[threshold <= -1e300] = -np.inf
    fields = {
        "split_feature": np.array([s["split_feature"] for s in splits], np.int64),
        "decision_type": np.array([_kind(s) for s in splits], np.int64),
        "left_child": np.array([_number(s["left_child"]) for s in splits], np.int64),
        "right_child": np.array([_number(s["right_child"]) for s in splits], np.int64),
        "split_gain": np.array([s["split_gain"] for s in splits], float),
        "threshold": threshold,
        "leaf_value": np.array([leaf["leaf_value"] for leaf in leaves], float),
    }
    optional = {"internal_count": splits, "leaf_count": leaves, "leaf_weight": leaves}
    for key, nodes in optional.items():
        if not splits or any(key in node for node in nodes):
            fields[key] = np.array([node.get(key, 0) for node in nodes], float)
    return fields


def _categories(splits: list[Node]) -> list[Array]:
    categories = [
        np.array(str(s["threshold"]).split("||"), np.int64)
        for s in splits
        if _kind(s) & CATEGORICAL
    ]
    if any((codes < 0).any() for codes in categories):
        raise damaged("a split lists a negative category")
    return categories


def _header(document: dict[str, Any], leaves: list[Node]) -> dict[str, Any]:
    infos = document.get("feature_infos", {})
    header = {"pandas_categorical": None, "average_output": False} | document
    header["is_linear"] = any("leaf_const" in leaf for leaf in leaves)
    header["category_bins"] = {
        column: len(infos[name]["values"])
        for column, name in enumerate(document["feature_names"])
        if infos.get(name, {}).get("values")
    }
    return header


def _number(node: Node) -> int:
    """As the text format has it: splits count up from 0, and leaves down from -1."""
    if "split_index" in node:
        return node["split_index"]
    return -node.get("leaf_index", 0) - 1


def _kind(split: Node) -> int:
    default = DEFAULT_LEFT if split["default_left"] else 0
    return _RULES[split["decision_type"]] | default | _MISSING[split["missing_type"]]
