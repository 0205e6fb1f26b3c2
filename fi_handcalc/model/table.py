"""Turn a user's data into the numbers that a model's trees ask about."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import HandCalcError
from .data import checked
from .ensemble import Ensemble
from .nodes import Array
from .once import once_per_model


class Needs:
    """The inputs that a model's splits ask about. An input's `place` is its position among them.

    First come the needed columns of the data, then what the model derives from those.
    """

    def __init__(self, model: Ensemble) -> None:
        n_columns = len(model.feature_names)
        asked = np.flatnonzero(np.bincount(model.nodes.input[model.nodes.is_split])).tolist()
        asked_derived = [i for i in asked if i >= n_columns]
        self.derived = [model.derived[i - n_columns] for i in asked_derived]
        needed = {i for i in asked if i < n_columns}
        for derived in self.derived:
            needed.update(derived.columns)
        # A model with no split still gets one column, so that no array is empty.
        self.columns = sorted(needed) or list(range(n_columns))[:1]
        self.inputs = np.array(self.columns + asked_derived, dtype=np.int64)
        self.place = {column: place for place, column in enumerate(self.columns)}


needs_of = once_per_model(Needs)


class Table:
    """The columns of `X` that a model needs, as numbers."""

    def __init__(self, model: Ensemble, X: Any) -> None:
        if model.cannot_predict:
            raise HandCalcError(model.cannot_predict)
        self._intake = model.intake
        needs = needs_of(model)
        self.inputs, self._columns, self._place = needs.inputs, needs.columns, needs.place

        self.X = X = aligned(model, X)
        self._n_rows: int = X.shape[0]
        self.names = list(model.feature_names)
        if isinstance(X, pd.DataFrame) and not model.intake.named:
            self.names = [str(name) for name in X.columns]
        self._labels: dict[int, Array] = {}
        if model.intake.labels_in_arrays and not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(X.toarray() if sparse.issparse(X) else X, columns=self.names)
        if isinstance(X, pd.DataFrame):
            self._labels = model.intake.encode_labels(X)
            self._values = self._from_frame(X)
        elif sparse.issparse(X):
            self._values = X[:, self._columns]
            self._values.sum_duplicates()
        elif X.dtype.kind in "fiub":
            self._values = X
        else:  # an array of objects must still be all numbers, with codes for categories
            self._values = self._from_frame(pd.DataFrame(X, columns=self.names))
        # All three libraries read an array of integers as float32.
        self._dtype = np.float32 if self._values.dtype.kind != "f" else model.intake.dtype

    def __len__(self) -> int:
        return self._n_rows

    def take(self, rows: slice | Array) -> Array:
        """A copy of some rows, (rows, needed columns), rounded as the library rounds them."""
        block: Any = self._values[rows]
        if sparse.issparse(block):
            entries = block.tocoo()
            dtype = np.result_type(block.dtype, np.float32)
            block = np.full(entries.shape, self._intake.absent, dtype=dtype)
            block[entries.row, entries.col] = entries.data
        elif block.shape[1] > len(self._columns):
            block = block[:, self._columns]
        with np.errstate(over="ignore"):
            block = block.astype(self._dtype, copy=False).astype(float)
        for column in self._labels.keys() & self._place.keys():
            block[:, self._place[column]] = self._labels[column][rows]
        if not np.isnan(self._intake.missing):  # it stands for a category's code as well
            block[block == self._dtype(self._intake.missing)] = np.nan
        return block

    def _from_frame(self, frame: pd.DataFrame) -> Array:
        dtypes = set(frame.dtypes.tolist())
        if len(dtypes) == 1 and dtypes <= {np.dtype("f4"), np.dtype("f8")}:
            return frame.to_numpy()  # usually a view
        shape = (len(frame), len(self._columns))
        values: Array = np.zeros(shape, dtype=self._intake.dtype, order="F")
        with np.errstate(over="ignore"):
            for position, (name, column) in enumerate(frame.items()):
                if position in self._labels:
                    continue
                numbers = _numbers(name, column)  # text is refused even where no tree asks
                if position in self._place:
                    values[:, self._place[position]] = numbers
        return values


def _numbers(name: Any, column: pd.Series) -> Array:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub":
        return column.to_numpy(dtype=float)
    kinds = ("floating", "integer", "mixed-integer-float", "boolean", "decimal", "empty")
    if pd.api.types.infer_dtype(column) not in kinds:
        text = next((value for value in column if isinstance(value, str)), None)
        found = f"text such as {text[:40]!r}" if text is not None else f"{column.dtype} values"
        raise HandCalcError(
            f"Column {name!r} holds {found}, but the model reads it as numbers. "
            "Convert it as it was converted for training."
        )
    return column.to_numpy(dtype=float, na_value=np.nan)


def aligned(model: Ensemble, X: Any) -> Any:
    """`X` with the model's columns in the model's order."""
    X, names = checked(X), model.feature_names
    if isinstance(X, pd.DataFrame) and model.intake.named:
        given = [model.intake.spell(name) for name in X.columns.tolist()]
        if given == names:
            return X
        count = Counter(given)
        if twice := [name for name in names if count[name] > 1]:
            raise HandCalcError(f"The model reads duplicate columns as {twice[:10]}. Keep one.")
        if not (absent := [name for name in names if name not in count]):
            position = {name: i for i, name in enumerate(given)}
            order = [position[name] for name in names]
            return pd.DataFrame({X.columns[i]: X.iloc[:, i] for i in order}, copy=False)
        # 0, 1, 2, ... are no names, unless the data's columns are numbered too, and differently.
        only_numbered = names == [str(i) for i in range(len(names))]
        if not only_numbered or X.shape[1] != len(names) or any(map(str.isdigit, given)):
            raise HandCalcError(
                f"The data is missing {len(absent)} of the model's columns: {absent[:10]}. "
                "Add or rename them."
            )
    positions = model.intake.positions
    if positions and X.shape[1] > positions[-1]:
        return X.iloc[:, list(positions)] if isinstance(X, pd.DataFrame) else X[:, list(positions)]
    if positions and positions[-1] >= len(names):
        raise HandCalcError(
            f"The data has {X.shape[1]} columns, but the model reads column {positions[-1]}. "
            "Pass all the training columns, with those that drop_unused_features left out."
        )
    if X.shape[1] != len(names):
        raise HandCalcError(
            f"The data has {X.shape[1]} columns and the model {len(names)}. "
            "Pass the training columns, in the training order."
        )
    return X
