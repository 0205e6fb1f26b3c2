"""The audit and drop-column importance retrain the model that the user has, or say why not."""

import copy
import warnings
from concurrent.futures import ThreadPoolExecutor

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier, XGBRegressor
from xgboost.callback import EarlyStopping

import fi_handcalc as fi
from fi_handcalc.retraining import Problem, Refits, make_folds

SMALL = {"n_estimators": 15, "num_leaves": 4, "learning_rate": 0.3, "verbose": -1}
QUIET = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
QUICK = {"cv": 3, "n_jobs": 1, "random_state": 0}

pytestmark = pytest.mark.filterwarnings("ignore:.*(eval_set|valid feature names)")


def one_cause(rows=400, positives=0.5):
    random = np.random.RandomState(0)
    X = pd.DataFrame(random.randn(rows, 3), columns=["cause", "noise", "more noise"])
    level = 2 * X["cause"].to_numpy() + random.randn(rows)
    return X, (level > np.quantile(level, 1 - positives)).astype(int)


def verdicts(*arguments, **options):
    return fi.audit(*arguments, **QUICK | options).table["verdict"].tolist()


def costs(*arguments, **options):
    return fi.drop_column_importance(*arguments, **QUICK | options).importances


THE_CAUSE_ALONE = ["needed", "no_evidence", "no_evidence"]


@pytest.mark.parametrize(
    "model",
    [
        LGBMClassifier(class_weight="balanced", **SMALL),
        LGBMClassifier(class_weight="balanced"),
        XGBClassifier(scale_pos_weight=29),
    ],
)
def test_class_weights_leave_the_real_cause_alone(model):
    report = fi.audit(model, *one_cause(1500, positives=0.03), **QUICK)
    assert report.table["verdict"].tolist() == THE_CAUSE_ALONE
    assert report.margin > 0 and "constant prediction" not in report.summary[0]


@pytest.mark.parametrize(
    "model",
    [
        LGBMClassifier(class_weight={0: 1, 1: 3}, **SMALL),
        LGBMClassifier(scale_pos_weight=3, **SMALL),
        LGBMClassifier(is_unbalance=True, **SMALL),
        XGBClassifier(n_estimators=5, scale_pos_weight=3),
        CatBoostClassifier(5, class_weights=[1, 3], **QUIET),
        CatBoostClassifier(5, scale_pos_weight=3, **QUIET),
        CatBoostClassifier(5, auto_class_weights="Balanced", **QUIET),
        make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")),
    ],
)
def test_log_loss_counts_rows_as_the_class_weights_do(model):
    X, y = one_cause(positives=0.25)
    train, test = np.arange(300), np.arange(300, 400)
    found = costs(model, X, y, cv=[(train, test)], feature_groups=["cause"])

    def loss(X):
        chances = model.fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])
        return log_loss(y[test], chances, sample_weight=1 + 2 * y[test])

    assert found.iloc[0, 0] == pytest.approx(loss(X.drop(columns="cause")) - loss(X), rel=1e-5)


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_sample_weights_count_in_fitting_and_in_scoring(wrap):
    X, _ = one_cause()
    counts = np.arange(400) % 4 == 0  # only in these rows does the target follow `noise`
    y, weight = np.where(counts, X["noise"], X["cause"]), np.where(counts, 1, 0.001)
    y = y + 0.3 * np.random.RandomState(1).randn(400)
    model = wrap(LinearRegression())
    assert verdicts(model, X, y, sample_weight=weight)[:2] == ["no_evidence", "needed"]

    def error(X, train, test):
        fitted = LinearRegression().fit(X.iloc[train], y[train], weight[train])
        return mean_squared_error(y[test], fitted.predict(X.iloc[test]), sample_weight=weight[test])

    folds = list(KFold(3).split(X))
    expected = [error(X.drop(columns="noise"), *fold) - error(X, *fold) for fold in folds]
    found = costs(model, X, y, cv=folds, sample_weight=weight).loc["noise"]
    np.testing.assert_allclose(found, expected)


def test_weights_that_only_fit_was_given_are_asked_for():
    X, _ = one_cause()
    counts = np.arange(400) % 4 == 0
    y = np.where(counts, X["noise"], X["cause"])
    model = LGBMRegressor(**SMALL).fit(X, y, sample_weight=counts + 0.001)
    assert "given sample_weight" in fi.audit(model, X, y, **QUICK).notes[0]
    assert not fi.audit(model, X, y, sample_weight=counts + 0.001, **QUICK).notes


def test_a_fit_on_other_columns_leaves_no_trace(capfd):
    X, y = one_cause()
    model = LGBMClassifier(**SMALL).fit(X[["noise", "cause"]], y)
    assert verdicts(model, X, y) == THE_CAUSE_ALONE
    assert Problem(model, X, y).names == list(X)
    assert "LightGBM" not in "".join(capfd.readouterr())


def test_catboosts_order_of_classes_changes_nothing():
    X, y = one_cause()
    usual, other = (
        CatBoostClassifier(10, 0.5, 2, class_weights=weights, **QUIET)
        for weights in ({0: 1, 1: 2}, {1: 2, 0: 1})
    )
    named = CatBoostClassifier(10, 0.5, 2, class_names=[1, 0], class_weights=[2, 1], **QUIET)
    expected = costs(usual, X, y).loc["cause"].mean()
    assert expected > 0.2
    for model in (other, named):
        assert costs(model, X, y).loc["cause"].mean() == pytest.approx(expected, abs=0.02)
    for scoring in (None, "roc_auc", "average_precision"):
        assert verdicts(other, X, y, scoring=scoring) == THE_CAUSE_ALONE


def stopped_models():
    """Fitted models that stopped early, each asked to in another way."""
    X, y = one_cause()
    train, valid = (X[:300], y[:300]), [(X[300:], y[300:])]
    stop = [lightgbm.early_stopping(3, verbose=False)]
    return [
        LGBMClassifier(n_estimators=300, verbose=-1).fit(*train, eval_set=valid, callbacks=stop),
        LGBMClassifier(num_round=300, early_stopping=3, verbose=-1).fit(*train, eval_set=valid),
        XGBClassifier(early_stopping_rounds=3).fit(*train, eval_set=valid, verbose=0),
        XGBClassifier(callbacks=[EarlyStopping(rounds=3)]).fit(*train, eval_set=valid, verbose=0),
        CatBoostClassifier(300, depth=2, **QUIET).fit(*train, eval_set=valid),
        CatBoostClassifier(300, 0.5, 2, use_best_model=True, od_wait=3, **QUIET).fit(
            *train, eval_set=valid
        ),
    ]


@pytest.mark.filterwarnings("ignore:Found `num_round`")
def test_a_stopped_model_is_refitted_with_its_own_rounds():
    X, y = one_cause()
    for model in stopped_models():
        assert fi.load(model).n_trees < 300
        for estimator in (model, make_pipeline(model)):
            refitted = Problem(estimator, X, y).fit(np.arange(300))
            np.testing.assert_allclose(refitted.predict_proba(X), model.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize(
    "model",
    [
        LGBMClassifier(n_estimators=300, early_stopping_rounds=3),
        XGBClassifier(n_estimators=300, early_stopping_rounds=3),
        CatBoostClassifier(300, 0.5, 2, early_stopping_rounds=3),
        CatBoostClassifier(60, 0.9, 2, use_best_model=True),
        make_pipeline(StandardScaler(), XGBClassifier(callbacks=[EarlyStopping(rounds=3)])),
    ],
)
def test_early_stopping_that_has_not_run_yet(model):
    X, y = one_cause()
    problem = Problem(model, X, y, sample_weight=np.ones(400), random_state=0)
    whole = Refits(problem, 1).fit_on_all_rows(make_folds(problem, 3)[0])
    assert fi.load(whole[-1] if hasattr(whole, "steps") else whole).n_trees < 50
    report = fi.audit(model, X, y, **QUICK)
    assert report.table["verdict"].tolist() == THE_CAUSE_ALONE
    assert "Early stopping was run once" in report.notes[0]


def test_a_restored_model_is_refused_if_it_lost_its_settings(tmp_path):
    X, y = one_cause()
    settings = {"n_estimators": 10, "max_depth": 2}
    original = XGBClassifier(**settings).fit(X, y)
    original.save_model(tmp_path / "model.json")
    bare, partly, told = XGBClassifier(), XGBClassifier(max_depth=2), XGBClassifier(**settings)
    for model in (bare, partly, told):
        model.load_model(tmp_path / "model.json")
    for call, model in [(fi.audit, bare), (fi.drop_column_importance, bare), (fi.audit, partly)]:
        with pytest.raises(fi.HandCalcError, match="restored with load_model"):
            call(model, X, y)
    np.testing.assert_allclose(costs(told, X, y), costs(original, X, y), atol=1e-12)
    copied = copy.deepcopy(XGBClassifier().fit(X, y))  # as a pickle does, this keeps the settings
    assert Problem(copied, X, y).estimator.n_estimators is None

    original = CatBoostClassifier(10, depth=2, **QUIET).fit(X, y)
    original.save_model(tmp_path / "model.cbm")
    restored = CatBoostClassifier().load_model(tmp_path / "model.cbm")
    np.testing.assert_allclose(costs(restored, X, y), costs(original, X, y))


@pytest.mark.parametrize(
    "model",
    [
        XGBClassifier(n_estimators=15, max_depth=2),
        CatBoostClassifier(15, 0.5, 2, loss_function="MultiLogloss"),
        RandomForestClassifier(5, max_depth=4, max_features=None),
    ],
)
def test_two_label_columns(model):
    X, _ = one_cause()
    y = (X[["cause", "noise"]] > 0).astype(int)
    found = costs(model, X, y).mean(axis=1)
    assert found.iloc[:2].between(0.28, 0.45).all()  # about log(2) for one label of the two
    assert verdicts(model, X, y) == ["needed", "needed", "no_evidence"]


def shops(rows):
    random = np.random.RandomState(0)
    level = np.arange(rows) % 4
    X = pd.DataFrame({"size": random.randn(rows), "noise": random.randn(rows)})
    X["city"] = pd.Categorical(np.array(list("abcd"))[level])
    return X, X["size"].to_numpy() + np.array([2, -2, 2, -2])[level] + random.randn(rows)


@pytest.mark.parametrize("rows", [220, 260])
def test_a_category_that_needs_more_rows_than_a_fold_has(rows):
    X, y = shops(rows)
    model = LGBMRegressor(**SMALL, max_cat_to_onehot=1)  # each side of a split needs 100 rows
    assert fi.importances(model.fit(X[:170], y[:170])).loc["city", "split_count"] == 0
    report = fi.audit(model.fit(X, y), X, y, random_state=0)
    assert "city" in report.keep and report.table.loc["city", "verdict"] == "needed"
    assert "rows were repeated" in report.notes[0]
    assert costs(model, X, y, cv=5).loc["city"].mean() > 2


def test_a_rare_flag_that_needs_more_rows_than_a_fold_has():
    X, _ = one_cause()
    X["flag"] = (np.arange(400) < 22).astype(int)  # a leaf needs 20 rows
    report = fi.audit(LGBMRegressor(**SMALL), X, X["cause"] + 4 * X["flag"], **QUICK)
    assert "flag" in report.keep and report.table.loc["flag", "verdict"] == "needed"


def test_a_feature_that_starts_too_late_for_the_folds_is_kept():
    X, _ = one_cause()
    X = X.assign(sale=np.arange(400) >= 350).set_axis(pd.date_range("2024", periods=400))
    report = fi.audit(LGBMRegressor(**SMALL), X, X["cause"] + 3 * X["sale"], random_state=0)
    assert "sale" in report.keep and "could not be tested" in report.table.loc["sale", "reason"]


def test_a_fitted_models_settings_stay_with_their_columns():
    X, y = shops(400)
    X = X.assign(city=X["city"].cat.codes)[["city", "size", "noise"]]
    fitted = [
        CatBoostRegressor(10, 0.5, 2, cat_features=["city"], **QUIET).fit(X, y),
        LGBMRegressor(**SMALL).fit(X, y, categorical_feature=["city"]),
        XGBRegressor(n_estimators=5, monotone_constraints=(0, 1, 0)).fit(X, y),
    ]
    for model in fitted:
        reordered = costs(model, X[["noise", "size", "city"]], y)
        assert list(reordered.index) == ["noise", "size", "city"]
        np.testing.assert_array_equal(reordered.loc[list(X)], costs(model, X, y))
        refitted = Problem(model, X[["noise", "size", "city"]], y).fit(np.arange(400))
        np.testing.assert_allclose(refitted.predict(X), model.predict(X))
    assert fi.audit(fitted[1], X[["noise", "size", "city"]], y, **QUICK).keep == ["size", "city"]
    without_city = Problem(fitted[0], X[["noise", "size"]], y).estimator
    assert without_city.get_params()["cat_features"] == []


@pytest.mark.parametrize(
    "setting",
    [{"mc": [0, 1, 0]}, {"fc": "1,0.5,1"}, {"fp": [1, 0.5, 1]}]
    + [{"cegb_penalty_feature_coupled": [0, 1, 0]}, {"cegb_penalty_feature_lazy": "0,0.001,0"}],
)
def test_lightgbms_other_settings_for_each_column(setting):
    assert costs(LGBMClassifier(**SMALL, **setting), *one_cause()).mean(axis=1).idxmax() == "cause"


def test_a_pipeline_is_reported_by_the_users_columns():
    X, y = shops(300)
    X["city"], X.loc[::10, "size"] = X["city"].astype(str), np.nan
    encode = make_column_transformer((OneHotEncoder(), ["city"]), remainder=SimpleImputer())
    report = fi.audit(make_pipeline(encode, Ridge()), X, y, **QUICK)
    assert report.table["verdict"].tolist() == ["needed", "no_evidence", "needed"]
    assert report.keep == ["size", "city"] and list(report.measures) == ["permutation"]
    assert "permutation" in report._repr_html_()


@pytest.mark.parametrize(
    ("model", "scoring"),
    [
        (CalibratedClassifierCV(LGBMClassifier(**SMALL), cv=2), None),
        (GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2), None),
        (LinearSVC(), "roc_auc"),
        (XGBClassifier(booster="gblinear", n_estimators=10), None),
    ],
)
def test_other_estimators(model, scoring):
    assert verdicts(model, *one_cause(), scoring=scoring) == THE_CAUSE_ALONE


@pytest.mark.parametrize("refit", [True, False])
def test_a_finished_search_is_audited_as_the_model_that_it_chose(refit):
    X, y = one_cause()
    grid = {"class_weight": [None, {1: 5}], "num_leaves": [2, 8]}
    search = GridSearchCV(LGBMClassifier(**SMALL), grid, cv=StratifiedKFold(2), refit=refit)
    with pytest.raises(fi.HandCalcError, match="Fit the search first"):
        fi.audit(search, X, y)
    best = LGBMClassifier(**SMALL | search.fit(X, y).best_params_)
    assert fi.audit(search, X, y, **QUICK).table.equals(fi.audit(best, X, y, **QUICK).table)


def test_polars_gives_the_report_that_pandas_gives():
    X, y = one_cause()
    frame = pl.DataFrame({name: X[name].to_numpy() for name in X})
    found = fi.audit(LGBMClassifier(**SMALL), frame, pl.Series(y), **QUICK)
    assert found.table.equals(fi.audit(LGBMClassifier(**SMALL), X, y, **QUICK).table)
    assert frame[found.keep].columns[0] == "cause"


def test_calls_from_several_threads_leave_warnings_as_they_were():
    before = list(warnings.filters)

    def work(rows):
        return costs(LGBMClassifier(**SMALL), *one_cause(rows))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [100, 200, 400, 800]))
    assert warnings.filters == before
