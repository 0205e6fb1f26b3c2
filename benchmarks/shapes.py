"""Time each public call on tables and models whose shapes are drawn at random.

python benchmarks/shapes.py SEED [WORD ...] runs the calls whose label holds all the words.
A new seed gives shapes that nothing was tuned to.
"""

import races  # first, since it sets the number of threads

# isort: split
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

# One shape is drawn between each two of these, and fitted by all three libraries.
ROWS = np.geomspace(150, 30_000, 13)


@dataclass
class Shape:
    rows: int  # to fit on, and as many others to time on
    columns: int
    classes: int  # 0 for a regression
    labelled: int  # columns of categories
    gaps: bool
    repeats: int
    settings: dict  # none for the library's defaults


def draw_shape(random, fewest_rows, most_rows):
    def between(low, high):  # each doubling is as likely as the next
        return round(np.exp(random.uniform(np.log(low), np.log(high))))

    settings = {"n_estimators": between(20, 400), "max_depth": int(random.integers(2, 9))}
    return Shape(
        rows=between(fewest_rows, most_rows),
        columns=between(4, 60),
        classes=int(random.choice([0, 0, 2, 2, 3, 6])),
        labelled=int(random.choice([0, 0, 1, 3])),
        gaps=bool(random.random() < 0.3),
        repeats=int(random.choice([2, 5, 5, 10, 30])),
        settings=settings if random.random() < 0.5 else {},
    )


def table(shape, random):
    """Columns that are related and that matter less and less. Some are skewed, some are counts."""
    rows = 2 * shape.rows
    X = random.normal(size=(rows, shape.columns)) + 0.5 * random.normal(size=(rows, 1))
    y = X @ (random.normal(size=shape.columns) / np.arange(1, shape.columns + 1))
    y += X[:, 0] * (X[:, 1] > 0) + 0.5 * random.normal(size=rows)
    if shape.classes:
        y = pd.qcut(y, shape.classes, labels=False)
    X[:, 1::3], X[:, 2::3] = np.exp(X[:, 1::3]), np.round(2 * X[:, 2::3])
    X = pd.DataFrame(X).add_prefix("x")
    for name in X.columns[: shape.labelled]:
        codes = pd.qcut(X[name].rank(method="first"), random.integers(3, 16), labels=False)
        X[name] = codes.map("c{}".format).astype("category")
    if shape.gaps:
        numeric = X.columns[shape.labelled :]
        X[numeric] = X[numeric].mask(random.random((rows, len(numeric))) < 0.1)
    return X, y


def calls(library, shape):
    """Each call's race, and whether it takes the training rows."""
    yield "permutation", partial(races.permutation, n_repeats=shape.repeats), False
    yield "SHAP", races.shap_values, False
    yield "SHAP of one row", races.one_row, False
    yield "margin", races.margin, False
    if library != "CatBoost":  # it stores no gains, and its 1,000 trees take long to fit again
        yield "splits", races.splits, False
        yield "importances", races.importances, False
        yield "replay", races.replay, True
        if shape.rows * shape.columns * max(shape.classes, 2) < 30_000:
            yield "drop-column", races.drop_column, True


def main(seed, words):
    races.begin()
    random = np.random.default_rng(seed)
    ratios = defaultdict(list)
    for fewest_rows, most_rows in pairwise(ROWS):
        shape = draw_shape(random, fewest_rows, most_rows)
        X, y = table(shape, random)
        training, held_out = (X[::2].copy(), y[::2]), (X[1::2].copy(), y[1::2])
        print(shape)
        for library in races.LIBRARIES:
            model = None
            for call, race, on_training in calls(library, shape):
                if not all(word in f"{call}, {library}" for word in words):
                    continue
                if model is None:
                    labelled = list(range(shape.labelled))
                    model = races.estimator(library, shape.classes, labelled, **shape.settings)
                    model.fit(*training)
                ours, peer, _ = race(model, *(training if on_training else held_out))
                ratios[call, library].append(peer / ours)
                times = f"{1000 * ours:.3g} ms, {1000 * peer:.3g} ms"
                print(f"  {call}, {library}: {peer / ours:.1f}× ({times})", flush=True)

    print("\n| call | library | shapes | worst | median | best |\n|---|---|--:|--:|--:|--:|")
    for (call, library), found in sorted(ratios.items()):
        spread = " | ".join(f"{ratio:.1f}×" for ratio in np.percentile(found, [0, 50, 100]))
        print(f"| {call} | {library} | {len(found)} | {spread} |")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
