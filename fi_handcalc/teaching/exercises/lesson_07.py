from collections.abc import Callable, Sequence
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor

from .. import datasets
from ..marking import Case, Exercise, FunctionExercise
from .models import LIGHTGBM

Worth = Callable[[Sequence[str]], float]
FLAT = {"area": 75, "rooms": 4, "age": 10}


def game_of_two() -> Exercise:
    worth, _ = _game(FLAT)
    first = worth(["rooms"]) - worth([])
    second = worth(["age", "rooms"]) - worth(["age"])
    return Exercise(
        answer=my_shapley("rooms", ["rooms", "age"], worth),
        by_hand=(first + second) / 2,
        decimals=1,
        hint="Rooms joins either 'nothing' or 'age'. Take the mean of the two changes.",
        mistakes={
            first: "That is its credit when it comes first. There is a second order.",
            second: "That is its credit when it comes after age. There is a second order.",
            first + second: "Those are the right two credits. Take their mean.",
            my_shapley("rooms", list(FLAT), worth): "That is the game of three. Leave area out.",
        },
        working=f"Coming first, rooms earns {worth(['rooms']):.2f} − {worth([]):.2f} = "
        f"{first:.2f}. Coming after age, it earns {worth(['age', 'rooms']):.2f} − "
        f"{worth(['age']):.2f} = {second:.2f}. The Shapley value is their mean.",
    )


def weight() -> Exercise:
    # The weights that turn area's four credits into LightGBM's SHAP value.
    worth, library = _game(FLAT)
    joined: list[list[str]] = [[], ["rooms"], ["age"], ["rooms", "age"]]
    earned = [worth([*known, "area"]) - worth(known) for known in joined]
    rest = np.dot([1 / 6, 1 / 6, 1 / 3], earned[1:])
    return Exercise(
        answer=(library["area"] - rest) / earned[0],
        by_hand=2 / 6,
        decimals=2,
        share=True,
        hint="Area joins nothing when it comes first. Count those rows in the table of orders.",
        mistakes={
            1 / 4: "The plain mean is over the six orders, not over the four coalitions.",
            1 / 6: "That is the weight of one order. Area comes first in more than one.",
        },
        working="Area joins 'nothing' whenever it comes first, which is in 2 of the 6 orders. So "
        "the four coalitions have the weights 1/3, 1/6, 1/6 and 1/3, and not a quarter each.",
    )


def shapley() -> FunctionExercise:
    small = {"area": 30, "rooms": 1, "age": 35}
    trials: dict[str, tuple[str, dict[str, int], int]] = {
        "the area of the lesson's flat": ("area", FLAT, 6),
        "the rooms of a small flat": ("rooms", small, 6),
        "the age, in a model of two features": ("age", {"area": 75, "age": 10}, 6),
        "the area, in a larger tree with four features": ("area", FLAT | {"floor": 9}, 30),
    }
    cases = []
    for words, (feature, flat, leaves) in trials.items():
        worth, library = _game(flat, leaves)
        cases.append(Case(words, (feature, list(flat), worth), library[feature]))

    def over_coalitions(feature: str, features: list[str], worth: Worth) -> float:
        others = [name for name in features if name != feature]
        joined = [known for size in range(len(features)) for known in combinations(others, size)]
        return float(np.mean([worth([*known, feature]) - worth(known) for known in joined]))

    def always_six(feature: str, features: list[str], worth: Worth) -> float:
        return my_shapley(feature, features, worth) * len(list(permutations(features))) / 6

    def comes_first(feature: str, features: list[str], worth: Worth) -> float:
        return worth([feature]) - worth([])

    return FunctionExercise(
        answer=my_shapley,
        cases=cases,
        hint="For each order, find the features before yours, and what adding yours changes.",
        mistakes={
            over_coalitions: "Average over orders. Coalitions do not all have the same weight.",
            always_six: "Only three features have six orders. Divide by the number of orders.",
            comes_first: "That is the credit for coming first. Average over all the orders.",
        },
        working="In each order, the feature earns the worth with it less the worth without it, "
        "given the features that came before. The Shapley value is the mean of those credits.",
    )


def my_shapley(feature: str, features: list[str], worth: Worth) -> float:
    earned = []
    for order in permutations(features):
        before = list(order[: order.index(feature)])
        earned.append(worth(before + [feature]) - worth(before))
    return sum(earned) / len(earned)


def _game(flat: dict[str, int], leaves: int = 6) -> tuple[Worth, pd.Series]:
    """The estimate for any known features of `flat`, and LightGBM's SHAP values for it."""
    X, y = datasets.rents()
    X["floor"] = np.random.RandomState(1).randint(1, 11, len(X))
    if "floor" in flat:
        y = y + X["floor"] * X["area"] / 10
    model = LGBMRegressor(n_estimators=1, num_leaves=leaves, learning_rate=1, **LIGHTGBM)
    root = model.fit(X[list(flat)], y).booster_.dump_model()["tree_info"][0]["tree_structure"]

    def worth(known: Sequence[str], node: dict[str, Any] = root) -> float:
        if "leaf_value" in node:
            return node["leaf_value"]
        left, right = node["left_child"], node["right_child"]
        feature = list(flat)[node["split_feature"]]
        if feature in known:
            share = flat[feature] <= node["threshold"]
        else:
            share = left.get("leaf_count", left.get("internal_count")) / node["internal_count"]
        return share * worth(known, left) + (1 - share) * worth(known, right)

    contributions = model.predict(pd.DataFrame([flat]), pred_contrib=True)
    return worth, pd.Series(np.ravel(contributions)[:-1], list(flat))
