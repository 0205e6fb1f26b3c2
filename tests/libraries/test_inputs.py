"""Sources and data, as people really have them: the same result, or a message naming the cause."""

import copy
import gzip
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from models import (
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
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor, VotingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import fi_handcalc as fi
from fi_handcalc import errors

SHARED = Path(__file__).parents[3] / "shared" / "models"


@every_library
@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_line_ends_a_byte_order_mark_and_awkward_names_change_nothing(tmp_path, library, line_end):
    X, y = data()
    X.columns = ["家賃\u3000(円)", "floor area", "a=b>$c$\u2028", "Tree=1"]
    model = estimator(library).fit(X, y)
    path = saved(model, tmp_path / "モデル.bin")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", line_end))
    pd.testing.assert_frame_equal(fi.importances(str(path)), fi.importances(model))
    assert_close(fi.predict_margin(path, X), library_margin(model, X))
    assert_verified(path, X)


@every_library
def test_columns_are_matched_by_name_and_nothing_is_changed(library):
    model, X, y = fitted(library, categories=True)
    other = X[X.columns[::-1]].assign(target=y).set_axis(np.arange(len(X))[::-1])
    before, expected = copy.deepcopy(other), library_margin(model, X)
    assert_close(fi.predict_margin(model, other), expected)
    assert_close(fi.shap_values(model, other).values, fi.shap_values(model, X).values, 0)
    fi.permutation_importance(model, other, y)
    pd.testing.assert_frame_equal(other, before)
    assert_close(library_margin(model, X), expected, 0)


@every_library
def test_a_model_without_names_takes_columns_in_order(library):
    X, y = data()
    model = estimator(library).fit(X.to_numpy(), y)
    expected = library_margin(model, X.to_numpy())
    for rows in (X, X.to_numpy().tolist(), np.asfortranarray(X), X.astype(object)):
        assert_close(fi.predict_margin(model, rows), expected)
    masked = np.ma.masked_greater(X.to_numpy(), 1)
    assert_close(fi.predict_margin(model, masked), library_margin(model, masked.filled(np.nan)))
    assert fi.predict_margin(model, X[:1]).shape == (1,)


@every_library
@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix])
def test_sparse_data(library, form):
    X, y = data("multiclass")
    X = form(X.where(X.abs() > 0.5, 0).to_numpy())
    model = estimator(library, "multiclass").fit(X, y)
    assert_verified(model, X)
    assert fi.permutation_importance(model, X, y).importances_mean.iloc[0] > 0


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_a_model_that_never_splits(library):
    X, y = data()
    model = estimator(library).fit(X * 0, y)
    assert fi.splits(model).empty and (fi.importances(model) == 0).all(axis=None)
    assert_verified(model, X * 0, y, compared=["margin", "shap_values", "replayed leaves"])


@every_library
def test_bad_data_is_refused(library):
    model, X, _ = fitted(library)
    cases = {
        r"missing 1 of the model's columns: \['b'\]": X.drop(columns="b"),
        r"duplicate columns: \['a'\]": X[list("abcda")],
        "'c' holds text such as 'n/a'": X.assign(c=["n/a", *X.c[1:]]),
        "'a' holds datetime64": X.assign(a=pd.Timestamp("2020")),
        "no rows": X[:0],
        "3 columns and the model 4": X.to_numpy()[:, :3],
        "For a single row": X.iloc[0],
        "X is a str": "data.csv",
        "categor": X.assign(d=X.d.astype("category")),
    }
    for cause, bad in cases.items():
        with refused(cause):
            fi.predict_margin(model, bad)


@every_library
def test_unfitted_models_and_cut_off_files_are_refused(tmp_path, library):
    with refused("not fitted"):
        fi.load(estimator(library))
    content = saved(fitted(library)[0], tmp_path / "m").read_bytes()
    for share in (0.1, 0.3, 0.5, 0.9):
        with refused("cut off"):
            fi.load(content[: int(share * len(content))])


def test_what_has_no_answer_is_refused(tmp_path):
    model, X, y = fitted("xgboost")
    linear = xgboost.XGBRegressor(booster="gblinear").fit(X, y)
    booster = model.get_booster()
    cases = [
        ("gblinear", linear),
        ("gblinear", linear.get_booster().get_dump()),
        ("gblinear", linear.get_booster().get_dump(dump_format="json")),
        ("RandomForestRegressor is not read", RandomForestRegressor(2).fit(X, y)),
        (r"pipeline\[-1\]", make_pipeline(model)),
        ("pickle", pickle.dumps(model)),
        ("compressed", gzip.compress(booster.save_raw())),
        ("UTF-16", booster.save_raw("json").decode().encode("utf-16")),
        ("configuration", booster.save_config()),
        ("no file at", tmp_path / "absent.json"),
        ("is a folder", str(tmp_path)),
        ("empty", b""),
        ("empty", []),
        ("not an XGBoost, LightGBM or CatBoost", X.to_csv()),
        ("not an XGBoost, LightGBM or CatBoost", '{"a": 1}'),
        ("nested too deeply", '{"a":' * 100_000),
        ("is a class", xgboost.XGBRegressor),
        ("for each fold", lightgbm.CVBooster()),
        ("not a model", None),
        ("not a model", X),
    ]
    for cause, source in cases:
        with refused(cause):
            fi.load(source)
    with refused("no intercept"):
        fi.predict_margin(booster.get_dump(), X)
    for rounds in (0, 7, 1.5):
        with refused("from 1 to 6"):
            fi.load(model, rounds=rounds)


@every_library
def test_a_folder_is_refused_with_the_model_file_inside_it(tmp_path, library):
    (tmp_path / "data").mkdir()
    (tmp_path / "MLmodel").write_text("flavors: {}")
    (tmp_path / "metadata.json").write_text('{"class": "a model"}')
    path = saved(fitted(library)[0], tmp_path / "data" / "part-00000")
    with refused(f"folder. Pass the model file inside it: {re.escape(str(path))}$"):
        fi.load(tmp_path)


def test_a_wrapper_is_refused_with_the_way_to_its_model():
    model, X, y = fitted("lightgbm", "binary")

    class Loaded:
        """Has the method by which MLflow's wrapper is known."""

        def get_raw_model(self):
            return model

    cases = {
        ".best_estimator_": GridSearchCV(model, {"num_leaves": [2]}, cv=2).fit(X, y),
        ".calibrated_classifiers_[0].estimator": CalibratedClassifierCV(model, cv=2).fit(X, y),
        ".estimators_[0]": VotingClassifier([("one", model)]).fit(X, y),
        ".regressor_": TransformedTargetRegressor(estimator("lightgbm")).fit(X, y),
        "['booster']": {"history": {}, "booster": model.booster_},
        "[1]": ["name", model],
        "get_raw_model()": Loaded(),
    }
    for way, source in cases.items():
        with refused(re.escape(f" {way}.") + "$"):
            fi.load(source)


def test_a_whole_file_that_is_not_read_is_not_called_damaged():
    X, y = data()
    folds = lightgbm.cv(
        {"verbose": -1}, lightgbm.Dataset(X, y), 2, stratified=False, return_cvbooster=True
    )
    text = fitted("lightgbm")[0].booster_.model_to_string()
    booster = fitted("xgboost")[0].get_booster()
    document = booster.save_raw("json").decode()
    cases = [
        ("a model for each fold", folds["cvbooster"].model_to_string()),
        ("several models", text + text),
        ("several JSON documents", f"{document}\n{document}"),
        ("list of models", f"[{document}]"),
        ("snapshot", bytes(booster.__getstate__()["handle"])),
        ("is an address", "models:/churn/3"),
        ("training diverges", re.sub(r"leaf_value=\S+", "leaf_value=inf", text)),
    ]
    for cause, source in cases:
        with refused(cause):
            fi.load(source)


def dictionaries(part, path=()):
    """Each dictionary in a JSON document, under its path of keys."""
    if isinstance(part, dict):
        yield path, part
        for key, value in part.items():
            yield from dictionaries(value, (*path, key))
    elif isinstance(part, list):
        yield from (found for item in part for found in dictionaries(item, path))


@pytest.mark.parametrize("kind", ["xgboost", "dump", "lightgbm", "catboost", "lossguide"])
def test_an_unknown_field_anywhere_in_a_tree_is_refused(tmp_path, kind):
    library = {"dump": "xgboost", "lossguide": "catboost"}.get(kind, kind)
    params = {"grow_policy": "Lossguide"} if kind == "lossguide" else {}
    model = fitted(library, categories=True, **params)[0]
    if kind == "dump":
        document = [json.loads(tree) for tree in model.get_booster().get_dump(dump_format="json")]
    elif kind == "lightgbm":
        document = model.booster_.dump_model()
    else:
        document = json.loads(saved(model, tmp_path / "m").read_bytes())
    in_trees = {
        path: part
        for path, part in dictionaries(document)
        if kind == "dump" or {"trees", "tree_info", "oblivious_trees"} & set(path)
    }
    assert len(in_trees) >= 2
    for part in in_trees.values():
        part["novelty"] = 1
        with refused("not known here, 'novelty'"):
            fi.load(json.dumps(document))
        del part["novelty"]


def test_an_unknown_line_or_kind_of_split_is_refused():
    text = fitted("lightgbm")[0].booster_.model_to_string()
    for line in ("shrinkage=", "label_index="):
        with refused("not known here, 'novelty'"):
            fi.load(text.replace(line, f"novelty=1\n{line}"))
    with refused("'18' in decision_type"):
        fi.load(text.replace("decision_type=2", "decision_type=18"))
    document = fitted("xgboost")[0].get_booster().save_raw("json")
    with refused("'2' in split_type"):
        fi.load(document.replace(b'"split_type":[0', b'"split_type":[2'))


def test_it_predicts_where_numba_has_no_folder_for_its_cache(tmp_path):
    """A file stands where each folder would be made, since permissions do not bind root."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(fi.__file__).parent, tmp_path / "fi_handcalc", ignore=ignore)
    (blocked := tmp_path / "fi_handcalc" / "fast" / "__pycache__").touch()
    model, X, _ = fitted("lightgbm")
    saved(model, tmp_path / "m")
    script = "import fi_handcalc as fi; print(fi.predict_margin('m', [[0, 0, 0, 0]])[0])"
    env = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env)
    assert float(printed) == pytest.approx(model.predict(X[:1] * 0)[0])


@pytest.mark.parametrize(
    ("node", "link", "cause"), [(1, 0, "loop"), (1, 1, "loop"), (2, 3, "loop"), (1, 99, "outside")]
)
def test_links_that_make_no_tree_are_refused(node, link, cause):
    document = json.loads(fitted("xgboost")[0].get_booster().save_raw("json"))
    document["learner"]["gradient_booster"]["model"]["trees"][0]["left_children"][node] = link
    with refused(cause):
        fi.load(document)


def test_the_limits(tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(errors.MAX_FILE_BYTES + 1)
    with refused("bytes, past the limit"):
        fi.load(tmp_path / "big")

    def chain(depth):
        lines = [
            f"{n}:[x<1] yes={n + 1},no={n + 2}\n{n + 1}:leaf=1" for n in range(0, 2 * depth, 2)
        ]
        return "\n".join([*lines, f"{2 * depth}:leaf=0"])

    assert fi.importances(chain(errors.MAX_DEPTH)).split_count.sum() == errors.MAX_DEPTH
    with refused("levels or more in one tree, past the limit"):
        fi.load(chain(errors.MAX_DEPTH + 1))
    with refused("features, past the limit"):
        fi.load("0:[f99999999999<1] yes=1,no=2,missing=1\n1:leaf=0\n2:leaf=1\n")


def test_importing_and_counting_load_nothing_heavy():
    script = (
        "import sys, fi_handcalc as fi; fi.importances('0:leaf=1');"
        "print({'xgboost', 'lightgbm', 'catboost', 'numba', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.skipif(not SHARED.is_dir(), reason="no folder of other people's models")
class TestOtherPeoplesFiles:
    @pytest.mark.parametrize(
        "name",
        [
            "cb_cgo_uncertainty.cbm",
            "cb_go_mixed_multiclass.json",
            "cb_tutorials_adult.cbm",
            "lgb_leaves_rf_iris.model",
            "lgb_lleaves_airline.txt",
            "lgb_treelite_toy_categorical.txt",
            "xgb_vespa_breast_cancer.ubj",
        ],
    )
    def test_models_equal_their_library(self, name):
        model, random = fi.load(SHARED / name), np.random.RandomState(0)
        thresholds = fi.splits(model).dropna(subset="threshold").groupby("feature").threshold
        X = pd.DataFrame({feature: random.randint(0, 20, 100) for feature in model.feature_names})
        if "adult" in name:  # its categories are words, so numbers pass only as new identifiers
            X = X.apply(lambda _: np.arange(100))
            X["workclass"] = random.choice(["Private", "State-gov", "Self-emp-inc"], 100)
        for feature, values in thresholds:
            if feature in X:
                X[feature] = random.choice(values, 100) + random.choice([0, 0.01], 100)
        table = assert_verified(SHARED / name, X, compared=[])
        assert table.agrees.notna().sum() >= 2 or "newer" in table.reason["margin"]

    @pytest.mark.parametrize(
        ("name", "marker"),
        [
            ("xgb_xgbfir_boston.dump", "yes="),
            ("xgb_go_dump_fmap.json", '"yes"'),
            ("lgb_vespa_categorical_dump.json", '"split_index"'),
        ],
    )
    def test_dumps_count_every_split(self, name, marker):
        count = (SHARED / name).read_text().count(marker)
        assert fi.importances(SHARED / name).split_count.sum() == count > 0

    @pytest.mark.parametrize(
        ("name", "cause"),
        [("cb_cgo_text.cbm", "text"), ("xgb_leaves_dart_legacy.model", "old binary")],
    )
    def test_refusals(self, name, cause):
        with refused(cause):
            fi.load(SHARED / name)
