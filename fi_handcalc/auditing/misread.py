"""Notice what reading a CSV file tends to get wrong, before it turns into bad advice."""

import pandas as pd

from ..errors import HandCalcError
from ..retraining import Columns, Problem

MANY_LABELS = 30  # with fewer, a model can learn each label by itself
# An amount such as 45,120 or $9.50 or 12%. Plain digits may well be a code, so they do not count.
_AMOUNT = r"(?=.*\D)[-+]?[$€£¥￥]?\s?\d[\d,. ]*\s?[%円]?"
_DATE = r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}.*"


def quantities_as_text(problem: Problem, features: list[Columns]) -> set[int]:
    """The features with a column of amounts or dates that is held as labels.

    Labels have no order, so a model can make little of such a column however much it matters.
    """
    if not isinstance(problem.X, pd.DataFrame):
        return set()
    as_text = set()
    for position, (_, column) in enumerate(problem.X.items()):
        if _holds_quantities_as_text(column):
            as_text.add(position)
    return {feature for feature, columns in enumerate(features) if columns & as_text}


def _holds_quantities_as_text(column: pd.Series) -> bool:
    first_labels = column.dropna().unique()[:1000]
    labels = pd.Series(list(first_labels), dtype=object)
    if len(labels) < MANY_LABELS or pd.api.types.infer_dtype(labels) != "string":
        return False
    is_quantity = labels.str.strip().str.fullmatch(f"{_AMOUNT}|{_DATE}")
    return is_quantity.mean() > 0.2


def refuse_respelled_classes(problem: Problem) -> None:
    if problem.classes is None:
        return
    first_spelling: dict[str, str] = {}
    for label in problem.classes.tolist():
        if isinstance(label, str) and len(label) > 1:  # "a" and "A" may be two letters
            first = first_spelling.setdefault(label.strip().casefold(), label)
            if first != label:
                raise HandCalcError(
                    f"y holds both {first!r} and {label!r}, which would count as two classes. "
                    "Spell them alike, as with y.str.strip().str.lower(), or else rename one."
                )
