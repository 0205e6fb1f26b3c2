"""Data means what the model thinks it means, or is refused."""

import io
import re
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
    saved,
)
from sklearn.metrics import r2_score

import fi_handcalc as fi
from fi_handcalc.model.data import checked, per_row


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
from fi_handcalc.model.data import checked, per_row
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
        if library == "xgboost" and XGBOOST >= (3, 3) and not as_enum:
            pytest.skip("newer versions of XGBoost train only on an Enum")
        other = pl.String if library == "catboost" else pl.Categorical
        frame = frame.with_columns(city=city.cast(pl.Enum(labels) if as_enum else other))
    model = estimator(library, **params).fit(frame, pl.Series(y))
    assert_close(fi.predict_margin(model, frame), library_margin(model, frame))
    assert_close(fi.predict_margin(model, frame[5:6]), library_margin(model, frame)[5:6])
    assert_verified(model, frame, y, compared=["margin", "shap_values", "permutation_importance"])
    by_function = shuffled(model, frame, y, scoring=lambda m, X, y: r2_score(y, m.predict(X)))
    assert_close(by_function, shuffled(model, frame, y))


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


@every_library
def test_numbered_columns_are_no_names_for_a_model_trained_on_an_array(library):
    X, y = data()
    model = estimator(library).fit(X.to_numpy(), y)
    margin = fi.predict_margin(model, X.set_axis([2, 0, 1, 3], axis=1))
    assert_close(margin, library_margin(model, X.to_numpy()))


@every_library
def test_numbered_columns_are_names_for_a_model_trained_on_them(library):
    X, y = data()
    X.columns = range(4)
    model = estimator(library).fit(X, y)
    assert_close(fi.predict_margin(model, X[[2, 0, 1, 3]]), library_margin(model, X))
    with refused(r"missing 1 of the model's columns: \['0'\]"):
        fi.predict_margin(model, X.set_axis([1, 2, 3, 4], axis=1))


def test_a_group_of_numbers_that_could_be_labels_or_positions_is_refused():
    X, y = data()
    X.columns = [1, 2, 3, 4]
    model = estimator("lightgbm").fit(X, y)
    with refused("0 in feature_groups is ambiguous"):
        shuffled(model, X, y, feature_groups=[[0, 1]])
    assert shuffled(model, X, y, feature_groups=[[1, 2]]).index.tolist() == ["1 + 2"]


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
@pytest.mark.parametrize("names", [["yes", "no"], ["low", "mid", "high"], ["a", "c", "b"]])
def test_a_file_takes_text_labels_only_in_an_order_that_its_predictions_fit(
    tmp_path, library, names
):
    model, X, y = fitted(library, "binary" if len(names) == 2 else "multiclass")
    path = saved(model, tmp_path / "m")
    with refused(re.escape(f"but rather {names}")):
        shuffled(path, X, np.array(names)[y])
    with refused("sorted order"):
        fi.replay(path, X, np.array(names)[y], params={})
    pd.testing.assert_frame_equal(shuffled(path, X, np.sort(names)[y]), shuffled(path, X, y))


def with_codes(library, labels, **params):
    X, y = data()
    X["code"] = pd.Categorical(np.array(labels)[np.digitize(y, [-2, 0, 2])])
    if library == "xgboost" and XGBOOST < (3, 1):
        pytest.skip("labels are stored from 3.1 on")
    return estimator(library, X=X, **params).fit(X, y), X


@pytest.mark.parametrize(
    ("library", "params"),
    [("xgboost", {}), ("lightgbm", {}), ("catboost", {}), ("catboost", {"one_hot_max_size": 9})],
)
@pytest.mark.parametrize("labels", [["001", "002", "003", "004"], ["007", "042", "099", "120"]])
def test_codes_that_lost_their_zeros_in_a_csv_file_are_refused(library, params, labels):
    model, X = with_codes(library, labels, **params)
    read = pd.read_csv(io.StringIO(X.to_csv(index=False)))
    for rows in (read, read.astype({"code": "category"})):
        with refused("'code'.*CSV file"):
            fi.predict_margin(model, rows)
    read = pd.read_csv(io.StringIO(X.to_csv(index=False)), dtype={"code": str})
    assert_close(fi.predict_margin(model, read), library_margin(model, X))


@pytest.mark.parametrize("library", ["lightgbm", "catboost"])
def test_a_column_of_which_no_value_is_known(library):
    model, X = with_codes(library, ["north", "south", "east", "west"])
    with refused("No value of column 'code'"):
        fi.predict_margin(model, X.assign(code=X.code.cat.rename_categories(str.upper)))
    for new in (["new"] * len(X), [f"id {i}" for i in range(len(X))]):
        rows = X.assign(code=pd.Categorical(new))
        assert_close(fi.predict_margin(model, rows), library_margin(model, rows))
