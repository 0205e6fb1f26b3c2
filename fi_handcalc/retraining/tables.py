"""Take rows from a DataFrame, an array or a sparse matrix, and blank or replace its columns."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..model.nodes import Array


def column_names(X: Any) -> list[Any]:
    if isinstance(X, pd.DataFrame):
        return list(X.columns)
    return [f"f{column}" for column in range(X.shape[1])]


def rows_of(X: Any, rows: Array) -> Any:
    return X.take(rows) if isinstance(X, pd.DataFrame) else X[rows]


def columns_of(X: Any, columns: list[int]) -> Any:
    return X.iloc[:, columns] if isinstance(X, pd.DataFrame) else X[:, columns]


def with_columns_of(donor: Any, X: Any, columns: Collection[int]) -> Any:
    """A copy of X in which some columns come from `donor`, a table of the same shape."""
    columns = list(columns)
    if sparse.issparse(X):
        # Writing into a sparse matrix is slow. So set the two side by side, and pick from both.
        side_by_side = sparse.hstack([X, donor], format="csr")
        picked = np.arange(X.shape[1])
        picked[columns] += X.shape[1]
        return side_by_side[:, picked].sorted_indices()
    if isinstance(X, pd.DataFrame):
        X = X.copy(deep=False)
        for column in columns:
            X.isetitem(column, donor.iloc[:, column].set_axis(X.index))
        return X
    X = X.copy()
    X[:, columns] = donor[:, columns]
    return X


def blanked(X: Any, rows: Array, columns: Collection[int]) -> Any:
    """Some rows of X, with some columns made constant. In a sparse matrix they become 0."""
    taken = rows_of(X, rows)
    if sparse.issparse(X):
        in_those_columns = np.isin(taken.indices, list(columns))
        taken.data[in_those_columns] = 0
    elif isinstance(X, pd.DataFrame):
        for column in columns:
            values = X.iloc[:, column]
            constant = _first_value_repeated(values.array, len(rows))
            taken.isetitem(column, pd.Series(constant, index=taken.index, dtype=values.dtype))
    else:
        for column in columns:
            taken[:, column] = _first_value_repeated(X[:, column], len(rows))
    return taken


def _first_value_repeated(values: Any, times: int) -> Any:
    """The first value that is not a gap, if there is one. Picking it by position keeps its type."""
    first = np.argmin(pd.isna(values))
    return values[np.full(times, first)]


def varies(X: Any) -> bool:
    """Whether any column holds two different values. A gap counts as a value."""
    if sparse.issparse(X):
        if X.shape[1] == 0:
            return False
        differs = X.max(axis=0) != X.min(axis=0)
        return differs.nnz > 0
    frame = pd.DataFrame(X, copy=False)
    return any(column.nunique(dropna=False) > 1 for _, column in frame.items())


def text_columns(X: Any) -> list[str]:
    if not isinstance(X, pd.DataFrame):
        return []
    return [str(name) for name in X if pd.api.types.infer_dtype(X[name]) == "string"]


def times_of(X: Any) -> Array | None:
    """Each row's place in time (0, 1, 1, 2, ...), from a time index or a sorted column of dates.

    A row with no time gets -1.
    """
    if not isinstance(X, pd.DataFrame):
        return None
    for level in range(X.index.nlevels):
        values = X.index.get_level_values(level)
        if _holds_times(values) and values.nunique() > 1:
            return pd.factorize(values, sort=True)[0]
    for _, column in X.items():
        if _holds_times(column) and column.is_monotonic_increasing and column.nunique() > 1:
            return pd.factorize(column)[0]
    return None


def _holds_times(values: Any) -> bool:
    kinds = ("datetime64", "datetime", "date", "period", "timedelta64")
    return pd.api.types.infer_dtype(values) in kinds
