from typing import Any

import numpy as np
from xgboost import DMatrix

from ...methods.counting import splits
from ...model.nodes import Array
from .. import datasets
from ..marking import Case, Exercise, FunctionExercise
from .models import digits_booster


def other_root() -> Exercise:
    X, y = datasets.digits()
    g, h, yes = 0.5 - y, np.ones(len(y)), (X["f36"] < 0.5).to_numpy()
    scores = [g[rows].sum() ** 2 / (h[rows].sum() + 1) for rows in (yes, ~yes, yes | ~yes)]
    return Exercise(
        answer=_root(DMatrix(X[["f36"]] >= 0.5, y))["gain"],
        by_hand=scores[0] + scores[1] - scores[2],
        decimals=1,
        tolerance=1e-4,
        hint="Score each side as G² / (H + 1), add the two, and subtract the unsplit score.",
        mistakes={
            scores[0] + scores[1]: "That is the two sides' scores. Subtract the unsplit score.",
            my_split_gain(g, h, yes, 0): "That is the gain with λ = 0. Add 1 to each H.",
            my_split_gain(g, h, yes, 1) / 2: "The stored gain is not halved.",
        },
        working=f"The yes side scores 589.5² / 276 = {scores[0]:.2f}, and the no side "
        f"6582² / 1523 = {scores[1]:.2f}. The unsplit group is the same as in the lesson, and "
        f"scores {scores[2]:.2f}. Add the first two and subtract the third. It is well short of "
        "1803.66, which is why f36 had to wait for the second level.",
    )


def units() -> Exercise:
    X, y = datasets.digits()
    return Exercise(
        answer=_root(DMatrix(X, 10 * y), base_score=5)["gain"] / _root(DMatrix(X, y))["gain"],
        by_hand=10**2,
        decimals=0,
        hint="Every error is ten times as large. What does the score do with G, and with H?",
        mistakes={
            1: "The splits stay the same, but G is in the target's units.",
            10: "G grows ten times, and the score squares it.",
        },
        working="Every G is ten times as large and every H is unchanged, so every score grows by "
        "10². Gain is in the target's units, squared. That is why gains can be compared only "
        "within one model.",
    )


def gain() -> FunctionExercise:
    X, y = datasets.digits()
    high, ones = (y >= 5).astype(int), np.ones(len(y))
    logistic = {"objective": "binary:logistic"}
    trials: dict[str, tuple[Array, Array, Array, float, dict[str, Any]]] = {
        "the lesson's root": (y, 0.5 - y, ones, 1, {}),
        "the root with λ = 0": (y, 0.5 - y, ones, 0, {}),
        "the root with λ = 20": (y, 0.5 - y, ones, 20, {}),
        "the classifier's root": (high, 0.5 - high, ones / 4, 1, logistic),
    }
    cases = []
    for words, (target, g, h, lam, settings) in trials.items():
        root = _root(DMatrix(X, target), reg_lambda=lam, **settings)
        yes = (X[root["feature"]] < root["threshold"]).to_numpy()
        cases.append(Case(words, (g, h, yes, lam), root["gain"]))

    def counts_rows(g: Array, h: Array, yes: Array, lam: float) -> float:
        return my_split_gain(g, ones, yes, lam)

    def ignores_lam(g: Array, h: Array, yes: Array, lam: float) -> float:
        return my_split_gain(g, h, yes, 1)

    def forgets_parent(g: Array, h: Array, yes: Array, lam: float) -> float:
        return my_split_gain(g, h, yes, lam) + g.sum() ** 2 / (h.sum() + lam)

    def squares_first(g: Array, h: Array, yes: Array, lam: float) -> float:
        scores = [(g[rows] ** 2).sum() / (h[rows].sum() + lam) for rows in (yes, ~yes, yes | ~yes)]
        return scores[0] + scores[1] - scores[2]

    return FunctionExercise(
        answer=my_split_gain,
        cases=cases,
        hint="Sum g and h over `yes`, over `~yes` and over all rows, and score each group.",
        mistakes={
            counts_rows: "H is the sum of h, which is a count of rows only for squared error.",
            ignores_lam: "Use the argument `lam`, and not the lesson's own λ.",
            forgets_parent: "Subtract the score of the unsplit group.",
            squares_first: "Add the gradients up first, and then square the sum.",
        },
        working="Each of the three groups scores its sum of gradients squared, over its sum of "
        "hessians plus λ. The gain is the two sides less the whole.",
    )


def my_split_gain(g: Array, h: Array, yes: Array, lam: float) -> float:
    yes_score = g[yes].sum() ** 2 / (h[yes].sum() + lam)
    no_score = g[~yes].sum() ** 2 / (h[~yes].sum() + lam)
    unsplit_score = g.sum() ** 2 / (h.sum() + lam)
    return yes_score + no_score - unsplit_score


def _root(data: DMatrix, **changes: Any) -> Any:
    return splits(digits_booster(1, data, **changes)).iloc[0]
