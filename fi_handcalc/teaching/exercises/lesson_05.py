from typing import Any

import pandas as pd
from catboost import CatBoostRegressor, Pool

from .. import datasets
from ..marking import Exercise


def leaf() -> Exercise:
    flat = pd.DataFrame({"area": [70], "rooms": [4], "age": [10]})
    return Exercise(
        answer=int(_one_tree().calc_leaf_indexes(flat)[0, 0]),
        by_hand=1 + 2,
        decimals=0,
        hint="Answer the three questions. Add 1, 2 and 4 for those that you answered yes.",
        mistakes={
            2: "That counts the yeses. Each question has its own worth: 1, 2 or 4.",
            4: "It is the yeses that count, and CatBoost asks whether a value is above the border.",
            6: "The first question, about area, is the one that is worth 1.",
            7: "Is an age of 10 above 22.5?",
        },
        working="70 is above 52.7, which is worth 1. 4 is above 3.5, which is worth 2. 10 is not "
        "above 22.5, which adds nothing.",
    )


def pair() -> Exercise:
    values = _one_tree().get_leaf_values()
    first, second = round(values[0], 2), round(values[4], 2)
    factor = 235 * 212 / (235 + 212)
    return Exercise(
        answer=factor * (first - second) ** 2,
        decimals=0,
        tolerance=1e-3,  # the drawing rounds the values
        hint="Multiply the weights, divide by their sum, and multiply by the squared difference.",
        mistakes={
            factor * abs(first - second): "Square the difference between the values.",
            factor * (first + second) ** 2: "Both values are negative. Mind the signs.",
            257 * 234 / (257 + 234) * (first - second) ** 2: "Use the pool's weights, 235 and 212.",
        },
        working=f"The weights give 235 × 212 / 447 = {factor:.2f}. The values, {first} and "
        f"{second}, are {first - second:.2f} apart. Square that and multiply. The two leaves "
        "differ in the answer about age, which is why age got all 100.",
    )


def two_reports() -> Exercise:
    X, model = datasets.rents()[0], _one_tree()
    plain = model.get_feature_importance()[2]
    recent = model.get_feature_importance(Pool(X[X["age"] < 10]))[2]
    return Exercise(
        answer="a",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "b": "Look at `pair_score` again: the rents appear nowhere in it.",
            "c": "You worked it out exactly, with no random numbers.",
        },
        working="With a pool, the weights are recounted. If no flat is older than 22.5 years, "
        f"every pair that differs in age has an empty leaf. Our tree gives age {plain:.0f} with "
        f"no pool, and {recent:.0f} with the flats under 10 years old.",
    )


def _one_tree() -> Any:
    quiet = {"thread_count": 1, "silent": True, "allow_writing_files": False}
    model = CatBoostRegressor(iterations=1, depth=3, learning_rate=1, random_strength=0, **quiet)
    return model.fit(*datasets.rents())
