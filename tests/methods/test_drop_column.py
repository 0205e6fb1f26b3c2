"""Drop-column importance against scikit-learn's cross_val_score on data with the column removed."""

import pickle
import warnings

import joblib
import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier, XGBRegressor

import fi_handcalc as fi
from fi_handcalc.teaching.datasets import abcd, rents

CV = StratifiedKFold(3, shuffle=True, random_state=0)
TINY = {"n_estimators": 8, "min_data_per_group": 10, "verbose": -1}
QUIET = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}


def shops():
    random = np.random.RandomState(0)
    X = pd.DataFrame(
        {
            "noise": random.randn(300),
            "town": pd.Categorical(random.choice(list("abcde"), 300)),
            "floor area": random.randn(300),
            "kind": pd.Categorical(random.choice(list("xyz"), 300)),
        },
        index=random.permutation(300) // 2,
    )
    y = X["floor area"] + 2 * X["town"].isin(["a", "d"]) + 0.5 * random.randn(300) > 0.8
    X.iloc[::17, 2] = np.nan
    return X, y.to_numpy().astype(int)


def by_hand(make, X, y):
    """`make` builds the estimator that suits a list of columns."""

    def scores(X):
        fits = ((make(list(X)).fit(X.iloc[a], y[a]), b) for a, b in CV.split(X, y))
        return np.array([-log_loss(y[b], model.predict_proba(X.iloc[b])) for model, b in fits])

    full = scores(X)
    return [full - scores(X.drop(columns=name)) for name in X]


def labels(columns):
    return [name for name in columns if name in ("town", "kind")]


def rising(columns):
    return [int(name == "floor area") for name in columns]


MAKERS = {
    "xgboost": lambda c: XGBClassifier(n_estimators=8, enable_categorical=True, subsample=0.8),
    "xgboost, monotone": lambda c: XGBClassifier(
        n_estimators=8, enable_categorical=True, monotone_constraints=tuple(rising(c))
    ),
    "lightgbm": lambda c: LGBMClassifier(colsample_bytree=0.7, **TINY),
    "lightgbm, monotone": lambda c: LGBMClassifier(monotone_constraints=rising(c), **TINY),
    "catboost, names": lambda c: CatBoostClassifier(8, cat_features=labels(c), **QUIET),
    "catboost, positions": lambda c: CatBoostClassifier(
        8, cat_features=[c.index(name) for name in labels(c)], **QUIET
    ),
    "catboost in a pipeline": lambda c: make_pipeline(
        FunctionTransformer(), CatBoostClassifier(8, cat_features=labels(c), **QUIET)
    ),
    "scikit-learn, categories": lambda c: HistGradientBoostingClassifier(
        max_iter=5, categorical_features=[name in labels(c) for name in c]
    ),
    "a pipeline that names columns": lambda c: make_pipeline(
        make_column_transformer((OneHotEncoder(), labels(c)), remainder="passthrough"),
        LGBMClassifier(n_estimators=8, verbose=-1),
    ),
}


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_equals_retraining_without_the_column(make):
    X, y = shops()
    result = fi.drop_column_importance(make(list(X)), X, y, cv=CV, n_jobs=1)
    np.testing.assert_allclose(result.importances, by_hand(make, X, y), atol=1e-12)
    assert list(result.importances.index) == list(X)
    assert result.importances_mean["town"] > 0.02


def test_categories_given_to_catboosts_fit_are_kept():
    X, y = shops()
    fitted = CatBoostClassifier(8, **QUIET).fit(X, y, cat_features=labels(X))
    result = fi.drop_column_importance(fitted, X, y, cv=CV, n_jobs=1)
    expected = by_hand(lambda c: CatBoostClassifier(8, cat_features=labels(c), **QUIET), X, y)
    np.testing.assert_allclose(result.importances, expected, atol=1e-12)


@pytest.mark.parametrize("convert", [np.array, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("monotone", [None, [1, 1, -1]])
def test_arrays_and_sparse_matrices_give_a_frames_numbers(convert, monotone):
    X, y = rents(rows=200)
    model = LGBMRegressor(n_estimators=8, monotone_constraints=monotone)
    expected, result = (
        fi.drop_column_importance(model, data, y, cv=3, random_state=0).importances
        for data in (X, convert(X.to_numpy()))
    )
    np.testing.assert_allclose(result, expected)
    assert list(result.index) == ["f0", "f1", "f2"]


GROUPS = np.arange(200) % 7


@pytest.mark.parametrize(
    ("cv", "groups", "same_as"),
    [
        (4, None, KFold(4, shuffle=True, random_state=3)),
        (4, GROUPS, GroupKFold(4, shuffle=True, random_state=3)),
        (GroupKFold(3), GROUPS, GroupKFold(3)),
        (TimeSeriesSplit(3), None, TimeSeriesSplit(3)),
        (list(KFold(3).split(GROUPS)), None, KFold(3)),
    ],
)
def test_any_splitter(cv, groups, same_as):
    X, y = rents(rows=200)
    result = fi.drop_column_importance(
        LinearRegression(), X, y, cv=cv, groups=groups, random_state=3
    )
    options = {"cv": same_as, "groups": groups, "scoring": "neg_mean_squared_error"}
    full = cross_val_score(LinearRegression(), X, y, **options)
    for name in X:
        without = cross_val_score(LinearRegression(), X.drop(columns=name), y, **options)
        np.testing.assert_allclose(result.importances.loc[name], full - without)


def test_twins_cost_only_together():
    groups = {"A": ["A"], "B": ["B"], "twins": ["A", "B"]}
    cost = fi.drop_column_importance(
        LinearSVC(), *abcd(rows=500), scoring="roc_auc", feature_groups=groups, random_state=0
    ).importances_mean
    assert max(cost["A"], cost["B"]) < 0.01 < 0.2 < cost["twins"]


@pytest.mark.parametrize(
    ("model", "dummy", "scoring"),
    [
        (XGBClassifier(n_estimators=5), DummyClassifier(), "neg_log_loss"),
        (LinearSVC(), DummyClassifier(), "roc_auc"),
        (XGBRegressor(n_estimators=5, monotone_constraints=(1, 0, 0, 0)), DummyRegressor(), "r2"),
        (CatBoostRegressor(5, **QUIET), DummyRegressor(), "r2"),
    ],
)
def test_dropping_every_column_leaves_a_constant_prediction(model, dummy, scoring):
    X, y = abcd(rows=200)
    options = {"cv": CV, "scoring": scoring}
    result = fi.drop_column_importance(model, X, y, feature_groups=[list(X)], n_jobs=1, **options)
    expected = cross_val_score(model, X, y, **options) - cross_val_score(dummy, X, y, **options)
    np.testing.assert_allclose(result.importances.iloc[0], expected)


def test_nothing_is_fitted_twice():
    fits = []

    class Counted(LinearRegression):
        def fit(self, X, y):
            fits.append((tuple(X), tuple(X.index)))
            return super().fit(X, y)

    groups = {"a": ["area"], "a again": ["area"], "b": ["age", "rooms"]}
    fi.drop_column_importance(Counted(), *rents(rows=50), feature_groups=groups)
    assert len(fits) == len(set(fits)) == 3 * 5 + 1  # and one on all the rows


@pytest.mark.parametrize(
    "model",
    [LGBMClassifier(n_estimators=8, n_jobs=2), RandomForestClassifier(5, n_jobs=2)],
    ids=["threads", "processes"],
)
def test_the_seed_alone_decides_the_numbers(model):
    one, two, other = (
        fi.drop_column_importance(model, *abcd(rows=200), n_jobs=jobs, random_state=seed)
        for jobs, seed in [(1, 0), (2, 0), (1, 1)]
    )
    assert one.importances.equals(two.importances)
    assert not one.importances.equals(other.importances)


def test_a_dask_cluster_gives_the_same_numbers(tmp_path):
    from dask.distributed import Client, LocalCluster

    X, y = shops()
    model = LGBMClassifier(n_estimators=8)
    here = fi.drop_column_importance(model, X, y, cv=CV, n_jobs=1)
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        there = fi.drop_column_importance(model, X, y, cv=CV)
        assert client.run(lambda dask_worker: dask_worker.state.executed_count).popitem()[1] > 0
    assert there.importances.equals(here.importances)


@pytest.mark.parametrize(
    "model",
    [
        XGBClassifier(n_estimators=5, enable_categorical=True, verbosity=2, unknown_setting=1),
        LGBMClassifier(n_estimators=5, verbosity=1, num_threads=2),
        CatBoostClassifier(5, cat_features=["town", "kind"], verbose=True),
        CalibratedClassifierCV(LGBMClassifier(n_estimators=5, verbosity=1), cv=2),
    ],
)
def test_leaves_no_trace(model, tmp_path, monkeypatch, capfd, recwarn):
    monkeypatch.chdir(tmp_path)
    X, y = shops()
    before, filters = pickle.dumps(model), list(warnings.filters)
    fi.drop_column_importance(model, X, y, cv=2, n_jobs=2)
    assert pickle.dumps(model) == before
    assert X.equals(shops()[0]) and (y == shops()[1]).all()
    out, err = capfd.readouterr()
    assert not out and all(line.startswith("drop_column") for line in _lines(err))
    assert not list(tmp_path.iterdir()) and not recwarn.list and warnings.filters == filters


def _lines(text):
    """A busy machine can bring out the progress bar, which redraws itself line by line."""
    return [line for line in text.splitlines() if line.strip()]


def test_a_long_run_is_announced_before_its_first_fit(capsys, monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    X = np.random.RandomState(0).randn(1000, 100)
    fails_at_once = make_pipeline(StandardScaler(), LogisticRegression(C=-1))
    with pytest.raises(fi.HandCalcError):
        fi.drop_column_importance(fails_at_once, X, X[:, 0] > 0)
    assert "505 fits" in capsys.readouterr().err


X20, Y20 = abcd(rows=20)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": X20[:3], "y": [0, 1, 0]}, "3 rows cannot be split"),
        ({"y": np.ones(20)}, "only one class"),
        ({"y": np.append(Y20[1:], np.nan)}, "y has 1 gaps"),
        ({"y": Y20[1:]}, "X has 20 rows"),
        ({"y": np.append(Y20[1:], 2)}, "Class 2 has too few rows"),
        ({"y": X20["A"]}, "use a regressor"),
        ({"estimator": LinearRegression(), "y": list("ab") * 10}, "use a classifier"),
        ({"X": X20[[]]}, "no columns"),
        ({"estimator": "model.json"}, "cannot be retrained"),
        ({"estimator": LinearSVC()}, "needs predict_proba"),
        (
            {"estimator": CalibratedClassifierCV(XGBClassifier(early_stopping_rounds=2))},
            "of rounds",
        ),
        ({"estimator": FrozenEstimator(LogisticRegression().fit(X20, Y20))}, "ignores fit"),
        ({"estimator": KNeighborsClassifier(), "sample_weight": np.ones(20)}, "Leave out sample_w"),
        ({"estimator": LGBMClassifier(), "X": X20.assign(A=list("ab") * 10)}, r"\['A'\] hold text"),
        ({"y": np.c_[Y20, Y20 + 1]}, "one column at a time"),
        ({"scoring": "logloss"}, "not a score"),
        ({"scoring": "roc_auc", "cv": KFold(20)}, "score of a fold"),
        ({"cv": KFold(2), "groups": np.arange(20) % 2}, "both sides"),
        ({"cv": 1}, "cannot be split"),
        ({"feature_groups": [["E"]]}, "'E'"),
        ({"n_jobs": 0}, "no number of jobs"),
        ({"random_state": -1}, "no seed"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(fi.HandCalcError, match=message):
        fi.drop_column_importance(
            **{"estimator": LogisticRegression(), "X": X20, "y": Y20} | change
        )
