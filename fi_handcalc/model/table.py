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


class Table:
    """The inputs that a model's splits use, for any rows of `X`.

    `inputs` lists them in the order of `take`'s columns: first the columns of `X` that are
    needed, then what the model derives from those.
    """

    def __init__(self, model: Ensemble, X: Any) -> None:
        if model.cannot_predict:
            raise HandCalcError(model.cannot_predict)
        self._intake = model.intake
        n_columns = len(model.feature_names)
        used = np.unique(model.nodes.input[model.nodes.is_split]).tolist()
        self.derived = [model.derived[i - n_columns] for i in used if i >= n_columns]
        needed = {i for i in used if i < n_columns}.union(*(d.columns for d in self.derived))
        self.columns = sorted(needed) or list(range(n_columns))[:1]
        self.inputs = np.array(self.columns + [i for i in used if i >= n_columns], dtype=np.int64)
        self.place = {column: place for place, column in enumerate(self.columns)}

        self.X = X = aligned(model, X)
        self.index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(X.shape[0])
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
            self._values = X[:, self.columns]
            self._values.sum_duplicates()
        elif X.dtype.kind in "fiub":
            self._values = X
        else:  # an array of objects must still be all numbers, with codes for categories
            self._values = self._from_frame(pd.DataFrame(X, columns=self.names))
        # All three libraries read an array of integers as float32.
        self._dtype = np.float32 if self._values.dtype.kind != "f" else model.intake.dtype

    def __len__(self) -> int:
        return len(self.index)

    def take(self, rows: slice | Array) -> Array:
        """The inputs of some rows, (rows, inputs)."""
        columns = self.take_columns(rows)
        if not self.derived:
            return columns
        derived = [d.compute(*(columns[:, self.place[c]] for c in d.columns)) for d in self.derived]
        return np.concatenate([columns, np.array(derived, dtype=float).T], axis=1)

    def take_columns(self, rows: slice | Array) -> Array:
        """The needed columns of some rows, rounded as the library rounds them."""
        block: Any = self._values[rows]
        if sparse.issparse(block):
            entries, dtype = block.tocoo(), np.result_type(block.dtype, np.float32)
            block = np.full(entries.shape, self._intake.absent, dtype=dtype)
            block[entries.row, entries.col] = entries.data
        elif block.shape[1] > len(self.columns):
            block = block[:, self.columns]
        with np.errstate(over="ignore"):
            block = block.astype(self._dtype, copy=False).astype(float, order="C")
        for column in self._labels.keys() & self.place.keys():
            block[:, self.place[column]] = self._labels[column][rows]
        if not np.isnan(self._intake.missing):  # it stands for a category's code as well
            block[block == self._dtype(self._intake.missing)] = np.nan
        return block

    def _from_frame(self, frame: pd.DataFrame) -> Array:
        dtypes = set(frame.dtypes)
        if len(dtypes) == 1 and dtypes <= {np.dtype("f4"), np.dtype("f8")}:
            return frame.to_numpy()  # usually a view
        values: Array = np.zeros(
            (len(frame), len(self.columns)), dtype=self._intake.dtype, order="F"
        )
        for position, (name, column) in enumerate(frame.items()):
            if position not in self._labels:
                numbers = _numbers(name, column)
                if position in self.place:
                    with np.errstate(over="ignore"):
                        values[:, self.place[position]] = numbers
        return values


def _numbers(name: Any, column: pd.Series) -> Array:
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
        given = [model.intake.spell(name) for name in X.columns]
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
