"""Time one of the helper's calls beside its peers on 2 threads, and check that the numbers agree.

A race takes a fitted model, `X` and `y`. It returns our time, the fastest peer's, and its name.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "2", "NUMBA_NUM_THREADS": "2", "TQDM_DISABLE": "1"}

import logging
import sys
import time
import warnings
from functools import partial
from importlib.metadata import version

import catboost
import lightgbm
import numpy as np
import shap
import shapiq
import xgboost
from sklearn.base import clone
from sklearn.inspection import permutation_importance
from sklearn.model_selection import KFold, cross_val_score
from woodelf import WoodelfExplainer

import fi_handcalc as fi

LIBRARIES = ("XGBoost", "LightGBM", "CatBoost")


def begin():
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    packages = "xgboost lightgbm catboost scikit-learn shap shapiq woodelf-explainer".split()
    print(", ".join(f"{name} {version(name)}" for name in packages), end="\n\n")


def estimator(library, classes, labelled, **settings):
    """The library's defaults on 2 threads, but for `settings`. `labelled` are category columns."""
    kind = "Classifier" if classes else "Regressor"
    if library == "XGBoost":
        make = getattr(xgboost, f"XGB{kind}")
        return make(n_jobs=2, enable_categorical=bool(labelled), **settings)
    if library == "LightGBM":
        return getattr(lightgbm, f"LGBM{kind}")(n_jobs=2, verbose=-1, **settings)
    quiet = {"silent": True, "allow_writing_files": False}
    make = getattr(catboost, f"CatBoost{kind}")
    return make(thread_count=2, cat_features=tuple(labelled) or None, **quiet, **settings)


def library_of(model):
    return next(name for name in LIBRARIES if type(model).__module__.startswith(name.lower()))


def timed(call):
    """The best of five runs, and the result. Stop after 3 seconds, but go on for at least 0.3."""
    times = []
    while (len(times) < 5 and sum(times) < 3) or sum(times) < 0.3:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def timed_warm(call):
    """For our own calls, which compile their kernels the first time."""
    call()
    return timed(call)


def own_shap(model, X):
    library = library_of(model)
    if library == "XGBoost":
        matrix = xgboost.DMatrix(X, enable_categorical=True)
        values = model.get_booster().predict(matrix, pred_contribs=True, validate_features=False)
    elif library == "LightGBM":
        values = model.predict(X, pred_contrib=True)
    else:
        pool = catboost.Pool(X, cat_features=model.get_cat_feature_indices())
        values = model.get_feature_importance(pool, type="ShapValues", thread_count=2)
    return values.reshape(len(X), -1, X.shape[1] + 1)[..., :-1].transpose(0, 2, 1).squeeze()


def shapiq_values(model, X):
    explainer = shapiq.TreeExplainer(model, index="SV", max_order=1, class_index=1)
    return np.array([row.get_n_order_values(1) for row in explainer.explain_X(X.to_numpy())])


EXPLAINERS = {
    "shap": lambda model, X: shap.TreeExplainer(model).shap_values(X, check_additivity=False),
    "woodelf": lambda model, X: WoodelfExplainer(model).shap_values(X, verbose=False),
    "shapiq": shapiq_values,
}


def assert_same_margins(ours, theirs):
    """XGBoost adds up in float32, so its error grows with the largest number in the sum."""
    np.testing.assert_allclose(ours, theirs, atol=max(1e-4, 1e-5 * np.abs(theirs).max()))


def shap_values(model, X, y, loaded=False, others=()):
    source = fi.load(model) if loaded else model
    ours, values = timed_warm(lambda: fi.shap_values(source, X).values)
    seconds, expected = timed(lambda: own_shap(model, X))
    assert_same_margins(values, expected)
    peers = {library_of(model): seconds}
    for name in others:
        try:
            seconds, values = timed(partial(EXPLAINERS[name], model, X))
            # woodelf sends a few rows that are next to a threshold the other way.
            assert np.isclose(values, expected, atol=1e-4).mean() > 0.99
            peers[name] = seconds
        except Exception as error:  # a peer that cannot give these numbers is not in the race
            print(f"  ({name} is left out: {type(error).__name__})", file=sys.stderr)
    fastest = min(peers, key=peers.get)
    return ours, peers[fastest], fastest


def one_row(model, X, y, as_array=False):
    source, row = fi.load(model), X[:1].to_numpy() if as_array else X[:1]
    ours, values = timed_warm(lambda: fi.shap_values(source, row).values[0])
    peer, expected = timed(lambda: own_shap(model, row))
    assert_same_margins(values, expected)
    return ours, peer, library_of(model)


def permutation(model, X, y, loaded=False, scoring=None, n_repeats=5):
    source = fi.load(model) if loaded else model
    options = {"scoring": scoring, "n_repeats": n_repeats, "random_state": 0}
    ours, result = timed_warm(lambda: fi.permutation_importance(source, X, y, **options))
    # The peer gets the form that suits it: an array, or for CatBoost sometimes a DataFrame.
    if X.select_dtypes("number").shape != X.shape:
        forms = [X]
    else:
        forms = [X.to_numpy(), X] if library_of(model) == "CatBoost" else [X.to_numpy()]
    runs = [timed(partial(permutation_importance, model, form, y, **options)) for form in forms]
    peer, expected = min(runs, key=lambda run: run[0])
    np.testing.assert_allclose(result.importances, expected.importances, atol=1e-6)
    return ours, peer, "scikit-learn"


def margin(model, X, y):
    source = fi.load(model)
    raw = {
        "XGBoost": {"output_margin": True},
        "LightGBM": {"raw_score": True},
        "CatBoost": {"prediction_type": "RawFormulaVal", "thread_count": 2},
    }[library_of(model)]
    ours, margins = timed_warm(lambda: fi.predict_margin(source, X))
    peer, expected = timed(lambda: model.predict(X, **raw))
    assert_same_margins(margins, expected)
    return ours, peer, "predict"


def own_splits(model):
    """The library's table of its nodes, cut down to each split's feature and gain."""
    if library_of(model) == "XGBoost":
        table = model.get_booster().trees_to_dataframe()
        return table.Feature[table.Feature != "Leaf"], table.Gain
    table = model.booster_.trees_to_dataframe()
    return table.split_feature.dropna(), table.split_gain


def splits(model, X, y):
    ours, table = timed_warm(lambda: fi.splits(model))
    peer, (feature, _) = timed(lambda: own_splits(model))
    assert sorted(table.feature) == sorted(feature)
    return ours, peer, "trees_to_dataframe"


def importances(model, X, y):
    def by_grouping():
        feature, gain = own_splits(model)
        return gain.groupby(feature).sum()

    ours, table = timed_warm(lambda: fi.importances(model))
    peer, expected = timed(by_grouping)
    np.testing.assert_allclose(table.total_gain[expected.index], expected, rtol=1e-5)
    return ours, peer, "trees_to_dataframe"


def replay(model, X, y):
    """`X` and `y` are the training data."""
    peer, _ = timed(lambda: clone(model).fit(X, y))
    ours, nodes = timed_warm(lambda: fi.replay(model, X, y))
    assert nodes.agree.all()
    return ours, peer, "training"


def drop_column(model, X, y):
    folds = KFold(3, shuffle=True, random_state=0)
    options = {"cv": folds, "scoring": "accuracy" if hasattr(model, "predict_proba") else "r2"}

    def by_hand():
        whole = cross_val_score(model, X, y, **options)
        return [whole - cross_val_score(model, X.drop(columns=name), y, **options) for name in X]

    ours, result = timed(lambda: fi.drop_column_importance(model, X, y, **options))
    peer, expected = timed(by_hand)
    np.testing.assert_allclose(result.importances, expected, atol=1e-6)
    return ours, peer, "cross_val_score"
