"""Made-up tables on which a test of features is likely to go wrong, with the truth about each."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.signal import lfilter
from xgboost import XGBRegressor

STRENGTHS = np.array([1, 0.7, 0.5, 0.4, 0.3, 0.2])
CAUSES = ["x0", "x1", "x2", "x3", "x4", "x5"]
ECHOES = ["x6", "x7", "x8"]  # useless, but each correlates 0.6 with one of the first three causes
INDEPENDENT = ["x9", "x10", "x11"]
SMALL = {"n_estimators": 50, "num_leaves": 8, "max_bin": 63, "n_jobs": 1, "verbose": -1}


@dataclass
class Case:
    model: Any
    X: pd.DataFrame
    y: np.ndarray
    options: dict[str, Any] = field(default_factory=dict)


def table(draws: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Twelve columns made from standard normal draws, and what they add to the target."""
    draws[:, 6:9] = 0.6 * draws[:, :3] + 0.8 * draws[:, 6:9]
    return pd.DataFrame(draws).add_prefix("x"), draws[:, :6] @ STRENGTHS


def graded(seed: int, rows: int = 500) -> Case:
    random = np.random.default_rng(seed)
    X, signal = table(random.normal(size=(rows, 12)))
    return Case(LGBMRegressor(**SMALL), X, signal + random.normal(size=rows))


def few_rows(seed: int) -> Case:
    return graded(seed, rows=150)


def overfitting(seed: int) -> Case:
    """LightGBM's default classifier learns 400 rows by heart."""
    case = graded(seed, rows=400)
    return Case(LGBMClassifier(n_jobs=1, verbose=-1), case.X, (case.y > 0).astype(int))


def sampling(seed: int) -> Case:
    case = graded(seed)
    case.model = XGBRegressor(
        n_estimators=30, max_depth=3, max_bin=63, subsample=0.7, colsample_bytree=0.7, n_jobs=1
    )
    return case


def heavy_tails(seed: int) -> Case:
    random = np.random.default_rng(seed)
    X, signal = table(random.normal(size=(500, 12)))
    return Case(LGBMRegressor(**SMALL), X, signal + random.standard_t(2.5, size=500))


def rare_class(seed: int) -> Case:
    case = graded(seed, rows=1000)
    rare = case.y > np.quantile(case.y, 0.95)
    return Case(LGBMClassifier(**SMALL), case.X, rare.astype(int))


def weighted_classes(seed: int) -> Case:
    case = rare_class(seed)
    case.model.set_params(class_weight="balanced")
    return case


def by_auc(seed: int) -> Case:
    case = graded(seed)
    return Case(LGBMClassifier(**SMALL), case.X, (case.y > 0).astype(int), {"scoring": "roc_auc"})


def by_median_error(seed: int) -> Case:
    """A score that is no mean over rows, and not a smooth one."""
    case = graded(seed)
    case.options = {"scoring": "neg_median_absolute_error"}
    return case


def by_f1(seed: int) -> Case:
    case = by_auc(seed)
    case.options = {"scoring": "f1"}
    return case


def grouped(seed: int) -> Case:
    """Ten rows for each of 60 people, who differ in the target and in every other column."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(60), 10)
    draws = random.normal(size=(600, 12))
    draws[:, 1::2] = random.normal(size=(60, 6))[person]
    X, signal = table(draws)
    y = signal + 0.7 * random.normal(size=60)[person] + 0.7 * random.normal(size=600)
    return Case(LGBMRegressor(**SMALL), X, y, {"groups": person})


def time_ordered(seed: int) -> Case:
    """Every column, and the noise, correlates 0.9 with its value of the day before."""
    random = np.random.default_rng(seed)
    draws = lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], random.normal(size=(900, 13)), axis=0)[100:]
    X, signal = table(draws[:, :12])
    X.index = pd.date_range("2020-01-01", periods=len(X))
    return Case(LGBMRegressor(**SMALL), X, signal + draws[:, 12])


def drifting(seed: int) -> Case:
    """The independent columns and part of the noise are random walks, which correlate by chance."""
    case = graded(seed, rows=800)
    walks = np.random.default_rng(seed + 1).normal(size=(800, 4)).cumsum(axis=0) / 20
    case.X[INDEPENDENT] = walks[:, :3]
    case.X.index = pd.date_range("2020-01-01", periods=800)
    case.y += walks[:, 3]
    return case


HARD = [
    few_rows,
    overfitting,
    sampling,
    heavy_tails,
    rare_class,
    weighted_classes,
    by_auc,
    by_f1,
    by_median_error,
    grouped,
    time_ordered,
    drifting,
]
