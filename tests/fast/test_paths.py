"""Each quick way gives what the plain way does."""

import pytest
from models import assert_close, every_library, fitted, library_margin
from sklearn.metrics import get_scorer

import fi_handcalc as fi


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
