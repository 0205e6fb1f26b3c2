import numpy as np
from lightgbm import LGBMRegressor

from ...methods.counting import splits
from ..marking import Exercise
from .models import LIGHTGBM


def colour() -> Exercise:
    values = np.array([[3, -2], [-4, 1]])
    return Exercise(
        answer=np.abs(values.sum(axis=1)).mean(),
        decimals=1,
        hint="Add within each row, then drop the signs, then take the mean over the rows.",
        mistakes={
            np.abs(values).mean(axis=0).sum(): "Add within each row before you drop the signs.",
            np.abs(values).mean(): "The colour's value for a row is the sum of its two columns.",
            values.sum(axis=1).mean(): "Drop each row's sign before you take the mean.",
            np.abs(values.sum(axis=1)).sum(): "That is the sum over the two rows. Take the mean.",
        },
        working="The colour adds 3 − 2 = 1 for the first row, and −4 + 1 = −3 for the second. "
        "Without their signs, the mean of those is (1 + 3) / 2.",
    )


def impurity() -> Exercise:
    # Targets with just those impurities: the distance between the two means makes up the rest.
    distance = np.sqrt((9 - 0.6 * 4 - 0.4 * 6) / (0.6 * 0.4))
    y = np.r_[np.tile([-2, 2], 30), distance + np.sqrt(6) * np.tile([-1, 1], 20)]
    side = np.repeat([[0], [1]], [60, 40], axis=0)
    return Exercise(
        answer=splits(LGBMRegressor(n_estimators=1, **LIGHTGBM).fit(side, y))["gain"][0],
        by_hand=100 * 9 - 60 * 4 - 40 * 6,
        decimals=0,
        hint="Multiply each impurity by its rows, and take the children from the parent.",
        mistakes={
            9 - 4 - 6: "The impurities are means. Multiply each by its number of rows first.",
            9 - 0.6 * 4 - 0.4 * 6: "That is the decrease for each row. Gain is for all 100.",
            60 * 4 + 40 * 6: "That is the error that is left. How much was saved?",
        },
        working="The parent's squared error is 100 × 9 = 900, and the children's is 60 × 4 + "
        "40 × 6 = 480. With LightGBM's λ of 0, the gain is the difference.",
    )


def prefectures() -> Exercise:
    return Exercise(
        answer="a",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "b": "Counts may be added. And XGBoost's attribute is not a count.",
            "c": "Each column by itself is given little, but this sum is too large.",
        },
        working="XGBoost's attribute is the mean gain of each column's splits. Even a useless "
        "column has some mean gain, and 47 of those add up to a lot. Add up `total_gain` instead.",
    )
