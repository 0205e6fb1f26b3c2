import json
from typing import Any

import numpy as np
import pandas as pd
from xgboost import DMatrix

from .. import datasets
from ..marking import Case, Exercise, FunctionExercise
from .models import digits_booster

Tree = dict[str, dict[str, Any]]


def margin() -> Exercise:
    row = datasets.digits()[0].iloc[[7]]
    first, second = _leaves(row)
    return Exercise(
        answer=digits_booster().predict(DMatrix(row))[0],
        by_hand=0.5 + first + second,
        decimals=3,
        tolerance=5e-4,  # the leaves may have been rounded before they were added
        hint="Follow row 7 to one leaf in each tree. Add both leaves, and the base score.",
        mistakes={
            first + second: "Those are the right leaves. Every row also starts at the base score.",
            0.5 + first: "That is the margin after tree 0. Add a leaf from tree 1.",
            0.5 + 0.1 * (first + second): "The leaves already include the learning rate.",
            0.5 + (first + second) / 2: "Boosted trees are added up, not averaged.",
        },
        working="In tree 0, f52 = 1 is below 5.5 and f29 = 15 is not below 12.5, which leads to "
        "node 4. In tree 1, f52 is below 7.5 and f27 = 8 is not below 1.5, which leads to node 4 "
        f"again. With the base score, that is 0.5 + {first:.4f} + {second:.4f}.",
    )


def tie() -> Exercise:
    row = datasets.digits()[0].iloc[[7]]
    tied = row.assign(f52=5.5)
    first, second = _leaves(tied)
    return Exercise(
        answer=digits_booster().predict(DMatrix(tied))[0],
        by_hand=0.5 + first + second,
        decimals=3,
        tolerance=5e-4,  # the leaves may have been rounded before they were added
        hint="Walk both trees again with f52 = 5.5. Their roots have different thresholds.",
        mistakes={
            0.5 + sum(_leaves(row)): "The root asks whether f52 is strictly below 5.5. Is it?",
            first + second: "Those are the right leaves. Add the base score.",
        },
        working="XGBoost's question is a strict <, so a tie answers no. In tree 0 the row goes to "
        "node 2, and with f36 = 15 on to node 6. In tree 1, 5.5 is still below 7.5, so nothing "
        f"changes. That is 0.5 + {first:.4f} + {second:.4f}.",
    )


def walk() -> FunctionExercise:
    X, y = datasets.digits()
    blanked = X.assign(f52=X["f52"].mask(y == 0), f29=X["f29"].mask(y == 9))
    shallow, deep = digits_booster(1), digits_booster(1, DMatrix(blanked, y), max_depth=4)
    trials = {
        "row 4 in the lesson's tree 0": (shallow, X.iloc[[4]]),
        "a row exactly on the root's threshold": (shallow, X.iloc[[7]].assign(f52=5.5)),
        "a row whose f52 is missing": (shallow, X.iloc[[4]].assign(f52=np.nan)),
        "a row with a 0, which is not a missing value": (deep, X.iloc[[0]].assign(f52=0.0)),
        "a complete row in a deeper tree": (deep, blanked.iloc[[3]]),
        "a row with a missing value in a deeper tree": (deep, blanked.iloc[[0]]),
    }
    cases = [
        Case(words, (_parsed(model)[0], _as_dict(row)), model.predict(DMatrix(row))[0] - 0.5)
        for words, (model, row) in trials.items()
    ]

    def missing_goes(side: str) -> Any:
        return lambda tree, row: my_walk(
            {key: node | {"missing": node.get(side)} for key, node in tree.items()}, row
        )

    def tie_goes_left(tree: Tree, row: dict[str, Any]) -> float:
        return my_walk(tree, {name: v if v is None else v - 1e-9 for name, v in row.items()})

    def zero_is_missing(tree: Tree, row: dict[str, Any]) -> float:
        return my_walk(tree, {name: value or None for name, value in row.items()})

    each_its_own = 'Each split has its own side for a missing value: node["missing"].'
    return FunctionExercise(
        answer=my_walk,
        cases=cases,
        hint="Start from the lesson's `walk`, and test for None before you compare.",
        mistakes={
            missing_goes("yes"): f"A missing value does not always answer yes. {each_its_own}",
            missing_goes("no"): f"A missing value does not always answer no. {each_its_own}",
            zero_is_missing: "A pixel of 0 is not missing. Test with `value is None`.",
            tie_goes_left: "XGBoost asks <, not <=.",
        },
        working="A row now has three possible answers, and each is the key of a child. The test "
        "for a missing value has to come first, because None cannot be compared with a number.",
    )


def my_walk(tree: Tree, row: dict[str, Any]) -> float:
    node = tree["0"]
    while "leaf" not in node:
        value = row[node["feature"]]
        if value is None:
            answer = "missing"
        elif value < node["below"]:
            answer = "yes"
        else:
            answer = "no"
        node = tree[node[answer]]
    return node["leaf"]


def _parsed(booster: Any) -> list[Tree]:
    def flattened(node: dict[str, Any]) -> Tree:
        if "leaf" in node:
            return {str(node["nodeid"]): {"leaf": node["leaf"]}}
        split = {"feature": node["split"], "below": node["split_condition"]}
        children = {answer: str(node[answer]) for answer in ("yes", "no", "missing")}
        left, right = map(flattened, node["children"])
        return {str(node["nodeid"]): split | children} | left | right

    return [flattened(json.loads(text)) for text in booster.get_dump(dump_format="json")]


def _as_dict(row: pd.DataFrame) -> dict[Any, Any]:
    return {name: None if np.isnan(value) else value for name, value in row.iloc[0].items()}


def _leaves(row: pd.DataFrame) -> list[float]:
    return [my_walk(tree, _as_dict(row)) for tree in _parsed(digits_booster())]
