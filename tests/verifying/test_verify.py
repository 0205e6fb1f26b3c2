"""`verify` can fail: each row turns False when it is fed a wrong number."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from models import assert_verified, data, estimator, every_library, fitted, saved

import fi_handcalc as fi
from fi_handcalc.libraries.lightgbm import answers as lightgbm_answers
from fi_handcalc.methods.adapter import MarginEstimator
from fi_handcalc.verifying import asking, checks, run


def scaled(column):
    return lambda table: table.assign(**{column: table[column] * 1.002})


def one_value_off(values):
    values = values.copy()
    values.flat[7] += 0.002
    return values


COLUMNS = "split_count total_cover mean_cover total_gain mean_gain prediction_values_change"
# The row, the function behind it, and a small fault in that function's result.
FAULTS = [
    *((column, "importances", scaled(column)) for column in COLUMNS.split()),
    ("margin", "predict_margin", one_value_off),
    ("margin", "predict_margin", lambda margin: margin + 0.002),
    ("margin", "predict_margin", lambda margin: margin * np.nan),
    ("shap_values", "shap_values", lambda r: replace(r, values=one_value_off(r.values))),
    ("shap_values", "shap_values", lambda r: replace(r, base_values=r.base_values + 0.002)),
    (
        "permutation_importance",
        "permutation_importance",
        lambda result: type(result)(importances=result.importances * 1.002),
    ),
    ("replayed total_cover", "replay", scaled("cover")),
    ("replayed total_gain", "replay", scaled("gain")),
    ("replayed leaves", "replay", scaled("leaf")),
]


def verify_with(fault, function, *arguments):
    caller = run if function == "predict_margin" else checks
    right = getattr(caller, function)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(caller, function, lambda *given, **more: fault(right(*given, **more)))
        return fi.verify(*arguments)


def disagreeing(table):
    return table.index[~table.agrees.fillna(True)].tolist()


@every_library
@pytest.mark.parametrize("task", ["regression", "multiclass"])
def test_every_row_rejects_a_wrong_number(library, task):
    model, X, y = fitted(library, task)
    compared = set(assert_verified(model, X, y).agrees.dropna().index)
    assert len(compared) >= 4 and compared <= {row for row, _, _ in FAULTS}
    for row, function, fault in FAULTS:
        if row in compared:
            assert disagreeing(verify_with(fault, function, model, X, y)) == [row]


@every_library
def test_a_large_base_value_hides_no_fault(library):
    X, y = data()
    y = y + 1e6
    model = estimator(library).fit(X, y)
    assert_verified(model, X, y)
    assert_verified(model, X[:1])
    faults = [
        ("margin", "predict_margin", lambda margin: np.full_like(margin, margin.mean())),
        ("margin", "predict_margin", lambda margin: margin + 1),
        ("shap_values", "shap_values", lambda result: replace(result, values=0 * result.values)),
        ("shap_values", "shap_values", lambda result: replace(result, values=1.01 * result.values)),
    ]
    if library == "lightgbm":  # whose first leaves hold the base value
        faults += [
            ("replayed leaves", "replay", lambda nodes: nodes.assign(leaf=nodes.leaf + 0.01))
        ]
    for row, function, fault in faults:
        assert row in disagreeing(verify_with(fault, function, model, X, y))
    table = verify_with(
        lambda result: type(result)(importances=result.importances * 1.1),
        "permutation_importance", model, X, y,
    )  # fmt: skip
    assert table.agrees["permutation_importance"] is not np.True_


def test_many_small_steps_from_a_large_base_value_are_compared_in_full():
    X, y = data()
    model = estimator("xgboost", n_estimators=2000, learning_rate=1e-4).fit(X, y + 20_000)
    assert assert_verified(model, X).difference["margin"] < 1e-4
    assert disagreeing(verify_with(one_value_off, "predict_margin", model, X)) == ["margin"]


def test_it_does_not_vouch_where_the_librarys_rounding_drowns_the_trees():
    X, y = data()
    model = estimator("xgboost", base_score=0, learning_rate=1, reg_lambda=0).fit(X, y + 1e6)
    row = fi.verify(model, X).loc["margin"]
    assert pd.isna(row.agrees) and "rounding" in row.reason


def test_an_answer_of_another_shape_disagrees():
    model, X, _ = fitted("lightgbm")
    table = verify_with(lambda margin: margin[1:], "predict_margin", model, X)
    assert disagreeing(table) == ["margin"] and "shape" in table.reason["margin"]


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda model, X: X.no_such_thing, AttributeError),
        (lambda model, X: np.ones(2) + np.ones(3), ValueError),
    ],
)
def test_an_error_of_ours_is_raised(monkeypatch, mistake, error):
    model, X, _ = fitted("lightgbm")
    monkeypatch.setattr(lightgbm_answers, "aligned", mistake)
    with pytest.raises(error):
        fi.verify(model, X)


def test_a_name_that_we_misspelled_is_raised(monkeypatch, tmp_path):
    model, X, y = fitted("lightgbm")
    with monkeypatch.context() as patch, pytest.raises(NameError):
        patch.delattr(asking, "aligned")
        fi.verify(model, X, y)
    monkeypatch.delattr(MarginEstimator, "linked")
    with pytest.raises(AttributeError):
        fi.verify(saved(model, tmp_path / "m"), X, y)


def test_an_error_of_the_library_is_a_reason():
    model, X, _ = fitted("catboost")
    model.set_scale_and_bias(3, [1])
    row = fi.verify(model, X).loc["shap_values"]
    assert pd.isna(row.agrees) and "the library raised CatBoostError" in row.reason


def test_it_explains_its_reference_for_unsorted_classes():
    model, X, y = fitted("catboost", "binary", class_names=[1, 0])
    table = assert_verified(model, X, y, compared=["permutation_importance"])
    assert "sorted order" in table.reason["permutation_importance"]


def test_a_small_fall_in_a_large_error_is_no_false_alarm():
    model, X, y = fitted("xgboost", "counts", base_score=0.01, learning_rate=0.1, max_delta_step=2)
    assert_verified(model, X, y, compared=["permutation_importance"])


def test_shares_of_nothing_are_not_compared():
    model = fitted("catboost")[0]
    model.set_leaf_values(0 * model.get_leaf_values())
    model = model.copy()  # without the importances that fit stored
    assert (fi.importances(model).prediction_values_change == 0).all()
    assert "not a number" in fi.verify(model).reason["prediction_values_change"]
