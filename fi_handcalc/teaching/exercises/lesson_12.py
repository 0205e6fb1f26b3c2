from typing import Any

import numpy as np
import pandas as pd
import xgboost
from lightgbm import LGBMRegressor
from sklearn.inspection import partial_dependence

from .. import datasets
from ..marking import Case, Exercise, FunctionExercise
from .models import LIGHTGBM


def other_town() -> Exercise:
    four = pd.DataFrame({"high": [0, 0, 1, 1], "lift": [0, 1, 0, 1]})
    rent = np.array([90, 94, 70, 106])
    exact = {"max_depth": 2, "eta": 1, "reg_lambda": 0, "tree_method": "exact", "nthread": 1}
    tree = xgboost.train(exact, xgboost.DMatrix(four, rent), 1)
    nothing, high, lift, both = rent.mean(), rent[2:].mean(), rent[1::2].mean(), rent[3]
    together = (both - lift) - (high - nothing)
    return Exercise(
        answer=tree.predict(xgboost.DMatrix(four), pred_interactions=True)[3, 0, 1],
        by_hand=together / 2,
        decimals=0,
        hint="Work out the four coalitions as means of rents: nothing, high, lift and both.",
        mistakes={
            together: "That is the whole difference. Each of the two features gets half.",
            4 * together: "That compares the rents themselves. Use the table of coalitions.",
            2 * together: "Use the coalitions, in which an unknown feature is averaged over.",
            high - nothing + together / 2: "That is the SHAP value of high, with its main effect.",
        },
        working=f"The coalitions are: nothing {nothing:g}, high {high:g}, lift {lift:g}, both "
        f"{both}. Being high adds {high - nothing:g} by itself, and {both - lift:g} once the lift "
        f"is known. The difference is {together:g}, and the interaction value is half of that.",
    )


def dependence() -> FunctionExercise:
    X, y = datasets.rents(rows=300)
    cases = []
    for feature, rounds, place in (("rooms", 20, 3), ("age", 20, 10), ("rooms", 1, 0)):
        model = LGBMRegressor(n_estimators=rounds, **LIGHTGBM).fit(X, y)
        curve = partial_dependence(model, X, [feature])
        value, expected = curve["grid_values"][0][place], curve["average"][0][place]
        words = f"{feature} = {value:g} in a model of {rounds} trees"
        cases.append(Case(words, (model, X, feature, value), expected))

    def matching_rows(model: Any, table: pd.DataFrame, feature: str, value: float) -> float:
        return model.predict(table[table[feature] == value]).mean()

    def mean_row(model: Any, table: pd.DataFrame, feature: str, value: float) -> float:
        return my_dependence(model, table.mean().to_frame().T, feature, value)

    return FunctionExercise(
        answer=my_dependence,
        cases=cases,
        hint="Copy the table, set `copy[feature] = value`, predict, and take the mean.",
        mistakes={
            matching_rows: "Give every row that value. Do not pick the rows that already have it.",
            mean_row: "Take the mean of the predictions, not the prediction of a mean row.",
        },
        working="Every row gets the value and keeps its other features. Picking the rows that "
        "already have it would mix in the effect of whatever goes with it, as area with rooms.",
    )


def my_dependence(model: Any, table: pd.DataFrame, feature: str, value: float) -> float:
    changed = table.copy()
    changed[feature] = value
    return model.predict(changed).mean()


def flat_curve() -> Exercise:
    return Exercise(
        answer="b",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "a": "It is second by mean absolute SHAP value, so it moves predictions a long way.",
            "c": "That would give a U-shaped curve, with the red dots all on one side.",
        },
        working="This is the pattern of `floor`. The same high value pushes some rows up and "
        "others down, and the two cancel in the mean. A coloured dependence plot should show which "
        "feature it interacts with.",
    )
