import pickle

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from models import assert_close, data, estimator, every_library, fitted, refused, saved
from scipy import sparse
from sklearn import inspection, metrics

import fi_handcalc as fi
from fi_handcalc.methods.scorers import Scorer


def squared_error(model, X, y, sample_weight=None):
    return -np.average((model.predict(X) - y) ** 2, weights=sample_weight)


def shuffled(model, X, y, **options):
    return fi.permutation_importance(
        model, X, y, n_repeats=2, random_state=0, **options
    ).importances


@every_library
def test_a_name_a_scorer_and_a_function_give_the_same(tmp_path, library):
    model, X, y = fitted(library, categories=True)
    made = metrics.make_scorer(metrics.mean_squared_error, greater_is_better=False)
    options = {"sample_weight": np.arange(len(y)), "feature_groups": [["a", "many"], "some"]}
    expected = shuffled(model, X, y, scoring="neg_mean_squared_error", **options)
    for source in (model, saved(model, tmp_path / "m")):
        for scoring in (made, squared_error):
            assert_close(shuffled(source, X, y, scoring=scoring, **options), expected)


@every_library
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_a_function_on_arrays(library, form):
    X, y = data()
    X = form(X.to_numpy())
    model = estimator(library).fit(X, y)
    expected = shuffled(model, X, y, scoring="neg_mean_squared_error")
    assert_close(shuffled(model, X, y, scoring=squared_error), expected)


def test_a_function_sees_the_real_estimator_and_the_shuffled_data():
    model, X, y = fitted("lightgbm")

    def score(model, X, y):
        return -np.mean(X.b.abs() * (model.predict(X, num_iteration=2) - y) ** 2)

    theirs = inspection.permutation_importance(
        model, X, y, scoring=score, n_repeats=2, random_state=0
    )
    assert_close(shuffled(model, X, y, scoring=score), theirs.importances, 1e-12)


@pytest.mark.parametrize("names", [[1, 0], ["yes", "no"], ["low", "mid", "high"]])
def test_probabilities_are_matched_to_classes_that_are_not_sorted(names):
    task = "binary" if len(names) == 2 else "multiclass"
    X, codes = data(task)
    y = np.array(names)[codes]
    model = estimator("catboost", task, class_names=names).fit(X, y)
    assert model.classes_.tolist() == names

    def likelihood(model, X, y):
        chances = pd.DataFrame(model.predict_proba(X), columns=model.classes_)
        return np.log(chances.to_numpy()[np.arange(len(y)), chances.columns.get_indexer(y)]).mean()

    made = metrics.make_scorer(
        metrics.log_loss, greater_is_better=False, response_method="predict_proba"
    )
    right = inspection.permutation_importance(
        model, X, y, scoring=likelihood, n_repeats=2, random_state=0
    )
    for scoring in ("neg_log_loss", made, likelihood):
        assert Scorer(scoring)(model, X, y) == pytest.approx(likelihood(model, X, y))
        assert_close(shuffled(model, X, y, scoring=scoring), right.importances)
    auc = "roc_auc" if task == "binary" else "roc_auc_ovr"
    assert Scorer(auc)(model, X, y) > 0.8
    plainly = shuffled(model, X, y, scoring=lambda *given: metrics.get_scorer(auc)(*given))
    assert_close(shuffled(model, X, y, scoring=auc), plainly)


def test_log_loss_on_rows_that_lack_a_class():
    model, X, y = fitted("lightgbm", "multiclass")
    scorer = pickle.loads(pickle.dumps(Scorer("neg_log_loss")))
    expected = np.log(model.predict_proba(X[y == 1])[:, 1]).mean()
    assert scorer(model, X[y == 1], y[y == 1]) == pytest.approx(expected)


def test_refusals():
    for scoring in ("acuracy", ["r2"], {"a": "r2"}, 3, metrics.r2_score, lambda y, guess: 0):
        with refused("is not a scorer"):
            Scorer(scoring)
    model, X, y = fitted("lightgbm")
    with refused("takes no sample_weight"):
        Scorer(lambda model, X, y: 0)(model, X, y, np.ones(len(y)))
    with refused("does not fit.*predict_proba"):
        Scorer("neg_log_loss")(model, X, y)


@every_library
def test_a_ranker_has_no_default_score_but_takes_one_that_suits_it(tmp_path, library):
    X, y = data("multiclass")
    queries = np.arange(len(y)) // 10
    if library == "xgboost":
        model = xgboost.XGBRanker(n_estimators=5).fit(X, y, qid=queries)
    elif library == "lightgbm":
        model = lightgbm.LGBMRanker(n_estimators=5, verbose=-1).fit(X, y, group=[10] * 30)
    else:
        model = catboost.CatBoostRanker(iterations=5, silent=True, allow_writing_files=False)
        model.fit(X, y, group_id=queries)

    def ndcg(model, X, y):
        return metrics.ndcg_score(y.reshape(-1, 10), model.predict(X).reshape(-1, 10))

    options = {"scoring": ndcg, "n_repeats": 2, "random_state": 0}
    theirs = inspection.permutation_importance(model, X, y, **options).importances
    for source in (model, saved(model, tmp_path / "m")):
        with refused("ranks or risks"):
            shuffled(source, X, y)
        assert_close(shuffled(source, X, y, scoring=ndcg), theirs)


def test_a_hazard_has_no_default_score():
    model, X, y = fitted("xgboost", objective="survival:cox")
    with refused("ranks or risks"):
        shuffled(model, X, y)
