"""Time the helper beside its peers on 2 threads, after checking that the numbers agree.

python benchmarks/speed.py [WORD ...] runs the rows whose label holds all the words.
"""

import races  # first, since it sets the number of threads

# isort: split
import os
import subprocess
import sys
import tempfile
import tracemalloc
from functools import cache, partial

import numpy as np
import pandas as pd
from races import LIBRARIES, timed
from sklearn.metrics import fbeta_score, make_scorer

import fi_handcalc as fi

SHAP_CASES = {
    "base": {},
    "500 rows": {"rows": 500},
    "multiclass": {"classes": 3, "rows": 5000},
    "categories with gaps": {"categories": True, "rows": 5000},
    "depth 12": {"depth": 12, "trees": 20, "rows": 1000},
    "from the estimator": {},
}
PERMUTATION_CASES = SHAP_CASES | {
    "depth 12": {"depth": 12, "trees": 100, "rows": 5000},
    "300 features": {"features": 300, "rows": 5000},
    "AUC": {"classes": 2},
}

# Classifiers with the library's own settings, and how many of their columns hold text.
DEFAULT_MODELS = {library: (library, 0) for library in LIBRARIES}
DEFAULT_MODELS["CatBoost with CTRs"] = "CatBoost", 4
OWN_METRIC = make_scorer(fbeta_score, beta=2)  # it has no quick form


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
    if library == "XGBoost":
        settings = {"max_depth": depth, "learning_rate": 0.1}
    elif library == "LightGBM":
        settings = {"max_depth": depth, "num_leaves": 511} if depth > 6 else {}
    else:
        settings = {"depth": depth}
    labelled = list(range(5)) if categories else []
    return races.estimator(library, classes, labelled, n_estimators=trees, **settings)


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
    model = races.estimator(library, 2, text)
    return model.fit(X[:6000], y[:6000]), X[6000:], y[6000:]


def training_case(library, classes):
    X, y = data(100_000, 20, classes, False, seed=0)
    return estimator(library, 100, classes=classes).fit(X, y), X, y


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


def default_races():
    for name, (library, n_text) in DEFAULT_MODELS.items():
        calls = {
            "permutation, log loss": partial(races.permutation, scoring="neg_log_loss"),
            "permutation, F1": partial(races.permutation, scoring="f1"),
            "permutation, a user's metric": partial(races.permutation, scoring=OWN_METRIC),
            "SHAP": partial(races.shap_values, others=["shap", "woodelf", "shapiq"]),
            "SHAP of one row": races.one_row,
            "SHAP of one row of an array": partial(races.one_row, as_array=True),
            "margin": races.margin,
        }
        for call, race in calls.items():
            yield f"{call}, default {name}", race, partial(default_case, library, n_text)


def larger_races():
    methods = {
        "SHAP": (partial(races.shap_values, others=["shap", "woodelf"]), SHAP_CASES),
        "permutation": (races.permutation, PERMUTATION_CASES),
    }
    for method, (race, cases) in methods.items():
        for library in LIBRARIES:
            for name, settings in cases.items():
                options = {"loaded": name != "from the estimator"}
                if name == "AUC":
                    options["scoring"] = "roc_auc"
                label = f"{method}, {library}, {name}"
                yield label, partial(race, **options), partial(case, library, **settings)
    for library in LIBRARIES:
        yield f"margin, {library}, base", races.margin, partial(case, library)
    for library in LIBRARIES[:2]:
        many_trees = partial(case, library, trees=1000)
        yield f"importances, {library}, 1,000 trees", races.importances, many_trees
        for loss, classes in (("squared error", 0), ("log loss", 2)):
            yield (
                f"replay, {library}, {loss}",
                races.replay,
                partial(training_case, library, classes),
            )


def notes():
    for library in LIBRARIES[1:]:
        yield f"compiling, {library}", partial(compiling, library)
    for library in LIBRARIES[:2]:
        yield f"importances, {library}, ten times the trees", partial(scaling, library)
    for shape in ((1_000_000, 50), (10_000, 2000)):
        yield "working memory, {:,} rows by {:,} features".format(*shape), partial(memory, *shape)


def main(words):
    races.begin()
    print("| case | ours (s) | peer (s) | fastest peer | ratio |\n|---|--:|--:|---|--:|")
    for label, race, make_case in (*default_races(), *larger_races()):
        if all(word in label for word in words):
            ours, peer, name = race(*make_case())
            ratio = f"{peer / ours:.1f}×"
            print(f"| {label} | {ours:.3g} | {peer:.3g} | {name} | {ratio} |", flush=True)
    print()
    for label, measure in notes():
        if all(word in label for word in words):
            print(f"- {label}: {measure()}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
