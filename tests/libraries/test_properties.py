"""Random small models equal their libraries, and damaged files never crash a reader."""

import contextlib
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from models import (
    LIBRARIES,
    XGBOOST,
    assert_close,
    assert_verified,
    data,
    estimator,
    every_library,
    fitted,
    library_margin,
    saved,
    with_hard_rows,
)

import fi_handcalc as fi

TASKS = ["regression", "binary", "multiclass", "counts"]
REPLAYABLE = {
    "xgboost": {
        "max_depth": [1, 2, 5],
        "learning_rate": [0.05, 0.6],
        "reg_lambda": [0, 7],
        "reg_alpha": [0.5, 3],
        "gamma": [0.5, 8],
        "max_delta_step": [0.3, 2],
        "min_child_weight": [0, 10],
        "tree_method": ["approx", "exact"],
        "grow_policy": ["lossguide"],
        "colsample_bynode": [0.5],
        "num_parallel_tree": [2],
        "max_cat_to_onehot": [1, 99],
        "scale_pos_weight": [3],
        "max_bin": [4],
        "max_leaves": [3],
        "max_cat_threshold": [2],
        "colsample_bytree": [0.5],
        "colsample_bylevel": [0.5],
        "interaction_constraints": [[["a", "b"], ["c", "d"]]],
        "missing": [0, 1],
    },
    "lightgbm": {
        "num_leaves": [2, 20],
        "learning_rate": [0.05, 0.6],
        "reg_lambda": [7],
        "reg_alpha": [0.5, 3],
        "min_split_gain": [0.5, 30],
        "max_delta_step": [0.3, 2],
        "zero_as_missing": [True],
        "use_missing": [False],
        "colsample_bytree": [0.5],
        "extra_trees": [True],
        "max_cat_to_onehot": [1, 5, 6, 99],
        "cat_l2": [1],
        "boost_from_average": [False],
        "sigmoid": [2],
        "is_unbalance": [True],
        "class_weight": ["balanced"],
        "poisson_max_delta_step": [0.2],
        "max_depth": [2],
        "max_bin": [4],
        "min_data_in_bin": [30],
        "min_child_weight": [5],
        "max_cat_threshold": [2],
        "cat_smooth": [20],
        "feature_fraction_bynode": [0.5],
        "feature_pre_filter": [False],
        "enable_bundle": [False],
        "interaction_constraints": [[[0, 1], [2, 3]]],
    },
}
OTHER = {
    "xgboost": {
        "subsample": [0.6],
        "rate_drop": [0.5],
        "normalize_type": ["forest"],
        "sample_type": ["weighted"],
        "base_score": [0.3],
        "monotone_constraints": [{"a": 1}],
    },
    "lightgbm": {
        "boosting_type": ["dart", "goss"],
        "xgboost_dart_mode": [True],
        "path_smooth": [2],
        "reg_sqrt": [True],
        "cegb_penalty_split": [0.01],
        "saved_feature_importance_type": [1],
        "predict_disable_shape_check": [True],
    },
    "catboost": {
        "depth": [1, 2, 6],
        "grow_policy": ["Depthwise", "Lossguide"],
        "nan_mode": ["Max"],
        "one_hot_max_size": [1, 10],
        "max_ctr_complexity": [2, 4],
        "iterations": [1, 25],
        "border_count": [3],
        "l2_leaf_reg": [30],
        "simple_ctr": [["Buckets", "Counter"], ["Borders:Prior=0.3:CtrBorderCount=40"]],
        "combinations_ctr": [["Buckets", "Counter:Prior=1"]],
        "counter_calc_method": ["Full"],
        "ctr_leaf_count_limit": [4],
        "store_all_simple_ctr": [True],
        "model_size_reg": [0],
        "has_time": [True],
        "feature_border_type": ["Median", "Uniform"],
        "ignored_features": [[0], [1]],
        "model_shrink_rate": [0.1],
        "langevin": [True],
        "rsm": [0.5],
        "bootstrap_type": ["No", "Bayesian"],
        "leaf_estimation_iterations": [3],
        "auto_class_weights": ["Balanced"],
        "class_names": ["reversed"],
    },
}


def train(draw, library, choices):
    optional = {name: st.sampled_from(values) for name, values in choices.items()}
    params = draw(st.fixed_dictionaries({}, optional=optional))
    task, seed = draw(st.sampled_from(TASKS)), draw(st.integers(0, 999))
    categories = draw(st.booleans()) and params.get("tree_method") != "exact"
    if params.get("tree_method") == "exact":
        params.pop("grow_policy", None)
        params.pop("colsample_bynode", None)
    if task != "binary":
        params.pop("scale_pos_weight", None)
    if task not in ("binary", "multiclass"):
        for name in ("class_weight", "auto_class_weights", "class_names"):
            params.pop(name, None)
    if task != "regression":
        params.pop("reg_sqrt", None)
    if "class_names" in params:
        params["class_names"] = [1, 0] if task == "binary" else [2, 1, 0]
    if "rate_drop" in params and XGBOOST < (3, 4):
        params["booster"] = "dart"
    X, y = data(task, seed=seed, gaps=draw(st.booleans()), categories=categories)
    if categories and library != "catboost":
        X.loc[::9, "many"] = np.nan
    weight = np.random.RandomState(seed).uniform(0.2, 3, len(y)) if draw(st.booleans()) else None
    model = estimator(library, task, X, **params).fit(X, y, sample_weight=weight)
    return model, X, y, weight


@every_library
@given(source=st.data())
def test_random_models_equal_their_library(library, source):
    model, X, y, _ = train(source.draw, library, REPLAYABLE.get(library, {}) | OTHER[library])
    hard = with_hard_rows(model, X)
    margin = fi.predict_margin(model, hard)
    assert_close(margin, library_margin(model, hard))
    assert_verified(model, hard)
    shap = fi.shap_values(model, hard)
    assert_close(shap.base_values + shap.values.sum(axis=1), margin, 1e-10)
    shuffled = fi.verify(model, X, y).loc["permutation_importance"]
    assert shuffled.agrees is np.True_, shuffled


@pytest.mark.parametrize("library", REPLAYABLE)
@given(source=st.data())
def test_random_trainings_are_replayed(library, source):
    model, X, y, weight = train(source.draw, library, REPLAYABLE[library])
    nodes = fi.replay(model, X, y, sample_weight=weight)
    assert nodes.agree.all(), nodes[~nodes.agree].to_string()
    stored = fi.importances(model)
    totals = nodes.groupby("feature")[["cover", "gain"]].sum().reindex(stored.index, fill_value=0)
    assert_close(totals.gain, stored.total_gain, 1e-4)
    assert_close(totals.cover, stored.total_cover, 1e-4)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "model"
    small = {"xgboost": {"n_estimators": 2}, "lightgbm": {"n_estimators": 2}, "catboost": {}}
    models = {name: fitted(name, categories=True, **small[name])[0] for name in LIBRARIES}
    models["lossguide"] = fitted("catboost", categories=True, grow_policy="Lossguide")[0]
    contents = {name: saved(model, path).read_bytes() for name, model in models.items()}
    for name in ("catboost", "lossguide"):  # so that the damage lands on what is read
        contents[name] = json.dumps(json.loads(contents[name]) | {"model_info": {}}).encode()
    booster = models["xgboost"].get_booster()
    return contents | {
        "ubjson": bytes(booster.save_raw("ubj")),
        "dump": "".join(booster.get_dump(with_stats=True)).encode(),
        "json dump": f"[{','.join(booster.get_dump('', True, 'json'))}]".encode(),
        "dump_model": json.dumps(models["lightgbm"].booster_.dump_model()).encode(),
    }


NUMBERS = [b"-1", b"0", b"1", b"2", b"7", b"-9", b"999", b"4294967296", b"1e99", b"NaN", b"null"]


def damage(content, random):
    start = random.randint(len(content))
    end = start + random.randint(1, 40)
    match random.randint(6):
        case 0:
            return content[:start]
        case 1:
            return content[:start] + content[end:]
        case 2:
            return content[:start] + random.bytes(1) + content[start + 1 :]
    numbers = list(re.finditer(rb"-?\d+(\.\d+)?([eE]-?\d+)?|\[[^\[\]{}]*\]", content))
    start, end = numbers[random.randint(len(numbers))].span()
    return content[:start] + NUMBERS[random.randint(len(NUMBERS))] + content[end:]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "kind", [*LIBRARIES, "lossguide", "ubjson", "dump", "json dump", "dump_model"]
)
def test_a_damaged_file_gives_a_model_or_a_refusal(files, kind):
    X, y = data(categories=True, rows=40)
    random, outcomes = np.random.RandomState(0), set()
    for _ in range(250):
        try:
            model = fi.load(damage(files[kind], random))
        except fi.HandCalcError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        fi.importances(model), fi.splits(model)
        with contextlib.suppress(fi.HandCalcError):
            fi.predict_margin(model, X), fi.shap_values(model, X)
            fi.permutation_importance(model, X, y, n_repeats=1), fi.replay(model, X, y, params={})
    assert outcomes == {"read", "refused"}


def test_a_damaged_cbm_gives_a_model_or_a_refusal(tmp_path):
    content = saved(fitted("catboost", categories=True)[0], tmp_path / "m", "cbm").read_bytes()
    random, refusals = np.random.RandomState(0), 0
    for cut in (20, len(content) // 2, None, None, None):
        noisy = np.frombuffer(content, np.uint8).copy()
        noisy[random.randint(8, len(noisy), 30)] = 255
        try:
            fi.importances(content[:cut] if cut else noisy.tobytes())
        except fi.HandCalcError:
            refusals += 1
    assert refusals >= 2
