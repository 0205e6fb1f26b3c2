"""Take rows from a DataFrame, an array or a sparse matrix, and blank or replace its columns."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..model.nodes import Array


def rows_of(X: Any, rows: Array) -> Any:
    return X.take(rows) if isinstance(X, pd.DataFrame) else X[rows]


def columns_of(X: Any, columns: list[int]) -> Any:
    return X.iloc[:, columns] if isinstance(X, pd.DataFrame) else X[:, columns]


def with_columns_of(donor: Any, X: Any, columns: Collection[int]) -> Any:
    """A copy of X in which some columns come from `donor`, a table of the same shape."""
    listed = list(columns)
    if sparse.issparse(X):
        source = np.arange(X.shape[1])
        source[listed] += X.shape[1]
        return sparse.hstack([X, donor], format="csr")[:, source].sorted_indices()
    if isinstance(X, pd.DataFrame):
        X = X.copy(deep=False)
        for i in listed:
            X.isetitem(i, donor.iloc[:, i].set_axis(X.index))
        return X
    X = X.copy()
    X[:, listed] = donor[:, listed]
    return X


def blanked(X: Any, rows: Array, columns: Collection[int]) -> Any:
    """Some rows of X, with some columns made constant: each takes the first value that it has."""
    taken = rows_of(X, rows)
    if sparse.issparse(X):
        taken.data[np.isin(taken.indices, list(columns))] = 0
        return taken
    for i in columns:
        whole = X.iloc[:, i].array if isinstance(X, pd.DataFrame) else X[:, i]
        constant = whole[np.full(len(rows), np.argmin(pd.isna(whole)))]
        if isinstance(X, pd.DataFrame):
            taken.isetitem(i, pd.Series(constant, index=taken.index, dtype=X.dtypes.iloc[i]))
        else:
            taken[:, i] = constant
    return taken


def varies(X: Any) -> bool:
    """Whether any column holds two different values. A gap counts as a value."""
    if sparse.issparse(X):
        return X.shape[1] > 0 and (X.max(axis=0) != X.min(axis=0)).nnz > 0
    columns = (column for _, column in pd.DataFrame(X, copy=False).items())
    return any(column.nunique(dropna=False) > 1 for column in columns)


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
    levels = [X.index.get_level_values(i) for i in range(X.index.nlevels)]
    for values in levels:
        if _holds_times(values) and values.nunique() > 1:
            return pd.factorize(values, sort=True)[0]
    for _, column in X.items():
        if _holds_times(column) and column.is_monotonic_increasing and column.nunique() > 1:
            return pd.factorize(column)[0]
    return None


def _holds_times(values: Any) -> bool:
    kinds = ("datetime64", "datetime", "date", "period", "timedelta64")
    return pd.api.types.infer_dtype(values) in kinds
