import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.model_selection import train_test_split

from .. import datasets
from ..marking import Exercise
from .models import LIGHTGBM, abcd_model


def without_b() -> Exercise:
    gain, with_b = _gain(abcd_model("ACD")[0]), _gain(abcd_model()[0])
    now, before = 100 * gain / gain.sum(), 100 * with_b / with_b.sum()
    return Exercise(
        answer=now["A"],
        decimals=0,
        hint='Take `X, y = recipe(seed=21)`, and pass `X.drop(columns="B")` to `experiment`.',
        mistakes={
            before["A"]: "That is its share while B is there. Train again without B.",
            100 * with_b["A"] / with_b.drop("B").sum(): "Drop B from the data, not the result.",
        },
        working=f"With B there, A had {before['A']:.0f}% and C {before['C']:.0f}%. Without it, C "
        f"has {now['C']:.0f}% and A inherits the rest of the twins' gain. It was never the weaker "
        "feature, and had only lost the early roots to its copy.",
    )


def as_a_pair() -> Exercise:
    tables = []
    for seed in range(20):
        X, _, y, _ = train_test_split(*datasets.true_twins(seed), test_size=0.3, random_state=42)
        tables.append(_gain(LGBMClassifier(random_state=42, **LIGHTGBM).fit(X, y)))
    gains = pd.DataFrame(tables)
    ratio = (gains["A"] + gains["B"]) / gains["C"]
    return Exercise(
        answer=ratio.min(),
        decimals=1,
        hint="In each of those 20 tables, add the gains of A and B, and divide by that of C.",
        mistakes={
            (gains["A"] / gains["C"]).min(): "That is A by itself. Add B's gain to it.",
            ratio.mean(): "That is the mean ratio. The question asks for the smallest.",
        },
        working=f"The pair always has between {ratio.min():.1f} and {ratio.max():.1f} times the "
        "gain of C. What the twins earn together is stable, and only its division is luck.",
    )


def weekly() -> Exercise:
    return Exercise(
        answer="b",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "a": "Our true twins swapped places with no change at all in the recipe.",
            "c": "More repeats pin down the number for one model. The luck is in the training.",
        },
        working="The two counts are nearly the same column, so each week's sample decides which "
        "wins the early roots. Every measure of the fitted model inherits that. Their joint "
        "importance is the stable quantity.",
    )


def _gain(model: LGBMClassifier) -> pd.Series:
    return pd.Series(model.booster_.feature_importance("gain"), model.feature_name_)
