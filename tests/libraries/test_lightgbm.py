import json

import lightgbm
import numpy as np
import pandas as pd
import pytest
from models import assert_close, assert_verified, data, estimator, fitted, saved, with_hard_rows

import fi_handcalc as fi
from fi_handcalc.methods.adapter import MarginEstimator

QUIET = {"verbose": -1, "num_leaves": 6, "num_threads": 1}


@pytest.mark.parametrize(
    "params",
    [
        *(
            {"objective": name}
            for name in ["l1", "huber", "fair", "quantile", "mape", "poisson", "tweedie"]
        ),
        *({"objective": name} for name in ("cross_entropy", "cross_entropy_lambda", "lambdarank")),
        {"objective": "regression", "reg_sqrt": True},
        {"objective": "binary", "sigmoid": 2},
        {"objective": "multiclassova", "num_class": 2},
        {"feature_contri": [0.5, 1, 1, 1], "use_quantized_grad": True},
    ],
    ids=str,
)
def test_every_objective_and_its_link(params):
    X, y = data("binary")
    booster = lightgbm.train(QUIET | params, lightgbm.Dataset(X, y, group=[30] * 10), 4)
    assert_verified(booster, X)
    margin = fi.predict_margin(booster, X).reshape(len(X), -1)
    assert_close(MarginEstimator(fi.load(booster), y).linked(margin), booster.predict(X))


@pytest.mark.parametrize("params", [{}, {"zero_as_missing": True}, {"use_missing": False}])
@pytest.mark.parametrize("task", ["regression", "multiclass"])
def test_text_and_json_hold_the_same_model(tmp_path, task, params):
    model, X, _ = fitted("lightgbm", task, gaps=True, categories=True, **params)
    X = with_hard_rows(model, X)
    X.loc[:20, "c"], X.loc[21:40, "a"] = np.inf, -np.inf
    dump = model.booster_.dump_model()
    for source in (saved(model, tmp_path / "m"), dump, json.dumps(dump)):
        assert_close(fi.predict_margin(source, X), model.predict(X, raw_score=True), 1e-12)
        pd.testing.assert_frame_equal(fi.splits(source), fi.splits(model))
    assert fi.verify(dump).agrees.isna().all()


def test_cover_is_the_hessian_sum_and_rows_the_count():
    model, _, _ = fitted("lightgbm", "binary")
    theirs = model.booster_.trees_to_dataframe().dropna(subset="split_feature")
    theirs = theirs.groupby("split_feature")[["weight", "count"]].sum()
    ours = fi.splits(model).groupby("feature")[["cover", "rows"]].sum()
    assert_close(ours, theirs)


def test_timestamps_keep_their_precision():
    X, y = data()
    X = (X * 20).round().astype("int64") + 1_700_000_000
    model = estimator("lightgbm").fit(X, y)
    for rows in (X, X.to_numpy(), X.to_numpy(dtype=float), X.astype("float32")):
        assert_close(fi.predict_margin(model, rows), model.booster_.predict(rows), 1e-12)


def test_ordered_unseen_and_reordered_categories():
    X, y = data(categories=True)
    X["some"] = X.some.cat.reorder_categories(list("yxwvu"), ordered=True)
    model = estimator("lightgbm", n_estimators=20).fit(X, y)
    X["many"] = X.many.cat.rename_categories({"m0": "new"})
    other = X.assign(few=X.few.cat.reorder_categories([30, 10]))[X.columns[::-1]]
    assert_close(fi.predict_margin(model, other), model.predict(X), 1e-12)
    with pytest.raises(fi.HandCalcError, match="3 columns of dtype 'category'"):
        fi.predict_margin(model, X.assign(d=X.d.astype("category")))


def test_category_codes_in_an_array():
    X, y = data()
    X = X.assign(d=np.digitize(y, [-2, -1, 0, 1, 2]) * 7 % 6 * 20).to_numpy(copy=True)
    model = estimator("lightgbm").fit(X, y, categorical_feature=[3])
    X[:60, 3] = np.tile([np.nan, -1, -0.5, 777, 20.5, 1e9], 10)
    assert_verified(model.booster_, X)


@pytest.mark.parametrize("keep", [False, True])
def test_early_stopping(keep):
    booster = lightgbm.train(
        QUIET | {"learning_rate": 0.9},
        lightgbm.Dataset(*data()),
        200,
        valid_sets=[lightgbm.Dataset(*data(seed=1))],
        callbacks=[lightgbm.early_stopping(5, verbose=False)],
        keep_training_booster=keep,
    )
    model = fi.load(booster)
    assert (model.rounds, model.stored_rounds) == (booster.best_iteration, model.rounds + 5 * keep)
    assert_verified(booster, data()[0])


def test_forest_mode_is_the_mean_of_its_trees():
    model, X, y = fitted("lightgbm", boosting_type="rf", subsample=0.6, subsample_freq=1)
    assert_close(fi.predict_margin(model, X), model.predict(X))
    assert_close(fi.predict_margin(fi.load(model, rounds=2), X), model.predict(X, num_iteration=2))
    assert "divided" in assert_verified(model, X, y).reason["shap_values"]


def test_linear_leaves_have_importances_but_no_predictions():
    model, X, _ = fitted("lightgbm", linear_tree=True)
    assert_verified(model, X, compared=["split_count", "total_gain"])
    for source in (model, model.booster_.dump_model()):
        with pytest.raises(fi.HandCalcError, match="linear_tree"):
            fi.predict_margin(source, X)


def test_splits_without_gain_are_listed_but_not_counted():
    X, y = data()
    model = estimator("lightgbm").fit(X, y * 1e-24)
    assert len(fi.splits(model)) > fi.importances(model).split_count.sum()
    assert_verified(model, compared=["split_count"])


def test_a_tree_a_thousand_levels_deep():
    X, y = np.eye(1100), 1.01 ** np.arange(1100)
    params = {"num_leaves": 1100, "min_data_in_leaf": 1, "min_data_in_bin": 1}
    booster = lightgbm.train(QUIET | params, lightgbm.Dataset(X, y), 1)
    assert fi.splits(booster).depth.max() > 1000
    assert_verified(booster, compared=["total_gain"])
    assert_close(fi.predict_margin(booster, X), booster.predict(X), 1e-12)
    shap = fi.shap_values(booster, X[:3])
    assert_close(shap.base_values + shap.values.sum(axis=1), booster.predict(X[:3]), 1e-8)


def test_an_estimator_that_stops_predicting_early_is_refused():
    params = {"pred_early_stop": True, "pred_early_stop_freq": 1, "pred_early_stop_margin": 0.5}
    model, X, _ = fitted("lightgbm", "binary", **params)
    with pytest.raises(fi.HandCalcError, match="pred_early_stop"):
        fi.predict_margin(model, X)
    assert pd.isna(fi.verify(model, X).agrees["margin"])
    assert_verified(model.booster_, X)
    assert_verified(model.set_params(pred_early_stop=False), X)
    assert_verified(fitted("lightgbm", **params)[0], X)  # a regressor ignores the setting


def test_a_file_from_version_2_0_is_refused():
    text = fitted("lightgbm")[0].booster_.model_to_string()
    for old in ("default_value=0 0 0 0 0 0\n", ""):
        with pytest.raises(fi.HandCalcError, match="LightGBM 2.0 or earlier"):
            fi.load(text.replace("num_cat=0\n", old))
