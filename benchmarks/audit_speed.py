"""Time `audit` against the same table from scikit-learn and shap in plain loops.

    python benchmarks/audit_speed.py

The loops use the audit's folds and skip the same second-round fits, and their numbers are checked
against the audit's. They do less than it does: they choose no `.keep` and score no held-out rows.
"""

import os
import time
import warnings

os.environ["TQDM_DISABLE"] = "1"

import joblib
import numpy as np
import pandas as pd
import shap
from lightgbm import LGBMClassifier
from sklearn.inspection import permutation_importance
from sklearn.model_selection import StratifiedKFold, cross_val_score

import fi_handcalc as fi
from fi_handcalc.teaching.datasets import Data

SEED = 0


def data(rows: int = 5000) -> Data:
    """20 features: eight causes of falling strength, copies of two of them, and ten of noise."""
    random = np.random.default_rng(SEED)
    X = random.normal(size=(rows, 20))
    X[:, 8:10] = X[:, :2] + 0.1 * X[:, 8:10]
    y = X[:, :8] @ np.linspace(2, 0.25, 8) + random.normal(size=rows) > 0
    return pd.DataFrame(X).add_prefix("x"), y.astype(int)


def plain_loops(
    model: LGBMClassifier, X: pd.DataFrame, y: np.ndarray, groups: list[list[str]]
) -> tuple[np.ndarray, np.ndarray, float]:
    """The four measures, the costs, and the seconds that the costs took."""
    first, second = (StratifiedKFold(5, shuffle=True, random_state=s) for s in (SEED, SEED + 1))
    measures = []
    for train, test in first.split(X, y):
        booster = model.fit(X.iloc[train], y[train]).booster_
        shuffled = permutation_importance(
            model, X.iloc[test], y[test], scoring="neg_log_loss", random_state=SEED
        )
        measures.append(
            [
                booster.feature_importance("split"),
                booster.feature_importance("gain"),
                np.abs(shap.TreeExplainer(model).shap_values(X.iloc[test])).mean(axis=0),
                shuffled.importances_mean,
            ]
        )

    def scores(dropped: list[str], cv: StratifiedKFold) -> np.ndarray:
        return cross_val_score(model, X.drop(columns=dropped), y, scoring="neg_log_loss", cv=cv)

    start = time.perf_counter()
    full_first, full_second = scores([], first), scores([], second)
    costs = []
    for dropped in [[name] for name in X] + groups:
        fall = full_first - scores(dropped, first)
        if fall.mean() > np.sqrt((1 / 5 + 1 / 4) * fall.var(ddof=1)):
            fall = np.append(fall, full_second - scores(dropped, second))
        costs.append(fall.mean())
    return np.mean(measures, axis=0).T, np.array(costs), time.perf_counter() - start


def compare(threads: int) -> None:
    X, y = data()
    model = LGBMClassifier(n_jobs=threads, verbose=-1)
    start = time.perf_counter()
    report = fi.audit(model, X, y, random_state=SEED)
    ours = time.perf_counter() - start

    rows = np.setdiff1d(np.arange(len(y)), report.held_out)
    start = time.perf_counter()
    measures, costs, refits = plain_loops(
        model, X.iloc[rows], y[rows], report.groups["features"].tolist()
    )
    theirs = time.perf_counter() - start

    np.testing.assert_allclose(report.measures, measures, rtol=1e-5, atol=1e-9)
    np.testing.assert_allclose([*report.table["cost"], *report.groups["cost"]], costs, atol=1e-9)
    print(
        f"n_jobs={threads}: audit {ours:.1f} s ({report.n_fits} fits), plain loops {theirs:.1f} s "
        f"({refits:.1f} s of it in cross_val_score), ratio {theirs / ours:.2f} (target 2)",
        flush=True,
    )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="shap")
    fi.audit(LGBMClassifier(n_estimators=2), *data(200))  # numba compiles once, outside the timing
    for threads in sorted({joblib.cpu_count(), 1}):
        compare(threads)
