"""Write docs/helper.md: for each lesson, the helper's own lines that do what the reader did.

A learner's copy and the site hold no source files to link to, so the page quotes them.
"""

import inspect
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from textwrap import dedent
from typing import Any

from fi_handcalc.auditing.costs import ALPHA
from fi_handcalc.auditing.keep import SHARE_OF_LEAD, SHARE_OF_LOSS
from fi_handcalc.auditing.related import THRESHOLD

PAGE = Path(__file__).parents[1] / "docs" / "helper.md"
OPENING = """# The helper's own lines

These functions do in `fi_handcalc` what each lesson does by hand. The helper keeps all the nodes of
a model in NumPy arrays, so one line often handles every node at once.
"""
# For each lesson: what to see, and the functions of each module.
QUOTED = {
    "01": (
        "Reading one line of a dump, and adding the leaves to the base score.",
        {"libraries.xgboost.read_dump": "parse_line", "methods.predict": "predict_margin"},
    ),
    "02": (
        "The `groupby`, whether of ones, of covers or of gains.",
        {"methods.counting": "total_by_feature"},
    ),
    "03": (
        "The formulas that `replay` uses.",
        {"formulas": "squared_error_derivatives log_loss_derivatives step score gain"},
    ),
    "04": ("Reading LightGBM's lists.", {"libraries.lightgbm.read_text": "parse_block"}),
    "05": ("The score of a pair of leaves.", {"formulas": "pair_score"}),
    "07": (
        "Dividing a row between two branches, and the estimate when nothing is known.",
        {"methods.shap": "branch_shares base_value"},
    ),
    "08": (
        "The loop, and scikit-learn's shuffles. It gives every column the same seed, and each "
        "repeat shuffles the already shuffled column.",
        {"methods.permutation": "falls_by_predicting shuffles"},
    ),
    "09": (
        "Finding twins, which the audit then tests as a group. For two numeric columns, "
        "`association` is the absolute value of their rank correlation. Groups merge while its "
        f"mean between them is at least {THRESHOLD}.",
        {"auditing.related": "find_clusters"},
    ),
    "10": (
        "Drop, retrain and subtract. Then the audit's test: the standard error, the p-value and "
        "Holm's method. A bundle is a set of rows that belong together, or a single row if none "
        f"do, and `ALPHA` is {ALPHA}.",
        {
            "methods.drop_column": "costs_of_dropping",
            "auditing.costs": "mean_and_error Cost.p_value.fget holm_threshold",
        },
    ),
    "11": (
        "Folds that keep each nest together, the verdicts in the order in which they are tried, "
        "and the allowance. The tests behind the verdicts are those of [lesson 10](#lesson-10). "
        f"The allowance is {SHARE_OF_LEAD:.0%} of the lead, and at most {SHARE_OF_LOSS:.0%} of "
        "the loss.",
        {
            "retraining.folds": "_splitter",
            "auditing.verdicts": "Judge._verdict",
            "auditing.keep": "_allowance",
        },
    ),
    "13": (
        "Adding up a feature's columns, with the SHAP values added within each row first. Then "
        "the grouped shuffle: a row takes all the group's columns from one other row, its donor.",
        {"auditing.measures": "_of_trees", "methods.permutation": "_shuffled"},
    ),
}


def quoted(function: Any) -> str:
    """A function's source, with only the first paragraph of its docstring."""
    source = dedent(inspect.getsource(function))
    if not function.__doc__:
        return source
    signature, docstring, body = source.split('"""', 2)
    return '"""'.join([signature, docstring.partition("\n\n")[0], body])


def page() -> str:
    parts = [OPENING]
    for lesson, (what, modules) in QUOTED.items():
        parts.append(f"## Lesson {lesson}\n\n{what}\n")
        for name, functions in modules.items():
            module = import_module(f"fi_handcalc.{name}")
            sources = [quoted(attrgetter(each)(module)) for each in functions.split()]
            code = "\n\n".join(sources)
            parts.append(f"```python\n# fi_handcalc/{name.replace('.', '/')}.py\n{code}```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
