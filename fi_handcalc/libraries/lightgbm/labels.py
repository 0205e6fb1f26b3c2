"""Turn a DataFrame's category labels into the codes that a LightGBM model was trained on."""

from typing import Any

import numpy as np
import pandas as pd

from ...errors import HandCalcError
from ...model.nodes import Array
from ..labels import checked_codes, codes, is_category


def encode(
    stored: list[list[Any]], n_bins: dict[int, int], used: set[int], frame: pd.DataFrame
) -> dict[int, Array]:
    """LightGBM keeps a list of labels for each category column, but not which column it was."""
    labelled = []
    for position, dtype in enumerate(frame.dtypes):
        text_for_category = position in n_bins and not pd.api.types.is_numeric_dtype(dtype)
        if isinstance(dtype, pd.CategoricalDtype) or (stored and text_for_category):
            labelled.append(position)
    if len(labelled) != len(stored):
        found = [name for name, column in frame.items() if is_category(column)]
        numeric = [frame.columns[position] for position in n_bins if position not in labelled]
        if numeric and len(labelled) < len(stored):
            raise HandCalcError(
                f"The model reads {numeric[:10]} as categories, but the data holds plain numbers "
                "there, as it does after a CSV file. They could be labels or codes: give each "
                "column the labels that it had in training, and then astype('category')."
            )
        raise HandCalcError(
            f"The model was trained on {len(stored)} columns of dtype 'category', and the data "
            f"has {len(found)}: {found}. Give each column the dtype that it had in training."
        )
    encoded = {}
    for position, labels in zip(labelled, stored, strict=True):
        column = frame.iloc[:, position]
        # A new spelling does no harm in a column that no split asks about.
        code = checked_codes(column, labels) if position in used else codes(column, labels)
        encoded[position] = np.where(code < 0, np.nan, code)
    return encoded
