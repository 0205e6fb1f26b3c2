"""XGBoost's text and JSON dumps: the trees alone, with no intercept and no list of features."""

import json
import re
from functools import partial
from typing import Any

import numpy as np

from ...errors import MAX_FEATURES, damaged, only_known, within_limit
from ...model.ensemble import Ensemble, Intake
from ...model.nodes import Array, build_nodes
from .labels import encode
from .read_json import just_below

_SPLIT = re.compile(
    r"(?P<nodeid>\d+):\[(?P<question>.*)\] yes=(?P<yes>\d+),no=(?P<no>\d+)"
    r"(,missing=(?P<missing>\d+))?(,gain=(?P<gain>[^,]+),cover=(?P<cover>[^,]+))?"
)
_LEAF = re.compile(r"(?P<nodeid>\d+):leaf=(?P<leaf>\[.*\]|[^,]+)(,cover=(?P<cover>[^,]+))?")

_NO_INTERCEPT = (
    "A dump holds no intercept (base_score), so it cannot predict. "
    "Load the fitted model, or the file that save_model writes."
)

_NODE_FIELDS = "nodeid depth split split_condition yes no missing children leaf gain cover"

Node = dict[str, Any]  # with the keys of the JSON dump


def read_text(text: str) -> Ensemble:
    trees: list[list[Node]] = []
    for number, line in enumerate(text.split("\n"), start=1):
        line = line.strip()
        if not line or re.fullmatch(r"booster\[\d+\]:?", line):
            continue
        if not (match := _SPLIT.fullmatch(line) or _LEAF.fullmatch(line)):
            raise damaged(f"line {number} is neither a split nor a leaf: {line[:60]!r}")
        node: Node = {key: part for key, part in match.groupdict().items() if part is not None}
        if "leaf" in node:
            node["leaf"] = node["leaf"].strip("[]").split(",")
        else:
            node |= _question(node["question"], has_condition="missing" in node)
        if node["nodeid"] == "0":
            trees.append([])
        trees[-1].append(node)
    if len(re.findall(r"^\s*booster\[", text, re.MULTILINE)) > len(trees):
        raise damaged("a tree has a heading and no nodes")
    return _assemble(trees)


def _question(text: str, has_condition: bool) -> Node:
    """`age<30`, `city:{1,4}` or, for a column of booleans, the bare name."""
    condition: Any = "nan"
    if has_condition and text.endswith("}"):
        text, listed = text[:-1].rsplit(":{", 1)
        condition = listed.split(",") if listed else []
    elif has_condition:
        text, condition = text.rsplit("<", 1)
    escapes = r'\\(["\\bfnrt]|u00[01][0-9a-f])'
    name = re.sub(escapes, lambda escape: json.loads(f'"{escape[0]}"'), text)
    return {"split": name, "split_condition": condition}


def read_json(document: list[Node]) -> Ensemble:
    trees = [[root] for root in document]
    for tree in trees:
        for node in tree:
            tree.extend(node.get("children", []))
        only_known(tree, _NODE_FIELDS, "a node")
    return _assemble(trees)


def _assemble(trees: list[list[Node]]) -> Ensemble:
    links = []
    for tree in trees:
        tree.sort(key=lambda node: int(node["nodeid"]))
        place = {int(node["nodeid"]): i for i, node in enumerate(tree)}
        outside = len(tree)
        links += [
            [place.get(int(node[side]), outside) if side in node else -1 for side in ("yes", "no")]
            for node in tree
        ]
    nodes = [node for tree in trees for node in tree]
    names = _feature_names([str(node["split"]) for node in nodes if "yes" in node])
    column = {name: i for i, name in enumerate(names)}
    conditions = [node.get("split_condition", "nan") for node in nodes]
    categories = {i: np.array(c, np.int64) for i, c in enumerate(conditions) if isinstance(c, list)}
    threshold = _float32([0 if i in categories else c for i, c in enumerate(conditions)])
    overflowed = [condition in (-(2**31), str(-(2**31))) for condition in conditions]
    threshold[overflowed] = np.nan  # what a dump prints for an integer beyond 32 bits
    is_leaf = np.array(["yes" not in node for node in nodes])
    leaves = _float32([node["leaf"] for node in nodes if "yes" not in node])
    value = np.zeros((len(nodes), leaves.size // len(leaves)))
    value[is_leaf] = leaves.reshape(len(leaves), -1)
    statistics = {}
    if any("cover" in node for node in nodes):
        statistics["cover"] = _float32([node["cover"] for node in nodes])
        statistics["gain"] = _float32([node["gain"] if "yes" in node else 0 for node in nodes])
    left, right = np.array(links).T
    return Ensemble(
        library="XGBoost",
        feature_names=names,
        nodes=build_nodes(
            [len(tree) for tree in trees],
            left,
            right,
            pruned=0,
            id=np.array([int(node["nodeid"]) for node in nodes], dtype=np.int64),
            input=np.array([column[str(node["split"])] if "yes" in node else -1 for node in nodes]),
            threshold=threshold,
            cut=just_below(threshold),
            missing_left=np.array([node.get("missing") == node.get("yes") for node in nodes]),
            value=value,
            categories=categories,
            **statistics,
        ),
        intercept=np.full(value.shape[1], np.nan),
        tree_output=np.zeros(len(trees), dtype=np.int64),
        tree_weight=np.ones(len(trees)),
        tree_round=None,
        stored_rounds=None,
        intake=Intake(partial(encode, {}, {})),
        comparison="<",
        cannot_predict=_NO_INTERCEPT,
    )


def _feature_names(used: list[str]) -> list[str]:
    """f0 up to the highest number in use or, for other names, those in use as they appear."""
    names = list(dict.fromkeys(used))
    if names and all(re.fullmatch(r"f(0|[1-9][0-9]*)", name) for name in names):
        count = within_limit(max(int(name[1:]) for name in names) + 1, MAX_FEATURES, "features")
        return [f"f{i}" for i in range(count)]
    return names


def _float32(numbers: list[Any]) -> Array:
    return np.array(numbers, dtype=float).astype(np.float32).astype(float)
