"""Time the helper beside its peers on 2 threads, after checking that the numbers agree.

python benchmarks/speed.py [WORD ...] runs the rows whose label holds all the words.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "2", "NUMBA_NUM_THREADS": "2", "TQDM_DISABLE": "1"}

import logging
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import cache, partial
from importlib.metadata import version

import catboost
import lightgbm
import numpy as np
import pandas as pd
import shap
import shapiq
import xgboost
from sklearn.inspection import permutation_importance
from woodelf import WoodelfExplainer

import fi_handcalc as fi

LIBRARIES = ("XGBoost", "LightGBM", "CatBoost")
SHAP_CASES = {
    "base": {},
    "500 rows": {"rows": 500},
    "multiclass": {"classes": 3, "rows": 5000},
    "categories with gaps": {"categories": True, "rows": 5000},
    "depth 12": {"depth": 12, "trees": 20, "rows": 1000},
    "from the estimator": {"fitted": True},
}
PERMUTATION_CASES = SHAP_CASES | {
    "depth 12": {"depth": 12, "trees": 100, "rows": 5000},
    "300 features": {"features": 300, "rows": 5000},
    "AUC": {"classes": 2, "scoring": "roc_auc"},
}

# Classifiers with the library's own settings, and how many of their columns hold text.
DEFAULT_MODELS = {library: (library, 0) for library in LIBRARIES}
DEFAULT_MODELS["CatBoost with CTRs"] = "CatBoost", 4


def data(rows, features, classes, categories, seed):
    """A third of the features matter, less and less, and some only together."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features))
    useful = features // 3
    y = X[:, :useful] @ (1 / np.sqrt(1 + np.arange(useful))) + X[:, 0] * X[:, 1]
    y += np.sin(2 * X[:, 2]) + random.normal(size=rows)
    y = np.digitize(y, [0] if classes == 2 else [-1, 1]) if classes else y
    X = pd.DataFrame(X, columns=[f"x{i}" for i in range(features)])
    if categories:
        for name in X.columns[:5]:
            codes = np.digitize(X[name], np.linspace(-2, 2, 19)) * 7 % 20
            X[name] = pd.Categorical.from_codes(codes, [f"c{i}" for i in range(20)])
        X[X.columns[5:15]] = X[X.columns[5:15]].mask(random.random((rows, 10)) < 0.1)
    return X, y


def estimator(library, trees, depth=6, classes=0, categories=False):
    kind = "Classifier" if classes else "Regressor"
    if library == "XGBoost":
        settings = {"max_depth": depth, "learning_rate": 0.1, "enable_categorical": categories}
        return getattr(xgboost, f"XGB{kind}")(n_estimators=trees, n_jobs=2, **settings)
    if library == "LightGBM":
        settings = {"max_depth": depth, "num_leaves": 511} if depth > 6 else {}
        return getattr(lightgbm, f"LGBM{kind}")(
            n_estimators=trees, n_jobs=2, verbose=-1, **settings
        )
    settings = {"cat_features": list(range(5)) if categories else None, "depth": depth}
    return getattr(catboost, f"CatBoost{kind}")(
        iterations=trees, thread_count=2, silent=True, allow_writing_files=False, **settings
    )


@cache
def trained(library, trees, depth, features, classes, categories):
    training = data(20_000, features, classes, categories, seed=0)
    return estimator(library, trees, depth, classes, categories).fit(*training)


def case(library, rows=20_000, trees=300, depth=6, features=50, classes=0, categories=False):
    model = trained(library, trees, depth, features, classes, categories)
    return model, *data(rows, features, classes, categories, seed=1)


@cache
def default_case(library, n_text):
    """A model of 6,000 rows by 20 columns, and 3,500 other rows."""
    X, y = data(9500, 20, 2, False, seed=2)
    text = list(X.columns[:n_text])
    for name, count in zip(text, (4, 10, 25, 60), strict=False):
        X[name] = [f"c{code}" for code in np.digitize(X[name], np.linspace(-2, 2, count - 1))]
    if library == "XGBoost":
        model = xgboost.XGBClassifier(n_jobs=2)
    elif library == "LightGBM":
        model = lightgbm.LGBMClassifier(n_jobs=2, verbose=-1)
    else:
        quiet = {"silent": True, "allow_writing_files": False}
        model = catboost.CatBoostClassifier(cat_features=text, thread_count=2, **quiet)
    return model.fit(X[:6000], y[:6000]), X[6000:], y[6000:]


def chosen_case(library, n_text=None, **settings):
    return case(library, **settings) if n_text is None else default_case(library, n_text)


def timed(call):
    """The best of five runs, and the result. Stop after 3 seconds, but go on for at least 0.3."""
    times = []
    while (len(times) < 5 and sum(times) < 3) or sum(times) < 0.3:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def own_shap(library, model, X):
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


def race_shap(library, fitted=False, **settings):
    model, X, _ = chosen_case(library, **settings)
    source = model if fitted else fi.load(model)
    ours, values = timed(lambda: fi.shap_values(source, X).values)
    seconds, expected = timed(lambda: own_shap(library, model, X))
    np.testing.assert_allclose(values, expected, atol=1e-4)
    peers = {library: seconds}
    others = {
        "shap": lambda: shap.TreeExplainer(model).shap_values(X, check_additivity=False),
        "woodelf": lambda: WoodelfExplainer(model).shap_values(X, verbose=False),
    }
    if "n_text" in settings:
        others["shapiq"] = lambda: shapiq_values(model, X)
    for name, call in others.items():
        try:
            seconds, values = timed(call)
            # woodelf sends a few rows that are next to a threshold the other way.
            assert np.isclose(values, expected, atol=1e-4).mean() > 0.99
            peers[name] = seconds
        except Exception as error:  # a peer that cannot give these numbers is not in the race
            print(f"  ({name} is left out: {type(error).__name__})", file=sys.stderr)
    print(f"  ({', '.join(f'{name} {s:.3f} s' for name, s in peers.items())})", file=sys.stderr)
    fastest = min(peers, key=peers.get)
    return ours, peers[fastest], fastest


def race_one_row(library, as_array=False, **settings):
    model, X, _ = chosen_case(library, **settings)
    source, row = fi.load(model), X[:1].to_numpy() if as_array else X[:1]
    ours, values = timed(lambda: fi.shap_values(source, row).values[0])
    peer, expected = timed(lambda: own_shap(library, model, row))
    np.testing.assert_allclose(values, expected, atol=1e-4)
    return ours, peer, library


def race_permutation(library, fitted=False, scoring=None, **settings):
    model, X, y = chosen_case(library, **settings)
    source = model if fitted else fi.load(model)
    options = {"scoring": scoring, "n_repeats": 5, "random_state": 0}
    ours, result = timed(lambda: fi.permutation_importance(source, X, y, **options))
    # The peer gets the form that suits it: an array, or for CatBoost sometimes a DataFrame.
    if settings.get("categories") or settings.get("n_text"):
        forms = [X]
    else:
        forms = [X.to_numpy(), X] if library == "CatBoost" else [X.to_numpy()]
    runs = [timed(partial(permutation_importance, model, form, y, **options)) for form in forms]
    peer, expected = min(runs, key=lambda run: run[0])
    np.testing.assert_allclose(result.importances, expected.importances, atol=1e-6)
    return ours, peer, "scikit-learn"


def race_margin(library, **settings):
    model, X, _ = chosen_case(library, **settings)
    source = fi.load(model)
    raw = {
        "XGBoost": {"output_margin": True},
        "LightGBM": {"raw_score": True},
        "CatBoost": {"prediction_type": "RawFormulaVal", "thread_count": 2},
    }[library]
    ours, margin = timed(lambda: fi.predict_margin(source, X))
    peer, expected = timed(lambda: model.predict(X, **raw))
    np.testing.assert_allclose(margin, expected, atol=1e-4)
    return ours, peer, "predict"


def race_importances(library):
    model, X, _ = case(library, trees=1000)
    booster = model.get_booster() if library == "XGBoost" else model.booster_
    feature, gain = ("Feature", "Gain") if library == "XGBoost" else ("split_feature", "split_gain")
    ours, table = timed(lambda: fi.importances(model))
    peer, expected = timed(lambda: booster.trees_to_dataframe().groupby(feature)[gain].sum())
    np.testing.assert_allclose(table.total_gain, expected[X.columns], rtol=1e-5)
    return ours, peer, "trees_to_dataframe"


def race_replay(library, classes):
    X, y = data(100_000, 20, classes, False, seed=0)
    peer, model = timed(lambda: estimator(library, 100, classes=classes).fit(X, y))
    ours, nodes = timed(lambda: fi.replay(model, X, y))
    gain = nodes.groupby("feature").gain.sum()
    np.testing.assert_allclose(gain, fi.importances(model).total_gain[gain.index], rtol=1e-4)
    return ours, peer, "training"


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def scaling(library):
    X, y = data(2000, 20, 0, False, seed=0)
    figures = []
    for trees in (1000, 10_000):
        model = estimator(library, trees).set_params(learning_rate=0.001).fit(X, y)

        def call(model=model):
            return fi.importances(model)

        figures.append((timed(call)[0], peak_megabytes(call)))
    more_time, more_memory = np.divide(figures[1], figures[0])
    return f"{more_time:.1f} times the time, {more_memory:.1f} times the memory"


def memory(rows, features):
    X, y = data(rows, features, 0, False, seed=0)
    X["x0"] = X["x0"].astype(np.float32)  # mixed dtypes, so that the data must be copied
    model = fi.load(estimator("LightGBM", 100).fit(X[:5000], y[:5000]))
    for_shap = peak_megabytes(lambda: fi.shap_values(model, X)) - X.size * 8 / 1e6
    for_shuffling = peak_megabytes(lambda: fi.permutation_importance(model, X, y))
    return f"SHAP {for_shap:.0f} MB, permutation {for_shuffling:.0f} MB"


def compiling(library):
    script = f"""if True:
        import time, catboost, lightgbm, numpy, pandas, fi_handcalc as fi
        X = pandas.DataFrame(dict(a=numpy.arange(100) % 5, b=numpy.random.rand(100)))
        if {library == "CatBoost"}:
            model = catboost.CatBoostRegressor(20, silent=True, allow_writing_files=False)
            model.fit(X, X.a + X.b, cat_features=["a"])
        else:
            model = lightgbm.LGBMRegressor(verbose=-1).fit(X, X.b)
        start = time.perf_counter()
        fi.shap_values(model, X), fi.shap_values(model, X[:1])
        fi.permutation_importance(model, X, X.b)
        print(round(time.perf_counter() - start, 1), "s")"""
    with tempfile.TemporaryDirectory() as empty:
        env = os.environ | {"NUMBA_CACHE_DIR": empty}
        runs = [subprocess.check_output([sys.executable, "-c", script], env=env) for _ in range(2)]
    return "first {}, from the cache {}".format(*(run.decode().strip() for run in runs))


def main(words):
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    packages = "xgboost lightgbm catboost scikit-learn shap shapiq woodelf-explainer".split()
    print(", ".join(f"{name} {version(name)}" for name in packages), end="\n\n")
    for library in LIBRARIES[1:]:  # compile the kernels
        model, X, y = case(library, rows=100, trees=5, categories=True)
        fi.shap_values(model, X), fi.shap_values(model, X[:1])
        fi.permutation_importance(model, X, y)
    notes = {f"compiling, {library}": (compiling, library) for library in LIBRARIES[1:]}
    races = {}
    for name, (library, n_text) in DEFAULT_MODELS.items():
        loaded, fitted = {"n_text": n_text}, {"n_text": n_text, "fitted": True}
        for call, race, settings in (
            ("permutation, log loss", race_permutation, fitted | {"scoring": "neg_log_loss"}),
            ("permutation, F1", race_permutation, fitted | {"scoring": "f1"}),
            ("SHAP", race_shap, fitted),
            ("SHAP of one row", race_one_row, loaded),
            ("SHAP of one row of an array", race_one_row, loaded | {"as_array": True}),
            ("margin", race_margin, loaded),
        ):
            races[f"{call}, default {name}"] = race, library, settings
    for library in LIBRARIES:
        for name, settings in SHAP_CASES.items():
            races[f"SHAP, {library}, {name}"] = race_shap, library, settings
    for library in LIBRARIES:
        for name, settings in PERMUTATION_CASES.items():
            races[f"permutation, {library}, {name}"] = race_permutation, library, settings
    races |= {f"margin, {library}, base": (race_margin, library, {}) for library in LIBRARIES}
    for library in LIBRARIES[:2]:
        races[f"importances, {library}, 1,000 trees"] = race_importances, library, {}
        races[f"replay, {library}, squared error"] = race_replay, library, {"classes": 0}
        races[f"replay, {library}, log loss"] = race_replay, library, {"classes": 2}
        notes[f"importances, {library}, ten times the trees"] = scaling, library
    for shape in ((1_000_000, 50), (10_000, 2000)):
        notes["working memory, {:,} rows by {:,} features".format(*shape)] = memory, *shape

    print("| case | ours (s) | peer (s) | fastest peer | ratio |\n|---|--:|--:|---|--:|")
    for label, (race, library, settings) in races.items():
        if all(word in label for word in words):
            ours, peer, name = race(library, **settings)
            print(
                f"| {label} | {ours:.3g} | {peer:.3g} | {name} | {peer / ours:.1f}× |", flush=True
            )
    print()
    for label, (measure, *arguments) in notes.items():
        if all(word in label for word in words):
            print(f"- {label}: {measure(*arguments)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
