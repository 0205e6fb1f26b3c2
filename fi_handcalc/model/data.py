"""Check a user's data: the table `X`, and what has an entry for each of its rows."""

from collections import Counter
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import HandCalcError
from .nodes import Array


def checked(X: Any) -> Any:
    """`X` as a DataFrame, array or CSR matrix that has rows, and no two columns of one name.

    A polars DataFrame becomes a pandas one.
    """
    X = _as_pandas(X)
    if isinstance(X, pd.DataFrame):
        if twice := [name for name, n in Counter(map(str, X.columns)).items() if n > 1]:
            raise HandCalcError(f"The data has duplicate columns: {twice[:10]}. Keep one of each.")
    elif sparse.issparse(X):
        X = X.tocsr()
    elif hasattr(X, "columns"):  # turning it into an array would lose the names
        raise HandCalcError(f"Convert this {type(X).__name__} to pandas first, with to_pandas().")
    else:
        given = type(X).__name__
        X = X.astype(float).filled(np.nan) if np.ma.is_masked(X) else X
        X = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
        if X.ndim == 0:
            raise HandCalcError(f"X is a {given}. Pass a DataFrame, an array or a sparse matrix.")
    if X.shape[0] == 0:
        raise HandCalcError("The data has no rows. Pass at least one.")
    if X.ndim != 2:
        raise HandCalcError(
            f"X must have rows and columns, but its shape is {X.shape}. "
            "For a single row, pass X[[i]] or X.iloc[[i]]."
        )
    return X


def per_row(values: Any, X: Any, name: str) -> Array:
    """`y`, weights or group labels as an array with an entry for each row of `X` and no gaps.

    If both have an index, they are matched by it.
    """
    n_rows = np.shape(X)[0]
    values = _as_pandas(values)
    if isinstance(X, pd.DataFrame) and isinstance(values, pd.Series | pd.DataFrame):
        values = _in_order_of(X.index, values, name)
    values = np.asarray(values)
    if values.ndim == 0 or len(values) != n_rows:
        raise HandCalcError(
            f"X has {n_rows} rows, but {name} has shape {values.shape}. Pass one for each row."
        )
    if gaps := int(pd.isna(values).sum()):
        raise HandCalcError(f"{name} has {gaps} gaps (NaN or None). Fill them or drop those rows.")
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise HandCalcError(f"{name} holds an infinite value. Replace it or drop that row.")
    if values.dtype == object and values.ndim == 1:
        values = np.array(values.tolist())
    return values[:, 0] if values.shape[1:] == (1,) else values


def row_weights(sample_weight: Any, X: Any) -> Array | None:
    if sample_weight is None:
        return None
    weight = per_row(sample_weight, X, "sample_weight")
    if weight.ndim != 1 or weight.dtype.kind not in "fiub" or weight.min() < 0 or not weight.any():
        raise HandCalcError(
            "sample_weight must be a number for each row: none negative, not all 0."
        )
    return weight.astype(float)


def _in_order_of(index: pd.Index, values: Any, name: str) -> Any:
    """A pandas column's rows in the order of `X`'s, where their index labels settle that."""
    own = values.index
    if len(own) != len(index) or own.equals(index):
        return values
    same_rows = own.is_unique and index.is_unique and set(own) == set(index)
    # 0, 1, 2, ... may name rows, or be only what pandas puts there when nothing does.
    numbered = any(each.equals(pd.RangeIndex(len(each))) for each in (own, index))
    if same_rows and not numbered:
        return values.reindex(index)
    if numbered and not same_rows:  # one index was reset, so only the order is left to go by
        return values
    problem = "the labels of X's index in another order" if same_rows else "another index than X"
    raise HandCalcError(
        f"{name} has {problem}, so it is not clear which rows belong together. Pass "
        f"{name}.loc[X.index] to match them by label, or {name}.to_numpy() to match by position."
    )


def _as_pandas(data: Any) -> Any:
    """A polars DataFrame or Series as pandas would hold it. Anything else is left as it is."""
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray):
        return data
    wrapped = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise HandCalcError(
            f"This {type(data).__name__} is lazy: its rows are not worked out yet. "
            "Pass the result of its collect() or compute()."
        )
    if isinstance(wrapped, nw.Series):
        return _pandas_column(wrapped)
    if isinstance(wrapped, nw.DataFrame):  # a column at a time, since to_pandas() needs pyarrow
        return pd.DataFrame({name: _pandas_column(wrapped[name]) for name in wrapped.columns})
    return data


def _pandas_column(column: Any) -> pd.Series:
    dtype = column.dtype
    if dtype in (nw.Categorical, nw.Enum):
        order = list(dtype.categories) if dtype == nw.Enum else None
        return pd.Series(pd.Categorical(column.to_list(), categories=order))
    if dtype == nw.String:
        return pd.Series(column.to_list())
    if dtype == nw.Decimal or (dtype == nw.Boolean and column.null_count()):
        column = column.cast(nw.Float64)
    return pd.Series(column.to_numpy())
