"""Plant one plausible fault at a time in a copy of the helper, and see nbval alone catch it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]

# The fault, the lesson that should notice, the file, the right code and the wrong code.
FAULTS = [
    ("mean for total", "02", "methods/counting.py", "/ np.maximum(count, 1)", "/ 1"),
    ("<= for < in XGBoost", "01", "libraries/xgboost/trees.py",
     "np.nextafter(threshold, -np.inf)", "threshold"),
    ("< for <=", "04", "fast/routing.py", "(x <= cut)", "(x < cut)"),
    ("missing values sent the other way", "01", "libraries/xgboost/trees.py",
     'joined("default_left", bool)', '~joined("default_left", bool)'),
    ("hessians for counts in SHAP", "07", "methods/shap.py",
     "nodes.cover if nodes.rows is None else nodes.rows",
     "nodes.rows if nodes.cover is None else nodes.cover"),
    ("the paper's half in the gain", "03", "formulas.py",
     "score_yes + score_no - score_together", "(score_yes + score_no - score_together) / 2"),
    ("counts for hessians in replay", "03", "formulas.py", "h = p * (1 - p)", "h = 1 + 0 * p"),
    ("an oblivious tree's bits reversed", "05", "libraries/catboost/trees.py",
     "last_question - depth]", "last_question - depth[::-1]]"),
    ("merged leaves for leaf pairs", "05", "methods/values_change.py",
     "_leaf_pairs if model.oblivious else _siblings", "_siblings"),
    ("each repeat shuffles the original column", "08", "methods/permutation.py",
     "donor = donor[shuffle]", "donor = shuffle.copy()"),
    ("too few points in the SHAP integral", "07", "methods/shap.py",
     "n = (n_players + 1) // 2", "n = 1"),
    ("the cost of dropping with its sign flipped", "10", "methods/drop_column.py",
     "scores[0] - scores[1:]", "scores[1:] - scores[0]"),
    ("verify always agrees", "03", "verifying/checks.py",
     "= difference, agrees, reason", "= difference, True, reason"),
    ("the intercept left out of SHAP's base value", "07", "methods/shap.py",
     "base = model.intercept.copy()", "base = 0 * model.intercept"),
    ("a combination's credit not divided among its columns", "05", "model/ensemble.py",
     "total / len(derived.columns)", "total"),
]  # fmt: skip


def lesson_fails(folder: Path, lesson: str) -> bool:
    (notebook,) = (ROOT / "notebooks").glob(f"{lesson}_*.ipynb")
    env = os.environ | {"PYTHONPATH": str(folder), "TQDM_DISABLE": "1"}
    command = [sys.executable, "-m", "pytest", "-x", "--nbval", "--nbval-current-env"]
    command.append(str(notebook))
    return subprocess.run(command, env=env, capture_output=True).returncode == 1


def main() -> int:
    for lesson in sorted({lesson for _, lesson, *_ in FAULTS}):
        if lesson_fails(ROOT, lesson):
            sys.exit(f"Lesson {lesson} fails even without a fault.")
    caught = 0
    for fault, lesson, file, right, wrong in FAULTS:
        with TemporaryDirectory() as folder:
            copy = Path(folder, "fi_handcalc")
            shutil.copytree(
                ROOT / "fi_handcalc", copy, ignore=shutil.ignore_patterns("__pycache__")
            )
            source = (copy / file).read_text("utf-8")
            if source.count(right) != 1:
                sys.exit(f"{file} no longer holds {right!r} exactly once. Update FAULTS.")
            (copy / file).write_text(source.replace(right, wrong), "utf-8")
            failed = lesson_fails(Path(folder), lesson)
        caught += failed
        print(f"{'caught' if failed else 'MISSED'} by lesson {lesson}: {fault}", flush=True)
    print(f"{caught} of {len(FAULTS)} caught")
    return int(caught < len(FAULTS))


if __name__ == "__main__":
    sys.exit(main())
