from xgboost import DMatrix

from ...methods.counting import importances
from .. import datasets
from ..marking import Exercise
from .models import digits_booster

ROWS = 1797


def sum_of_covers() -> Exercise:
    booster = digits_booster()
    return Exercise(
        answer=sum(booster.get_score(importance_type="total_cover").values()),
        by_hand=ROWS * 2 * 2,
        decimals=0,
        hint="How many questions does one row meet in one tree? How many rows and trees are there?",
        mistakes={
            ROWS * 2: "A row meets two questions in each tree, and there are two trees.",
            ROWS * 3: "That is the sum of `cover`, in which f52's two roots count only once.",
            ROWS * 6: "There are six splits, but a row meets only those on its own path.",
        },
        working="Every row meets 2 questions in each of 2 trees, whichever features they are "
        f"about, and adds 1 to a total cover each time. That is {ROWS} × 2 × 2.",
    )


def weighted_cover() -> Exercise:
    weighted = digits_booster(data=DMatrix(*datasets.digits(), weight=[5] * ROWS))
    return Exercise(
        answer=weighted.get_score(importance_type="cover")["f52"],
        by_hand=5 * ROWS,
        decimals=0,
        hint="How much data reaches a root now? And is `cover` a mean or a sum?",
        mistakes={
            ROWS: "A row with weight 5 counts as five rows.",
            10 * ROWS: "That is `total_cover`. `cover` is the mean over the two splits.",
        },
        working=f"Each row counts five times, so each root's cover is 5 × {ROWS}. `cover` is the "
        "mean over the two roots, which is the same number.",
    )


def high_mean() -> Exercise:
    table = importances(digits_booster(100)).query(f"mean_cover == {ROWS}")
    pixel = table["split_count"].idxmin()
    return Exercise(
        answer="b",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "a": "Deep splits see few rows, which would make the mean low and the total high.",
            "c": "Rows with a missing value reach a node like any others, and count in its cover.",
        },
        working="Only a root sees every row, so the highest possible mean says that all its splits "
        "are roots. A low total then says that there are few of them. In the lesson's model of "
        f"100 rounds, {pixel} is such a pixel, with a split count of "
        f"{table['split_count'][pixel]}.",
    )
