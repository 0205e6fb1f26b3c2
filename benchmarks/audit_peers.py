"""The audit beside hidimstat, Boruta and RFECV on the graded causes: findings and CPU time.

    python benchmarks/audit_peers.py

All use the same estimator, five folds where they take folds, and one thread. They take turns on
each of 20 tables. hidimstat's p-values are judged by Holm's method at 5%, as the audit's are.
"""

import os
import time
import warnings
from functools import partial

os.environ["TQDM_DISABLE"] = "1"
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from audit_cases import CAUSES, Case, graded
from boruta import BorutaPy
from hidimstat import CFICV, LOCOCV
from sklearn.base import clone
from sklearn.feature_selection import RFECV
from sklearn.model_selection import KFold

import fi_handcalc as fi
from fi_handcalc.auditing.costs import holm_threshold

SEEDS = 20


def folds(seed: int) -> KFold:
    return KFold(5, shuffle=True, random_state=seed)


def audit(case: Case, seed: int) -> np.ndarray:
    verdict = fi.audit(case.model, case.X, case.y, random_state=seed).table["verdict"]
    return (verdict == "needed").to_numpy()


def hidimstat(kind: type, case: Case, seed: int) -> np.ndarray:
    seeded = {"random_state": seed} if kind is CFICV else {}
    method = kind(clone(case.model), folds(seed), **seeded)
    method.fit_importance(case.X.to_numpy(), case.y)
    p_values = np.asarray(method.pvalues_)
    return p_values < holm_threshold(p_values)


def boruta(case: Case, seed: int) -> np.ndarray:
    model = clone(case.model).set_params(importance_type="gain")
    search = BorutaPy(model, n_estimators=model.n_estimators, random_state=seed)
    return search.fit(case.X.to_numpy(), case.y).support_


def rfecv(case: Case, seed: int) -> np.ndarray:
    model = clone(case.model).set_params(importance_type="gain")
    search = RFECV(model, cv=folds(seed), scoring="neg_mean_squared_error")
    return search.fit(case.X, case.y).support_


METHODS = {
    "audit (needed)": audit,
    "hidimstat LOCOCV": partial(hidimstat, LOCOCV),
    "hidimstat CFICV": partial(hidimstat, CFICV),
    "Boruta": boruta,
    "RFECV": rfecv,
}


def main() -> None:
    warnings.simplefilter("ignore")
    audit(graded(0), 0)  # numba compiles once, outside the timing
    runs = []
    for seed in range(SEEDS):
        for name, method in METHODS.items():
            case, start = graded(seed), time.process_time()
            named = method(case, seed)
            seconds = time.process_time() - start
            is_cause = case.X.columns.isin(CAUSES)
            runs.append((name, named[is_cause].sum(), named[~is_cause].any(), seconds))
    table = pd.DataFrame(runs, columns=["method", "causes of 6", "false runs", "CPU seconds"])
    how = {"causes of 6": "mean", "false runs": "sum", "CPU seconds": "median"}
    print(table.groupby("method", sort=False).agg(how).round(2).to_string())


if __name__ == "__main__":
    main()
