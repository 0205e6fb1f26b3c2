import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from xgboost import XGBRegressor

from ...methods.counting import splits
from .. import datasets
from ..marking import Exercise
from .models import LIGHTGBM


def translate() -> Exercise:
    weight, gain = 42, 86.2
    return Exercise(
        answer=weight * gain,
        decimals=0,
        hint="One library's `gain` is a mean over the feature's splits, and the other's a sum.",
        mistakes={
            gain: "The name is the same, but XGBoost's is a mean and LightGBM's a sum.",
            gain / weight: "XGBoost's number is already the mean. LightGBM's is the sum.",
            weight: "That would be LightGBM's `split`.",
        },
        working=f"XGBoost's `gain` is the mean over the feature's {weight} splits, and LightGBM's "
        f"is their sum: {weight} × {gain}.",
    )


def with_lambda() -> Exercise:
    X, y = datasets.digits()
    model = LGBMRegressor(n_estimators=1, max_depth=2, reg_lambda=10, **LIGHTGBM).fit(X, y)
    G = round((y.mean() - y)[X["f52"] > 5.5].sum(), 1)

    def gain(lam: float) -> float:
        return G**2 / (508 + lam) + G**2 / (1289 + lam)

    return Exercise(
        answer=splits(model)["gain"][0],
        by_hand=gain(10),
        decimals=0,
        tolerance=2e-4,
        hint="Score each side as G² / (H + 10). What is the G of the unsplit rows?",
        mistakes={
            gain(0): "That is the gain with λ = 0. Add 10 to each count of rows.",
            gain(1): "That is the gain with XGBoost's default λ of 1. Add 10 to each count.",
        },
        working=f"The sides score {G}² / 518 and {G}² / 1299. The two values of G cancel, because "
        "LightGBM starts from the mean, so the unsplit group scores 0 and nothing is subtracted.",
    )


def moved() -> Exercise:
    random = np.random.RandomState(0)
    X = pd.DataFrame(random.normal(size=(1000, 3))).assign(flag=random.randint(2, size=1000))
    X.columns = X.columns.astype(str)
    y = X.sum(axis=1) + 3 * X["flag"] + random.normal(size=1000)
    models = XGBRegressor(n_jobs=1), LGBMRegressor(**LIGHTGBM)
    before, after = (pd.Series(m.fit(X, y).feature_importances_, X.columns) for m in models)
    places = [int(each.rank(ascending=False)["flag"]) for each in (before, after)]
    return Exercise(
        answer="c",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "a": "The formula is the same in both libraries.",
            "b": "That could happen, but the accuracy is unchanged. Look at the second table.",
        },
        working="XGBoost's attribute is the mean gain, and LightGBM's the split count. A strong "
        "yes-or-no feature gains much in each split, but offers only one question, so it is split "
        "on rarely. On a made-up table of four features, such a one takes place "
        f"{places[0]} in XGBoost's chart and place {places[1]} in LightGBM's.",
    )
