import lightgbm
import numpy as np
import pytest
from models import assert_close, data, estimator, every_library, fitted, saved
from sklearn import inspection
from sklearn.metrics import fbeta_score, get_scorer, make_scorer

import fi_handcalc as fi
from fi_handcalc.fast import shuffling

AVERAGED = [f"{m}_{a}" for m in ("precision", "recall", "f1") for a in ("macro", "weighted")]
SCORES = {
    "regression": [None, "neg_mean_squared_error", "neg_root_mean_squared_error"]
    + ["neg_mean_absolute_error", "explained_variance"],
    "counts": [None, "neg_mean_poisson_deviance"],
    "two outputs": [None, "neg_mean_squared_error"],
    "binary": [None, "roc_auc", "neg_log_loss", "average_precision", "balanced_accuracy"]
    + ["precision", "recall", "f1", "f1_macro", make_scorer(fbeta_score, beta=2)],
    "multiclass": [None, "neg_log_loss", "roc_auc_ovr", *AVERAGED],
    "two labels": ["accuracy", "f1_micro"],
}


def assert_as_scikit_learn(model, X, y, source=None, **options):
    options = {"n_repeats": 3, "random_state": 7} | options
    ours = fi.permutation_importance(source or model, X, y, **options)
    # CatBoost's own `score` takes no weights, and pools several outputs into one R².
    default = "accuracy" if hasattr(model, "predict_proba") else "r2"
    options["scoring"] = options.get("scoring") or default
    theirs = inspection.permutation_importance(model, X, y, **options)
    for field, expected in theirs.items():
        np.testing.assert_allclose(ours[field], expected, rtol=1e-5, atol=1e-6)
    assert ours.importances_mean.index.tolist() == list(X.columns)


@every_library
@pytest.mark.parametrize("task", SCORES)
def test_every_kind_of_score(library, task):
    if library == "lightgbm" and "two" in task:
        pytest.skip("LightGBM fits one target")
    model, X, y = fitted(library, task, gaps=True)
    for scoring in SCORES[task]:
        for weight in (None, np.random.RandomState(0).rand(len(y))):
            assert_as_scikit_learn(model, X, y, scoring=scoring, sample_weight=weight, n_repeats=2)


@pytest.mark.parametrize("library", ["lightgbm", "catboost"])
@pytest.mark.parametrize("labels", [["yes", "no"], [True, False], [7, -1, 3], ["低", "中", "高"]])
def test_labels_of_any_type_from_an_estimator_or_its_file(tmp_path, library, labels):
    task = "binary" if len(labels) == 2 else "multiclass"
    X, y = data(task)
    y = np.array(labels)[y]
    model = estimator(library, task).fit(X, y)
    for source in (model, saved(model, tmp_path / "m")):
        for scoring in (None, "neg_log_loss", "balanced_accuracy"):
            assert_as_scikit_learn(model, X, y, source, scoring=scoring)


@pytest.mark.filterwarnings("ignore::UserWarning")  # scikit-learn's, about the absent classes
@pytest.mark.parametrize("absent", ["from y", "by weight", "from the predictions"])
def test_counting_scores_when_a_class_is_absent(absent):
    X, y = data("multiclass")
    rare = {"class_weight": {0: 1, 1: 1e-4, 2: 1}} if absent == "from the predictions" else {}
    model = estimator("lightgbm", "multiclass", **rare).fit(X, y)
    assert (1 in model.predict(X)) != bool(rare)
    weight = (y != 1).astype(float) if absent == "by weight" else None
    if absent == "from y":
        X, y = X[y != 1], y[y != 1]
    for scoring in (*AVERAGED, "balanced_accuracy"):
        assert_as_scikit_learn(model, X, y, scoring=scoring, sample_weight=weight, n_repeats=2)


@pytest.mark.parametrize("labels", [[-1, 1], [1, 2], [False, True]])
def test_the_positive_class_is_the_label_1(labels):
    X, y = data("binary")
    y = np.array(labels)[y]
    model = estimator("lightgbm", "binary").fit(X, y)
    some_ignored = np.random.RandomState(0).randint(3, size=len(y))
    for scoring in ("f1", "precision", "average_precision"):
        assert_as_scikit_learn(model, X, y, scoring=scoring, sample_weight=some_ignored)


def test_classes_in_an_order_of_the_users_own():
    X, y = data("multiclass")
    y = np.array(["low", "mid", "high"])[y]
    model = estimator("catboost", "multiclass", class_names=["low", "mid", "high"]).fit(X, y)
    for scoring in ("accuracy", "f1_weighted"):
        assert_as_scikit_learn(model, X, y, scoring=scoring)


@every_library
def test_many_repeats_many_rows_and_little_room(library, monkeypatch):
    model = fitted(library, categories=True)[0]
    X, y = data(categories=True, rows=5000)
    monkeypatch.setattr(shuffling, "MARGINS_AT_ONCE", 5000 * 15)
    assert_as_scikit_learn(model, X, y, n_repeats=9)


@every_library
def test_groups_are_shuffled_together(library):
    params = {"max_ctr_complexity": 3, "iterations": 40} if library == "catboost" else {}
    model, X, y = fitted(library, categories=True, **params)
    groups = {"one": ["a", "many"], "overlapping": ["many", "some", "b"], "alone": "d"}
    result = fi.permutation_importance(
        model, X, y, feature_groups=groups, n_repeats=1, random_state=0
    )
    order = np.random.RandomState(np.random.RandomState(0).randint(2**31)).permutation(len(X))
    score = get_scorer("r2")
    for label, columns in groups.items():
        shuffled = X.assign(**{c: X[c].array[order] for c in np.atleast_1d(columns).tolist()})
        fall = score(model, X, y) - score(model, shuffled, y)
        assert_close(result.importances_mean[label], fall)


def test_refusals():
    model, X, y = fitted("lightgbm", "binary")
    cases = {
        "not a scorer": {"scoring": "acuracy"},
        "does not fit": {"scoring": "neg_mean_gamma_deviance"},
        "no seed": {"random_state": "x"},
        "n_repeats": {"n_repeats": 0},
        "'z', which is not": {"feature_groups": [["a", "z"]]},
        "none negative": {"sample_weight": -np.ones(len(y))},
        "one for each row": {"y": y[1:]},
        "gaps": {"y": np.where(y, np.nan, 0)},
        "model's classes": {"y": y + 1},
    }
    for cause, options in cases.items():
        with pytest.raises(fi.HandCalcError, match=cause):
            fi.permutation_importance(model, X, **{"y": y} | options)
    params = {"objective": lambda m, _: (m - y, np.ones(len(y))), "verbose": -1}
    with pytest.raises(fi.HandCalcError, match="link .* is not known"):
        fi.permutation_importance(lightgbm.train(params, lightgbm.Dataset(X, y), 2), X, y)


def test_a_file_cannot_tell_which_class_is_absent(tmp_path):
    X, y = data("multiclass")
    model, some = estimator("lightgbm", "multiclass").fit(X, y + 1), y < 2
    assert_as_scikit_learn(model, X[some], y[some] + 1)
    with pytest.raises(fi.HandCalcError, match="3 classes and does not store their labels"):
        fi.permutation_importance(saved(model, tmp_path / "m"), X[some], y[some] + 1)
