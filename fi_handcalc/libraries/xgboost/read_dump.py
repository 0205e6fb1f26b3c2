"""XGBoost's text and JSON dumps: the trees alone, with no intercept and no list of features."""

import json
import re
from functools import partial
from typing import Any

import numpy as np

from ...errors import MAX_FEATURES, damaged, only_known, within_limit
from ...model.ensemble import Ensemble, Intake
from ...model.nodes import Array, Nodes, build_nodes
from .labels import encode
from .trees import just_below

_SPLIT = re.compile(
    r"(?P<nodeid>\d+):\[(?P<question>.*)\] yes=(?P<yes>\d+),no=(?P<no>\d+)"
    r"(,missing=(?P<missing>\d+))?(,gain=(?P<gain>[^,]+),cover=(?P<cover>[^,]+))?"
)
_LEAF = re.compile(r"(?P<nodeid>\d+):leaf=(?P<leaf>\[.*\]|[^,]+)(,cover=(?P<cover>[^,]+))?")

_NO_INTERCEPT = (
    "A dump holds no intercept (base_score), so it cannot predict. "
    "Load the fitted model, or the file that save_model writes."
)

_OVERFLOWED = (-(2**31), str(-(2**31)))  # what a dump prints for an integer beyond 32 bits
_NODE_FIELDS = "nodeid depth split split_condition yes no missing children leaf gain cover"

Node = dict[str, Any]  # with the keys of the JSON dump


def read_text(text: str) -> Ensemble:
    trees: list[list[Node]] = []
    for number, line in enumerate(text.split("\n"), start=1):
        line = line.strip()
        if not line or re.fullmatch(r"booster\[\d+\]:?", line):
            continue
        node = parse_line(line)
        if node is None:
            raise damaged(f"line {number} is neither a split nor a leaf: {line[:60]!r}")
        if node["nodeid"] == "0":
            trees.append([])
        trees[-1].append(node)
    if len(re.findall(r"^\s*booster\[", text, re.MULTILINE)) > len(trees):
        raise damaged("a tree has a heading and no nodes")
    return _assemble(trees)


def parse_line(line: str) -> Node | None:
    """Read `0:[age<30] yes=1,no=2,missing=1` or `1:leaf=0.5`, as lesson 01 does."""
    match = _SPLIT.fullmatch(line) or _LEAF.fullmatch(line)
    if not match:
        return None
    node: Node = {key: part for key, part in match.groupdict().items() if part is not None}
    if "leaf" in node:
        node["leaf"] = node["leaf"].strip("[]").split(",")  # a value for each output
    else:
        node |= _question(node["question"], has_condition="missing" in node)
    return node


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
        for node in tree:  # the list grows as it is read, until it holds every node
            tree.extend(node.get("children", []))
        only_known(tree, _NODE_FIELDS, "a node")
    return _assemble(trees)


def _assemble(trees: list[list[Node]]) -> Ensemble:
    for tree in trees:
        tree.sort(key=lambda node: int(node["nodeid"]))
    names = _feature_names([str(node["split"]) for tree in trees for node in tree if "yes" in node])
    nodes = _nodes(trees, names)
    return Ensemble(
        library="XGBoost",
        feature_names=names,
        nodes=nodes,
        intercept=np.full(nodes.value.shape[1], np.nan),
        tree_output=np.zeros(len(trees), dtype=np.int64),
        tree_weight=np.ones(len(trees)),
        tree_round=None,
        stored_rounds=None,
        intake=Intake(partial(encode, {}, {})),
        comparison="<",
        cannot_predict=_NO_INTERCEPT,
    )


def _nodes(trees: list[list[Node]], names: list[str]) -> Nodes:
    nodes = [node for tree in trees for node in tree]
    left, right = np.array([pair for tree in trees for pair in _children(tree)]).T
    column = {name: i for i, name in enumerate(names)}
    threshold, categories = _conditions(nodes)
    statistics = {}
    if any("cover" in node for node in nodes):  # dumped with_stats
        statistics["cover"] = _float32([node["cover"] for node in nodes])
        statistics["gain"] = _float32([node["gain"] if "yes" in node else 0 for node in nodes])
    return build_nodes(
        [len(tree) for tree in trees],
        left,
        right,
        pruned=0,
        id=np.array([int(node["nodeid"]) for node in nodes], dtype=np.int64),
        input=np.array([column[str(node["split"])] if "yes" in node else -1 for node in nodes]),
        threshold=threshold,
        cut=just_below(threshold),
        missing_left=np.array([node.get("missing") == node.get("yes") for node in nodes]),
        value=_values(nodes),
        categories=categories,
        **statistics,
    )


def _children(tree: list[Node]) -> list[list[int]]:
    """Where each node's two children are in the list. Pruning leaves gaps in their numbers."""
    place = {int(node["nodeid"]): i for i, node in enumerate(tree)}

    def child(node: Node, answer: str) -> int:
        if answer not in node:
            return -1
        return place.get(int(node[answer]), len(tree))  # past the end, for build_nodes to refuse

    return [[child(node, "yes"), child(node, "no")] for node in tree]


def _conditions(nodes: list[Node]) -> tuple[Array, dict[int, Array]]:
    """Each node's threshold, and the codes of those that list categories instead."""
    thresholds, categories = [], {}
    for i, node in enumerate(nodes):
        condition = node.get("split_condition", "nan")
        if isinstance(condition, list):
            categories[i] = np.array(condition, np.int64)
            condition = 0
        elif condition in _OVERFLOWED:
            condition = "nan"
        thresholds.append(condition)
    return _float32(thresholds), categories


def _values(nodes: list[Node]) -> Array:
    is_leaf = np.array(["yes" not in node for node in nodes])
    leaves = _float32([node["leaf"] for node in nodes if "yes" not in node])
    leaves = leaves.reshape(len(leaves), -1)
    values = np.zeros((len(nodes), leaves.shape[1]))
    values[is_leaf] = leaves
    return values


def _feature_names(used: list[str]) -> list[str]:
    """f0 up to the highest number in use or, for other names, those in use as they appear."""
    names = list(dict.fromkeys(used))
    if names and all(re.fullmatch(r"f(0|[1-9][0-9]*)", name) for name in names):
        count = within_limit(max(int(name[1:]) for name in names) + 1, MAX_FEATURES, "features")
        return [f"f{i}" for i in range(count)]
    return names


def _float32(numbers: list[Any]) -> Array:
    return np.array(numbers, dtype=float).astype(np.float32).astype(float)
