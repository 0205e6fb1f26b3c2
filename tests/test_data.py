"""Data means what the model thinks it means, or is refused."""

import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from models import (
    XGBOOST,
    assert_close,
    assert_verified,
    data,
    estimator,
    every_library,
    fitted,
    library_margin,
    refused,
)

import fi_handcalc as fi
from fi_handcalc.data import checked, per_row


def shuffled(model, X, y, **options):
    return fi.permutation_importance(model, X, y, random_state=0, **options).importances


def test_every_kind_of_polars_column():
    frame = pl.DataFrame(
        {
            "float": pl.Series([1.5, None, 2], dtype=pl.Float32),
            "int": [1, 2, 3],
            "gappy int": [1, None, 3],
            "flag": [True, False, True],
            "gappy flag": [True, None, False],
            "money": [Decimal("1.5"), None, Decimal("2.5")],
            "text": ["b", None, "a"],
            "category": pl.Series(["b", None, "a"], dtype=pl.Categorical),
            "enum": pl.Series(["b", None, "a"], dtype=pl.Enum(["b", "unused", "a"])),
        }
    )
    expected = {
        "float": np.float32([1.5, np.nan, 2]),
        "int": [1, 2, 3],
        "gappy int": [1, np.nan, 3],
        "flag": [True, False, True],
        "gappy flag": [1, np.nan, 0],
        "money": [1.5, np.nan, 2.5],
        "text": ["b", None, "a"],
        "category": pd.Categorical(["b", None, "a"]),
        "enum": pd.Categorical(["b", None, "a"], categories=["b", "unused", "a"]),
    }
    pd.testing.assert_frame_equal(checked(frame), pd.DataFrame(expected))
    nothing = checked(pl.DataFrame({"null": [None, None]})).null
    assert nothing.dtype.kind == "f" and nothing.isna().all()
    with refused("collect"):
        checked(frame.lazy())
    for name in ("gappy int", "text", "enum"):
        with refused("1 gaps"):
            per_row(frame[name], frame, "y")


def test_polars_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import polars as pl
from fi_handcalc.data import checked, per_row
X = pl.DataFrame({"n": [1, None], "s": ["b", "a"]})
X = X.with_columns(c=X["s"].cast(pl.Categorical), e=X["s"].cast(pl.Enum(["b", "a"])), z=None)
print(checked(X).shape, *per_row(X["e"], X, "y"))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "(2, 5) b a"
    )


@every_library
def test_polars_gives_what_pandas_does(library):
    X, y = data("binary", gaps=True, categories=True)
    X = X.drop(columns="few")
    model = estimator(library, "binary", X).fit(X, y)
    frame = pl.DataFrame({name: X[name].tolist() for name in X}).fill_nan(None)
    frame = frame.cast({"many": pl.Categorical, "some": pl.Enum(list("uvwxy"))})
    assert_close(fi.predict_margin(model, frame), library_margin(model, X))
    pd.testing.assert_frame_equal(shuffled(model, frame, pl.Series(y)), shuffled(model, X, y))
    assert_verified(model, frame, pl.Series(y), compared=["margin", "permutation_importance"])


@every_library
@pytest.mark.parametrize(
    "labels", [["b", "a", "cc"], ["東京都", "大阪府", "京都府"], ["é", "東京", "x"]]
)
@pytest.mark.parametrize("as_enum", [False, True])
def test_a_model_trained_on_polars(library, labels, as_enum):
    pytest.importorskip("pyarrow", reason="the libraries themselves read polars through it")
    if XGBOOST < (3, 1):
        pytest.skip("libraries of this age do not train on polars")
    X, y = data(gaps=True)
    frame = pl.DataFrame({name: X[name].to_numpy() for name in X})
    params = {"cat_features": ["city"]} if library == "catboost" else {}
    if library != "lightgbm":  # which aborts the process on a polars category
        city = pl.Series(np.array(labels)[np.digitize(y, [-1, 1])])
        other = pl.String if library == "catboost" else pl.Categorical
        frame = frame.with_columns(city=city.cast(pl.Enum(labels) if as_enum else other))
    model = estimator(library, **params).fit(frame, pl.Series(y))
    assert_close(fi.predict_margin(model, frame), library_margin(model, frame))
    assert_close(fi.predict_margin(model, frame[5:6]), library_margin(model, frame)[5:6])
    assert fi.verify(model, frame, y).agrees.all()


def test_y_and_weights_are_matched_to_the_rows_by_their_index():
    model, X, y = fitted("lightgbm")
    X.index = [f"row {i}" for i in range(len(X))]
    y, weight = pd.Series(y, X.index), pd.Series(np.arange(len(X)), X.index)
    pd.testing.assert_frame_equal(
        shuffled(model, X, y.sort_values(), sample_weight=weight[::-1]),
        shuffled(model, X, y.to_numpy(), sample_weight=weight.to_numpy()),
    )
    assert_verified(model, X, y.sort_values(), compared=["permutation_importance"])
    assert fi.replay(model, X, y.sort_values().to_frame()).agree.all()


@pytest.mark.parametrize(
    ("of_X", "of_y", "outcome"),
    [
        ([7, 7, 5], [7, 7, 5], [1, 2, 3]),
        ([7, 9, 5], [5, 7, 9], [2, 3, 1]),
        ([7, 9, 5], [0, 1, 2], [1, 2, 3]),
        ([0, 1, 2], [7, 9, 5], [1, 2, 3]),
        ([2, 0, 1], [0, 1, 2], "in another order"),
        ([0, 1, 2], [2, 0, 1], "in another order"),
        ([7, 9, 5], [7, 9, 4], "another index"),
        ([7, 7, 5], [5, 7, 7], "another index"),
        ([7, 9], [7, 9, 5], "one for each row"),
    ],
)
def test_which_indexes_settle_the_order(of_X, of_y, outcome):
    X, y = pd.DataFrame({"a": 0}, index=of_X), pd.Series([1, 2, 3], index=of_y)
    if isinstance(outcome, str):
        with refused(outcome):
            per_row(y, X, "y")
    else:
        assert per_row(y, X, "y").tolist() == outcome
