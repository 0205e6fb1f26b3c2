"""Each quick way gives what the plain way does."""

import re

import lightgbm
import numpy as np
import pytest
from models import (
    assert_close,
    data,
    estimator,
    every_library,
    fitted,
    library_margin,
    with_hard_rows,
)
from sklearn.inspection import permutation_importance
from sklearn.metrics import get_scorer

import fi_handcalc as fi
from fi_handcalc.fast.walker import forest_of

EVERY_ROW_ALONE = {"min_child_samples": 1, "min_data_in_bin": 1, "max_bin": 1000}
# Each model, and whether it is swept. The others are walked.
SIZES = {
    "as many leaves as a byte numbers": ("lightgbm", EVERY_ROW_ALONE | {"num_leaves": 256}, True),
    "one leaf more": ("lightgbm", EVERY_ROW_ALONE | {"num_leaves": 257}, False),
    "many cuts": ("xgboost", {"max_depth": 8, "n_estimators": 80, "max_bin": 2000}, True),
    "deep": ("xgboost", {"max_depth": 14, "min_child_weight": 0, "reg_lambda": 0}, False),
    "oblivious, beyond a byte": ("catboost", {"depth": 10}, True),
}


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("categories", [False, True])
def test_trees_of_any_size_predict_and_shuffle_as_in_their_library(size, categories):
    library, params, is_swept = SIZES[size]
    X, y = data(rows=1500, gaps=True, categories=categories)
    if categories and library != "catboost":
        X.loc[::7, "many"] = np.nan
    source = estimator(library, X=X, **params).fit(X, y)
    model = fi.load(source)
    assert bool(forest_of(model).questions) == is_swept
    if size == "many cuts":  # more than one ruler holds
        assert fi.splits(model).groupby("feature").threshold.nunique().max() > 2 * 256
    hard = with_hard_rows(model, X)
    assert_close(fi.predict_margin(model, hard), library_margin(source, hard))
    ours = fi.permutation_importance(model, X, y, n_repeats=2, random_state=0)
    theirs = permutation_importance(source, X, y, n_repeats=2, random_state=0)
    assert_close(ours.importances, theirs.importances)


@pytest.mark.parametrize("highest", [9, 5000, 10**7])
def test_codes_of_any_size_and_values_that_are_no_code(highest):
    X, y = data()
    X = X.to_numpy(copy=True)
    X[:, 3] = np.array([0, 1, 4, highest])[np.digitize(y, [-2, 0, 2])]
    model = estimator("lightgbm", n_estimators=20).fit(X, y, categorical_feature=[3])
    assert bool(forest_of(fi.load(model)).questions) == (highest < 10**7)
    X[:9, 3] = np.nan, -1, -0.5, 0.5, 3, highest + 0.5, highest + 1, highest + 2, 2e9
    assert_close(fi.predict_margin(model, X), library_margin(model, X))


def test_a_threshold_that_is_no_number_sends_every_row_right():
    model, X, _ = fitted("lightgbm")
    text = re.sub(r"\nthreshold=\S+", "\nthreshold=nan", model.booster_.model_to_string(), count=1)
    text = re.sub(r"tree_sizes=.*\n", "", text)
    assert_close(fi.predict_margin(text, X), lightgbm.Booster(model_str=text).predict(X))


@pytest.mark.parametrize("library", ["lightgbm", "catboost"])  # XGBoost refuses them
def test_infinite_values_are_beyond_every_cut(library):
    model, X, _ = fitted(library, gaps=True)
    X = X.mask(X > 1, np.inf).mask(X < -1, -np.inf)
    assert_close(fi.predict_margin(model, X), library_margin(model, X))


@every_library
@pytest.mark.parametrize("task", ["regression", "multiclass"])
def test_a_row_alone_gets_the_values_that_it_gets_among_others(library, task):
    deep = {"lightgbm": {"num_leaves": 30}, "xgboost": {"max_depth": 9}, "catboost": {"depth": 7}}
    source, X, _ = fitted(library, task, gaps=True, categories=True, **deep[library])
    model = fi.load(source)
    assert_close(fi.predict_margin(model, X), library_margin(source, X))
    together = fi.shap_values(model, X).values
    for row in range(0, 60, 3):
        assert_close(fi.shap_values(model, X[row : row + 3]).values, together[row : row + 3], 1e-12)


@pytest.mark.parametrize(("policy", "combines"), [("SymmetricTree", True), ("Depthwise", False)])
def test_shuffled_categories_score_as_if_predicted_anew(policy, combines):
    params = {"iterations": 250, "depth": 5, "max_ctr_complexity": 3, "grow_policy": policy}
    model, X, y = fitted("catboost", gaps=True, categories=True, **params)
    assert (max(len(derived.columns) for derived in fi.load(model).derived) > 1) == combines

    def plain(estimator, X, y):
        return get_scorer("r2")(estimator, X, y)

    for groups in (None, [["a", "many"], ["many", "some"], "few"]):
        options = {"n_repeats": 2, "random_state": 0, "feature_groups": groups}
        quick = fi.permutation_importance(model, X, y, **options)
        expected = fi.permutation_importance(model, X, y, scoring=plain, **options)
        assert_close(quick.importances, expected.importances, 1e-9)
