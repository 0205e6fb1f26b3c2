"""Count the audit's false findings, and its true ones, on tables that are hard for it.

    python benchmarks/audit_errors.py [--first-seed N] [--runs N] [case ...]

A run is false if a useless column is `needed`, or an independent one gets any positive verdict.
"""

import argparse
import os
import sys

os.environ["TQDM_DISABLE"] = "1"

import pandas as pd
from audit_cases import CAUSES, ECHOES, HARD, INDEPENDENT, Case, graded

import fi_handcalc as fi

TARGET = 0.05


def outcome(case: Case, seed: int) -> dict[str, float]:
    table = fi.audit(case.model, case.X, case.y, random_state=seed, **case.options).table
    verdict = table["verdict"]
    useless_needed = (verdict[ECHOES + INDEPENDENT] == "needed").any()
    independent_found = (verdict[INDEPENDENT] != "no_evidence").any()
    return {
        "needed": (verdict[CAUSES] == "needed").sum(),
        "found": (verdict[CAUSES] != "no_evidence").sum(),
        "called replaceable": (verdict[CAUSES] == "replaceable").sum(),
        "said to harm": table["helps"][CAUSES].sum(),
        "false": useless_needed or independent_found,
    }


def main() -> int:
    cases = {case.__name__: case for case in [graded, *HARD]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(cases)}")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=20)
    given = parser.parse_args()
    if unknown := set(given.cases) - set(cases):
        parser.error(f"no such case: {sorted(unknown)}")

    seeds = range(given.first_seed, given.first_seed + given.runs)
    hard = []
    for name in given.cases or cases:
        runs = pd.DataFrame([outcome(cases[name](seed), seed) for seed in seeds])
        means = ", ".join(
            f"{what} {n:.2f}" for what, n in runs.drop(columns="false").mean().items()
        )
        print(f"{name:17} of 6 causes: {means}; false runs {runs['false'].sum()}", flush=True)
        if name != "graded":
            hard += runs["false"].tolist()
    print(f"hard cases: {sum(hard)} false runs of {len(hard)} (target {TARGET:.0%} at most)")
    return int(sum(hard) > TARGET * len(hard))


if __name__ == "__main__":
    sys.exit(main())
