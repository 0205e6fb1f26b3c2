import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.model_selection import train_test_split

from .. import datasets
from ..marking import Exercise
from .models import LIGHTGBM, abcd_model


def without_b() -> Exercise:
    gain = _gain(abcd_model("ACD")[0])
    return Exercise(
        answer=str(gain.idxmax()),
        by_hand="A",
        hint='Take `X, y = recipe(seed=21)`, and pass `X.drop(columns="B")` to `experiment`.',
        mistakes={
            "B": "B has been dropped, so this model never sees it.",
            "C": "C was second while B was there. Who inherits B's gain?",
        },
        working=f"Without B, A gains {gain['A']:,.0f} and C {gain['C']:,.0f}. A was never the "
        "weaker feature. It had only lost the early roots to its copy.",
    )


def as_a_pair() -> Exercise:
    tables = []
    for seed in range(20):
        X, _, y, _ = train_test_split(*datasets.true_twins(seed), test_size=0.3, random_state=42)
        tables.append(_gain(LGBMClassifier(random_state=42, **LIGHTGBM).fit(X, y)))
    gains = pd.DataFrame(tables)
    ratio = (gains["A"] + gains["B"]) / gains["C"]
    return Exercise(
        answer=int((ratio > 1).sum()),
        by_hand=20,
        decimals=0,
        hint='For each table in runs["true twins"][:20], add the gains of A and B. Compare with C.',
        mistakes={
            int((gains["A"] > gains["C"]).sum()): "That is A by itself. Add B's gain to it.",
            100: "The question asks about the first 20 tables only.",
        },
        working=f"The pair has between {ratio.min():.1f} and {ratio.max():.1f} times the gain of "
        "C. What the twins earn together is stable, and only its division is luck.",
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
