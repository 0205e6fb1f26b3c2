import json

import lightgbm
import numpy as np
import pytest
import xgboost
from models import XGBOOST, assert_verified, data, estimator, fitted, saved

import fi_handcalc as fi

REPLAYED = ["replayed total_gain", "replayed leaves"]
both = pytest.mark.parametrize("library", ["xgboost", "lightgbm"])


@both
@pytest.mark.parametrize("task", ["regression", "binary", "multiclass", "counts"])
def test_a_hundred_rounds_on_many_rows(library, task):
    X, y = data(task, rows=6000, gaps=True, categories=True)
    model = estimator(library, task, n_estimators=100).fit(X, y)
    assert fi.replay(model, X, y).agree.all()
    assert_verified(model, X, y, compared=REPLAYED)


@both
def test_a_target_far_from_zero(library):
    X, y = data()
    assert_verified(estimator(library).fit(X, y + 10_000), X, y + 10_000, compared=REPLAYED)


@pytest.mark.parametrize("class_weight", ["balanced", {"no": 1, "yes": 4}])
def test_class_weights_and_text_labels(class_weight):
    X, y = data("binary")
    y = np.array(["no", "yes"])[y]
    model = estimator("lightgbm", "binary", class_weight=class_weight).fit(X, y)
    assert_verified(model, X, y, compared=REPLAYED)


def test_a_saved_xgboost_model_needs_its_parameters(tmp_path):
    params = {"learning_rate": 0.1, "reg_lambda": 5, "max_delta_step": 0.4}
    model, X, y = fitted("xgboost", **params)
    path = saved(model, tmp_path / "model.json")
    for source in (path, xgboost.Booster(model_file=path)):
        with pytest.raises(fi.HandCalcError, match="params"):
            fi.replay(source, X, y)
        assert_verified(source, X, y, params=params, compared=REPLAYED)


def test_a_saved_lightgbm_model_keeps_them(tmp_path):
    model, X, y = fitted("lightgbm", categories=True, reg_lambda=5)
    assert_verified(saved(model, tmp_path / "m"), X, y, compared=REPLAYED)
    assert fi.replay(model.booster_.dump_model(), X, y, params={"reg_lambda": 5}).agree.all()


def test_a_later_mismatch_is_reported_and_no_stored_gain_is_used(tmp_path):
    model, X, y = fitted("xgboost")
    document = json.loads(saved(model, tmp_path / "m").read_bytes())
    tree = document["learner"]["gradient_booster"]["model"]["trees"][2]
    tree["loss_changes"][0] *= 1.01
    tree["sum_hessian"] = [cover * 1.01 for cover in tree["sum_hessian"]]
    nodes = fi.replay(document, X, y, params={})
    assert (nodes.agree == (nodes.tree != 2)).all()
    worked_out = ["cover", "gain"]
    np.testing.assert_allclose(nodes[worked_out], fi.replay(model, X, y)[worked_out])
    table = fi.verify(document, X, y, params={})
    assert table.index[~table.agrees].tolist() == ["replayed total_cover", "replayed total_gain"]


@both
def test_other_data_is_refused(library):
    model, X, y = fitted(library)
    for other in (data(seed=1), (X[1:], y[1:]), (X, y[::-1]), (X, y * 1.01)):
        with pytest.raises(fi.HandCalcError, match="not the training data"):
            fi.replay(model, *other)


@pytest.mark.parametrize(
    ("library", "params", "cause"),
    [
        ("xgboost", {"subsample": 0.9}, "row sampling"),
        ("xgboost", {"rate_drop": 0.5} | ({"booster": "dart"} if XGBOOST < (3, 4) else {}), "DART"),
        ("xgboost", {"monotone_constraints": {"a": 1}}, "monotone"),
        ("xgboost", {"objective": "reg:absoluteerror"}, "objective is reg:absoluteerror"),
        ("lightgbm", {"subsample": 0.9, "subsample_freq": 1}, "row sampling"),
        ("lightgbm", {"data_sample_strategy": "goss"}, "row sampling"),
        ("lightgbm", {"boosting_type": "dart"}, "DART"),
        ("lightgbm", {"monotone_constraints": [1, 0, 0, 0]}, "monotone"),
        ("lightgbm", {"objective": "huber"}, "objective is huber"),
        ("lightgbm", {"path_smooth": 1}, "path_smooth"),
        ("lightgbm", {"feature_contri": [0.5, 1, 1, 1]}, "penalties"),
        ("catboost", {}, "stores no gain"),
    ],
)
def test_what_cannot_be_replayed_is_refused(library, params, cause):
    with pytest.raises(fi.HandCalcError, match=cause):
        fi.replay(*fitted(library, **params))


@pytest.mark.parametrize("labels", [[-1, 1], ["no", "yes"], [3.0, 7.0]])
def test_a_saved_classifier_takes_its_classes_from_y(tmp_path, labels):
    X, y = data("binary")
    y = np.array(labels)[y]
    path = saved(estimator("lightgbm", "binary").fit(X, y), tmp_path / "m")
    assert_verified(path, X, y, compared=REPLAYED)


@both
def test_a_learning_rate_schedule_is_named_as_the_cause(library):
    X, y = data()
    rates = [0.5, 0.4, 0.3, 0.2, 0.1, 0.05]
    if library == "xgboost":
        schedule = xgboost.callback.LearningRateScheduler(rates)
        model = estimator(library, learning_rate=0.5, callbacks=[schedule]).fit(X, y)
    else:
        model = estimator(library).fit(
            X, y, callbacks=[lightgbm.reset_parameter(learning_rate=rates)]
        )
    with pytest.raises(fi.HandCalcError, match="shrunk by 0.5, .* schedule"):
        fi.replay(model, X, y)


@both
def test_a_parameter_that_is_no_number_is_refused(library):
    with pytest.raises(fi.HandCalcError, match="is 'slow'. Pass a number"):
        fi.replay(*fitted(library), params={"learning_rate": "slow"})
