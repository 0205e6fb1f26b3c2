"""Turn a column of category labels into codes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..errors import HandCalcError, damaged
from ..model.nodes import Array


def is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def distinct(stored: Iterable[Any]) -> list[Any]:
    labels = list(stored)
    if len(set(labels)) < len(labels):
        raise damaged("a column lists a category twice")
    return labels


def codes(column: pd.Series, labels: Sequence[Any]) -> Array:
    """Each label's position in `labels`; -1 for an unknown label and NaN for a gap."""
    own = pd.Categorical(column)
    positions = pd.Index(labels).get_indexer(own.categories)
    return np.append(positions, np.nan)[own.codes]


def check_spelling(
    column: pd.Series,
    unknown: Array,
    known_among: Callable[[list[Any]], list[Any]],
    complete: bool = True,
) -> None:
    """Refuse a column whose `unknown` rows hold old categories in a new spelling.

    The libraries would take them for new ones. `known_among` picks the labels that the model has,
    and its list is `complete` if it has all those of training.
    """
    if not unknown.any():
        return
    strangers, n_values = column[unknown].unique(), column.count()
    none_known = unknown.sum() == n_values
    # Text may be dirty in the odd row, but a number has lost its leading zeros in all of them.
    suspects = [label for label in strangers[:20] if none_known or not isinstance(label, str)]
    origin = {other: label for label in suspects for other in _other_spellings(label)}
    if origin and (found := known_among(list(origin))):
        label = np.asarray(origin[found[0]]).item()
        raise HandCalcError(
            f"Column {column.name!r} holds {label!r} where the model has the category "
            f"{found[0]!r}, as happens on the way through a CSV file. Give the column the type "
            "that it had in training, for example with read_csv(..., dtype=str)."
        )
    # One new label is ordinary, and so is a column of identifiers, each of which occurs once.
    if complete and none_known and 1 < len(strangers) < n_values:
        raise HandCalcError(
            f"No value of column {column.name!r}, such as {np.asarray(strangers[:3]).tolist()}, "
            "is a category that the model knows. Spell them as in training. If they really are "
            "all new, the model cannot tell them apart: give them all one label, such as 'new'."
        )


def _other_spellings(label: Any) -> list[Any]:
    """What a whole number may have been before it was written to a text file and read back."""
    try:
        number = float(label)
    except (TypeError, ValueError):
        return []
    if not number.is_integer():
        return []
    whole = int(number)
    return [*(str(whole).zfill(width) for width in range(1, 16)), f"{whole}.0", whole]


def checked_codes(column: pd.Series, labels: Sequence[Any]) -> Array:
    """`codes`, for a column that is spelled as `labels` are."""
    found, known = codes(column, labels), set(labels)
    check_spelling(column, found == -1, lambda others: [o for o in others if o in known])
    return found
