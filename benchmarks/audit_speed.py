"""Time `audit` on 5,000 rows by 20 columns, and by 200.

    python benchmarks/audit_speed.py [--columns 20 200]

The time is CPU time on one thread. To time another version of the package on the same table, put
its folder on PYTHONPATH.
"""

import argparse
import os
import time

os.environ["TQDM_DISABLE"] = "1"
os.environ["OMP_NUM_THREADS"] = os.environ["NUMBA_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

import fi_handcalc as fi


def data(rows: int, columns: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Eight causes of falling strength, copies of two of them, and noise."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    X[:, 8:10] = X[:, :2] + 0.1 * X[:, 8:10]
    y = X[:, :8] @ np.linspace(2, 0.25, 8) + random.normal(size=rows) > 0
    return pd.DataFrame(X).add_prefix("x"), y.astype(int)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--columns", type=int, nargs="+", default=[20, 200])
    fi.audit(LGBMClassifier(n_estimators=2), *data(200, 10))  # numba compiles outside the timing
    for columns in parser.parse_args().columns:
        X, y = data(5000, columns)
        start = time.process_time()
        report = fi.audit(LGBMClassifier(n_jobs=1), X, y, random_state=0)
        print(
            f"5,000 by {columns}: {time.process_time() - start:.1f} s, {report.n_fits} fits, "
            f"{(report.table['verdict'] != 'no_evidence').sum()} features found, "
            f"{len(report.keep)} kept",
            flush=True,
        )


if __name__ == "__main__":
    main()
