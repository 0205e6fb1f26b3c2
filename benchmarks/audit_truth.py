"""Audit data whose truth is known, over 20 seeds, and count how often the audit finds it.

    python benchmarks/audit_truth.py [case ...]

The tests run the same cases on a few seeds.
"""

import sys
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.metrics import log_loss

import fi_handcalc as fi
from fi_handcalc.teaching.datasets import Data, abcd, true_twins
from fi_handcalc.teaching.logins import last_login

SEEDS = 20
Findings = dict[str, float]


def model() -> LGBMClassifier:
    return LGBMClassifier(verbose=-1)


def noisy_copy(seed: int) -> Findings:
    report = fi.audit(model(), *abcd(seed), random_state=seed)
    needed = report.table["verdict"] == "needed"
    return {
        "C is needed": needed["C"],
        "A or B is kept": bool({"A", "B"} & set(report.keep)),
        "B is needed": needed["B"],
        "D is needed": needed["D"],
        "D is dropped": "D" not in report.keep,
    }


def twins(seed: int) -> Findings:
    report = fi.audit(model(), *true_twins(seed), random_state=seed)
    return {
        "both twins are replaceable": (report.table["verdict"][["A", "B"]] == "replaceable").all(),
        "a twin is kept": bool({"A", "B"} & set(report.keep)),
    }


def small_model() -> LGBMClassifier:
    """For the wide tables, which take hundreds of fits each."""
    return LGBMClassifier(n_estimators=50, num_leaves=8, learning_rate=0.2, max_bin=63, verbose=-1)


def noise_columns(seed: int) -> Findings:
    X, y = abcd(seed)
    noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(len(X), 30))).add_prefix("noise")
    table = fi.audit(small_model(), X.join(noise), y, random_state=seed).table
    return {
        "a noise column is needed": (table["verdict"][noise.columns] == "needed").any(),
        "C is kept among noise": table["keep"]["C"],
        "C is needed among noise": table["verdict"]["C"] == "needed",
        "every noise column is dropped": not table["keep"][noise.columns].any(),
    }


def weak_data(seed: int, rows: int) -> Data:
    """30 equal causes, of which no single one matters much."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 30))).add_prefix("cause")
    return X, (X.sum(axis=1).to_numpy() / 30**0.5 + 0.5 * random.normal(size=rows) > 0).astype(int)


def weak_causes(seed: int) -> Findings:
    (X, y), (fresh_X, fresh_y) = weak_data(seed, 2000), weak_data(seed + 1000, 50_000)
    report = fi.audit(small_model(), X, y, random_state=seed)
    full, kept = (
        log_loss(fresh_y, small_model().fit(X[columns], y).predict_proba(fresh_X[columns]))
        for columns in (X.columns, report.keep)
    )
    return {
        "keep is within its margin on fresh rows": kept - full <= report.margin,
        "at least 28 of the 30 causes are kept": len(report.keep) >= 28,
    }


def dormant_segment(seed: int) -> Findings:
    X, y, segments = last_login(seed)
    without, given = (
        fi.audit(model(), X, y, segments=labels, random_state=seed) for labels in (None, segments)
    )
    name = "days_since_login"
    return {
        "last login is needed, given segments": given.table["verdict"][name] == "needed",
        "last login is needed, without segments": without.table["verdict"][name] == "needed",
        "last login is last by all four measures": (without.ranks.loc[name] == X.shape[1]).all(),
    }


CASES: list[Callable[[int], Findings]] = [
    noisy_copy,
    twins,
    noise_columns,
    weak_causes,
    dormant_segment,
]

# The fewest and the most seeds, out of 20, on which a finding may hold. Others are only counted.
TARGETS = {
    "C is needed": (20, 20),
    "A or B is kept": (20, 20),
    "B is needed": (0, 2),
    "D is needed": (0, 2),
    "both twins are replaceable": (18, 20),
    "a noise column is needed": (0, 3),
    "keep is within its margin on fresh rows": (20, 20),
    "last login is needed, given segments": (20, 20),
}


def main(chosen: list[str]) -> int:
    if unknown := set(chosen) - {case.__name__ for case in CASES}:
        sys.exit(f"No such case: {sorted(unknown)}. Choose from {[c.__name__ for c in CASES]}.")
    missed = False
    for case in (case for case in CASES if not chosen or case.__name__ in chosen):
        counts: Counter[str] = Counter()
        for seed in range(SEEDS):
            counts.update({finding: int(holds) for finding, holds in case(seed).items()})
        for finding, count in counts.items():
            line = f"{case.__name__:16} {finding:42} {count:2} of {SEEDS}"
            if finding in TARGETS:
                fewest, most = TARGETS[finding]
                met = fewest <= count <= most
                missed |= not met
                line += f"   target {fewest} to {most}: {'met' if met else 'MISSED'}"
            print(line, flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
