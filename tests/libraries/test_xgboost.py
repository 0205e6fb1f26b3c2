import json
import re
import warnings

import numpy as np
import pandas as pd
import pytest
import xgboost
from models import (
    XGBOOST,
    assert_close,
    assert_verified,
    data,
    estimator,
    fitted,
    library_margin,
    saved,
    with_hard_rows,
)

import fi_handcalc as fi
from fi_handcalc.methods.adapter import MarginEstimator
from fi_handcalc.teaching import datasets

needs_labels = pytest.mark.skipif(XGBOOST < (3, 1), reason="labels are stored from 3.1 on")


def test_the_digits_numbers():
    params = {"max_depth": 2, "eta": 0.1, "tree_method": "exact", "base_score": 0.5}
    table = fi.importances(xgboost.train(params, xgboost.DMatrix(*datasets.digits()), 2))
    assert table.loc["f52", ["split_count", "mean_cover", "total_cover"]].tolist() == [
        2,
        1797,
        3594,
    ]
    assert table.mean_cover["f36"] == 1289
    assert table.total_gain["f52"] == pytest.approx(3307.90, abs=0.01)
    assert len(table) == 64 and (table.loc["f0"] == 0).all()


def installed_objectives():
    """XGBoost lists them when given one that it does not know, so a new one is tested at once."""
    with pytest.raises(xgboost.core.XGBoostError) as error:
        xgboost.train({"objective": "none"}, xgboost.DMatrix(*data()), 1)
    return re.findall(r"Objective candidate: (\S+)", str(error.value))


@pytest.mark.parametrize("objective", installed_objectives())
@pytest.mark.parametrize("base_score", [None, 0.2])
def test_every_objective(objective, base_score):
    X, y = data("binary")
    y = y + 0.5 if objective in ("reg:gamma", "survival:cox") else y
    matrix = xgboost.DMatrix(X, y, label_lower_bound=y + 1, label_upper_bound=y + 2)
    params = {"objective": objective, "max_depth": 3, "base_score": base_score}
    params |= {"num_class": 2} if "multi" in objective else {}
    params |= {"quantile_alpha": [0.2, 0.8]} if "quantile" in objective else {}
    params |= {"expectile_alpha": [0.2, 0.5, 0.8]} if "expectile" in objective else {}
    booster = xgboost.train(params, matrix, 3)
    assert_verified(booster, X)
    if objective != "multi:softmax":  # which predicts the class, and not its probability
        margin = fi.predict_margin(booster, X).reshape(len(X), -1)
        target = margin if objective.startswith("reg:") else y
        linked = MarginEstimator(fi.load(booster), target).linked(margin)
        assert_close(linked, booster.predict(matrix))


@pytest.mark.parametrize("task", ["two outputs", "two labels", "multiclass"])
@pytest.mark.parametrize("strategy", ["one_output_per_tree", "multi_output_tree"])
def test_several_outputs(task, strategy):
    model, X, y = fitted("xgboost", task, multi_strategy=strategy)
    assert_close(fi.predict_margin(model, X), library_margin(model, X))
    assert_verified(model, X, y, compared=["margin", "permutation_importance"])
    assert fi.load(model, rounds=2).n_trees == (
        2 if "multi_" in strategy else 2 * fi.load(model).n_outputs
    )


def test_dart_weights_survive_saving(tmp_path):
    dart = {"booster": "dart"} if XGBOOST < (3, 4) else {}
    model, X, _ = fitted("xgboost", rate_drop=0.5, one_drop=1, **dart)
    assert (fi.load(model).tree_weight < 1).any()
    for kind in ("json", "ubj"):
        assert_verified(saved(model, tmp_path / "model.txt", kind), X)


def test_a_forest_of_several_classes():
    X, y = data("multiclass")
    assert_verified(xgboost.XGBRFClassifier(n_estimators=3, max_depth=3).fit(X, y), X, y)


def test_early_stopping_keeps_the_rounds_that_predict_uses(tmp_path):
    X, y = data()
    model = estimator("xgboost", n_estimators=200, learning_rate=0.8, early_stopping_rounds=5)
    model.fit(X, y, eval_set=[data(seed=1)], verbose=False)
    best, stored = model.best_iteration + 1, model.get_booster().num_boosted_rounds()
    assert f"{best} of {stored} rounds" in repr(fi.load(model)) and best < stored
    assert_close(fi.predict_margin(model, X), model.predict(X))
    assert "cut to" in assert_verified(model, X).reason["total_gain"]
    assert (
        fi.load(model.get_booster()).rounds
        == fi.load(saved(model, tmp_path / "m")).rounds
        == stored
    )
    assert fi.load(model, rounds=stored).rounds == stored
    assert_close(
        fi.predict_margin(fi.load(model, rounds=2), X), model.predict(X, iteration_range=(0, 2))
    )


def test_pruned_trees():
    model, X, y = fitted("xgboost", tree_method="exact", gamma=5, max_depth=6)
    assert (fi.load(model).nodes.depth < 0).any()
    assert_verified(model, with_hard_rows(model, X))
    assert_verified(model, X, y, compared=["replayed total_gain", "permutation_importance"])


@pytest.mark.parametrize("scale", [1e-20, 1, 1e25])
def test_thresholds_at_any_scale(scale):
    X, y = data()
    model = estimator("xgboost").fit(X * scale, y)
    assert_verified(model, with_hard_rows(model, X * scale))


def test_large_integers_booleans_and_nullable_columns():
    X, y = data()
    X = X.assign(a=(X.a * 1e9 + 6e9).astype("int64"), b=X.b > 0, d=X.d.astype("Int64").mask(y > 2))
    assert_verified(estimator("xgboost").fit(X, y), X, y)


def test_a_number_that_stands_for_missing():
    X, y = data(gaps=True)
    X = X.fillna(-999.1)
    model = estimator("xgboost", missing=-999.1).fit(X, y)
    assert_close(fi.predict_margin(model, X), model.predict(X))


@pytest.mark.parametrize("dump_format", ["text", "json"])
@pytest.mark.parametrize("params", [{}, {"tree_method": "exact", "gamma": 5, "max_depth": 6}])
def test_dumps_give_the_models_importances(tmp_path, dump_format, params):
    X, y = data(categories=not params)
    names = {"a": 'say "leaf=1", \\n', "c": "家賃\t:{1}\u2028f3", "many": "x>y\nz"}
    X = X.assign(d=X.d > 0).rename(columns=names)
    booster = estimator("xgboost", **params).fit(X, y).get_booster()
    expected = fi.importances(booster).query("split_count > 0").sort_index()
    dump = booster.get_dump(with_stats=True, dump_format=dump_format)
    booster.dump_model(tmp_path / "dump", with_stats=True, dump_format=dump_format)
    for source in (
        dump,
        tmp_path / "dump",
        (tmp_path / "dump").read_text("utf8"),
        json.dumps(dump),
    ):
        pd.testing.assert_frame_equal(fi.importances(source).sort_index(), expected)
    bare = fi.importances(booster.get_dump(dump_format=dump_format)).sort_index()
    pd.testing.assert_frame_equal(bare, expected[["split_count"]])
    assert fi.splits(dump).node.tolist() == fi.splits(booster).node.tolist()
    assert fi.verify(dump, X).agrees.isna().all()


@needs_labels
@pytest.mark.parametrize("labels", [["b", "a", "cc"], ["東京", "大阪", "é"], [30, 10, 20]])
def test_categories_in_another_order(labels):
    X, y = data()
    X["city"] = pd.Categorical(np.array(labels)[np.digitize(y, [-1, 1])])
    model = estimator("xgboost").fit(X, y)
    other = X.assign(city=X.city.cat.reorder_categories(sorted(labels, reverse=True)))
    assert_close(fi.predict_margin(model, other), model.predict(X))


@needs_labels
def test_labels_that_cannot_be_ordered_are_right_or_refused():
    X, y = data()
    labels = ["京都", "大阪", "東京"]
    X["city"] = pd.Categorical.from_codes(np.digitize(y, [-1, 1]), labels)
    model = estimator("xgboost").fit(X, y)
    other = X.assign(city=X.city.cat.reorder_categories(["京都", "東京", "大阪"]))
    if XGBOOST < (3, 4):
        with pytest.raises(fi.HandCalcError, match="only part of the non-ASCII labels"):
            fi.predict_margin(model, other)
    else:
        assert_close(fi.predict_margin(model, other), model.predict(X))


@needs_labels
def test_an_unseen_category_is_refused():
    model, X, _ = fitted("xgboost", categories=True)
    with pytest.raises(fi.HandCalcError, match="'some' holds 'new'"):
        fi.predict_margin(model, X.assign(some=X.some.cat.rename_categories({"u": "new"})))


def test_category_codes_in_an_array():
    X, y = data()
    X = X.assign(d=np.digitize(y, [-2, -1, 0, 1, 2]) * 7 % 5).to_numpy(copy=True)
    model = estimator("xgboost", feature_types=["q", "q", "q", "c"]).fit(X, y)
    X[:40, 3] = np.tile([np.nan, 77, 2.5, 1e9], 10)
    assert_verified(model, X)


def test_a_newer_file_is_read_but_not_compared(tmp_path):
    model, X, _ = fitted("xgboost")
    document = json.loads(saved(model, tmp_path / "m").read_bytes()) | {"version": [99, 0, 0]}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        table = fi.verify(json.dumps(document), X)
    assert table.agrees.isna().all() and table.reason.str.contains("newer").all()
    assert_close(fi.predict_margin(document, X), model.predict(X))


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "uint32", "int64"])
def test_labels_at_the_top_of_their_type(tmp_path, dtype):
    if XGBOOST < (3, 4) and dtype in ("uint16", "uint32"):
        pytest.skip("XGBoost itself cannot train on these yet")
    X, y = data()
    X["code"] = pd.Categorical(np.array([1, np.iinfo(dtype).max], dtype)[(y > 0) * 1])
    model = estimator("xgboost").fit(X, y)
    for source in (model, saved(model, tmp_path / "m")):
        assert_close(fi.predict_margin(source, X), model.predict(X))


def test_the_missing_value_stands_for_a_category_too():
    model, X, _ = fitted("xgboost", categories=True, missing=0, n_estimators=20)
    assert_close(fi.predict_margin(model, X), model.predict(X))


def test_columns_with_two_levels_of_names():
    X, y = data()
    X.columns = pd.MultiIndex.from_product([["p", "q"], [1, "b"]])
    model = estimator("xgboost").fit(X, y)
    assert_close(fi.predict_margin(model, X[X.columns[::-1]]), model.predict(X))
    assert_verified(model, X, y)


@needs_labels
@pytest.mark.parametrize("labels", [["大阪", "東京"], ["京都府", "大阪府", "東京都"]])
def test_labels_cut_short_by_an_older_version_than_the_file_names(labels):
    X, y = data()
    X["city"] = pd.Categorical.from_codes(np.digitize(y, [-1, 1][: len(labels) - 1]), labels)
    model = estimator("xgboost").fit(X, y)
    document = json.loads(model.get_booster().save_raw("json"))
    offsets = np.cumsum([0, *map(len, labels)]).tolist()
    stumps = np.frombuffer("".join(labels).encode()[: offsets[-1]], np.int8).tolist()
    forest = document["learner"]["gradient_booster"]["model"]
    forest["cats"]["enc"][4] = {"offsets": offsets, "values": stumps}
    assert_close(fi.predict_margin(document | {"version": [3, 5, 0]}, X), model.predict(X))


def test_without_stored_labels_a_column_that_lost_categories_is_refused():
    model, X, _ = fitted("xgboost", categories=True, n_estimators=20)
    document = json.loads(model.get_booster().save_raw("json"))
    document["learner"]["gradient_booster"]["model"].pop("cats", None)
    assert_close(fi.predict_margin(document, X[:5]), model.predict(X[:5]))
    with pytest.raises(fi.HandCalcError, match="'many' has fewer categories than in training"):
        fi.predict_margin(document, X[:5].assign(many=X.many[:5].cat.remove_unused_categories()))


def test_a_dump_gives_no_threshold_that_overflowed():
    X, y = data()
    X = X.assign(a=(X.a * 1e8 + 6e9).astype("int64"))
    booster = estimator("xgboost").fit(X, y).get_booster()
    for dump_format in ("text", "json"):
        thresholds = (
            fi.splits(booster.get_dump(dump_format=dump_format)).query("feature == 'a'").threshold
        )
        assert len(thresholds) and (thresholds.isna() | (thresholds > 5e9)).all()
