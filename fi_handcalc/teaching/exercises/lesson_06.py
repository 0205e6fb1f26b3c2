from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor

from ..marking import Exercise
from .models import LIGHTGBM


def most_splits() -> Exercise:
    return Exercise(
        answer=int(_importance("split", ["member"], n_estimators=30).sum()),
        by_hand=30 * 1,
        decimals=0,
        hint="After one split on a yes-or-no column, is there anything left to ask in that tree?",
        mistakes={
            1: "That is the most in one tree, and there are 30 trees.",
            30 * 30: "A column with many values could reach that. How often can this one be cut?",
            30 * 31: "That counts leaves. And how often can a yes-or-no column be cut?",
        },
        working="After the root has asked about `member`, each side holds only one value of it, so "
        "every tree has one split. A many-valued column could have had 30 in each tree.",
    )


def stumps() -> Exercise:
    gain, usual = _importance("gain", num_leaves=2), _importance("gain")
    counts = _importance("split", num_leaves=2)
    before = 100 * usual["member"] / usual.sum()
    return Exercise(
        answer=100 * gain["member"] / gain.sum(),
        decimals=0,
        hint="Pass num_leaves=2 to `fit`, and that model to `gain_shares`.",
        mistakes={
            before: "That is its share with 31 leaves. Did you pass num_leaves=2?",
            100 * counts["member"] / counts.sum(): "That is its share of the splits.",
        },
        working=f"That is `gain_shares(fit(X, y, num_leaves=2))`, up from {before:.0f}%. With one "
        "split in each tree there are far fewer chances for luck to pile up. Cardinality bias and "
        "overfitting feed each other.",
    )


def customer_number() -> Exercise:
    return Exercise(
        answer="b",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "a": "The numbers were assigned at random, so they are correlated with nothing.",
            "c": "Both are measured on the training rows, and share the same bias.",
        },
        working="A column with another value in every row offers the most thresholds of all, like "
        "`noise_1000`. The gap between training rows and new rows shows that the model memorises, "
        "and memorising earns both splits and gain.",
    )


def _importance(kind: str, columns: Any = slice(None), **settings: Any) -> pd.Series:
    """LightGBM's importance on the lesson's first shop."""
    random = np.random.RandomState(0)
    cardinality = {"member": 2, "noise_2": 2, "noise_10": 10, "noise_1000": 1000}
    X = pd.DataFrame({name: random.randint(n, size=1000) for name, n in cardinality.items()})
    y = 0.6 * X["member"] + random.normal(size=1000)
    model = LGBMRegressor(**LIGHTGBM, **settings).fit(X.loc[:, columns], y)
    return pd.Series(model.booster_.feature_importance(kind), model.feature_name_)
