"""Small data and models for the tests, and the comparison that most of them end with."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost

import fi_handcalc as fi

LIBRARIES = ["xgboost", "lightgbm", "catboost"]
XGBOOST = tuple(int(part) for part in xgboost.__version__.split(".")[:2])
every_library = pytest.mark.parametrize("library", LIBRARIES)


def data(task="regression", *, rows=300, seed=0, gaps=False, categories=False):
    random = np.random.RandomState(seed)
    X = pd.DataFrame(random.randn(rows, 4), columns=list("abcd"))
    X["b"], X["d"] = X.b.round(1), X.d.round()
    signal = (2 * X.a + X.b * X.c + X.d + 0.5 * random.randn(rows)).to_numpy()
    if categories:
        many, few = random.randint(40, size=rows) ** 2 // 40, random.randint(2, size=rows)
        X.insert(1, "many", pd.Categorical([f"m{code}" for code in many]))
        X["few"] = pd.Categorical(np.array([30, 10])[few])
        X["some"] = pd.Categorical(random.choice(list("uvwxy"), rows))
        signal = signal + 2 * np.sin(many) + 2 * few * X.some.isin(["u", "x"]).to_numpy() - 0.4
    if gaps:
        X.loc[random.rand(rows) < 0.2, "a"] = np.nan
        X.loc[signal > 2, "c"] = np.nan
    y = {
        "regression": signal,
        "binary": (signal > 0.5).astype(int),
        "multiclass": np.digitize(signal, [-1, 1]),
        "counts": random.poisson(np.exp(signal / 4)),
        "two outputs": np.c_[signal, X.b - X.d],
        "two labels": np.c_[signal > 0, X.b > 0].astype(int),
    }[task]
    return X, y


def estimator(library, task="regression", X=None, **params):
    kind = "Classifier" if task in ("binary", "multiclass", "two labels") else "Regressor"
    if library == "xgboost":
        base = {"n_estimators": 6, "max_depth": 3, "n_jobs": 1}
        base["enable_categorical"] = params.get("tree_method") != "exact"
        base |= {"objective": "count:poisson"} if task == "counts" else {}
        return getattr(xgboost, f"XGB{kind}")(**base | params)
    if library == "lightgbm":
        base = {"n_estimators": 6, "num_leaves": 7, "n_jobs": 1, "verbose": -1}
        base |= {"min_data_per_group": 5, "min_child_samples": 5, "cat_smooth": 2}
        base |= {"objective": "poisson"} if task == "counts" else {}
        return getattr(lightgbm, f"LGBM{kind}")(**base | params)
    base = {"iterations": 6, "depth": 3, "thread_count": 1, "silent": True}
    base |= {"allow_writing_files": False}
    losses = {"counts": "Poisson", "two outputs": "MultiRMSE", "two labels": "MultiLogloss"}
    base |= {"loss_function": losses[task]} if task in losses else {}
    base |= {"learning_rate": 0.1} if task == "counts" else {}
    if isinstance(X, pd.DataFrame):
        base["cat_features"] = list(X.select_dtypes("category"))
    return getattr(catboost, f"CatBoost{kind}")(**base | params)


def fitted(library, task="regression", *, gaps=False, categories=False, **params):
    X, y = data(task, gaps=gaps, categories=categories)
    return estimator(library, task, X, **params).fit(X, y), X, y


def library_margin(model, X):
    if isinstance(model, xgboost.XGBModel):
        return model.predict(X, output_margin=True)
    if isinstance(model, lightgbm.LGBMModel):
        return model.predict(X, raw_score=True)
    return catboost.CatBoost.predict(model, X, "RawFormulaVal")


def saved(model, path, kind=None):
    """Save in one of the library's formats, to a file whose name gives nothing away."""
    if isinstance(model, xgboost.XGBModel):
        path.write_bytes(model.get_booster().save_raw(kind or "json"))
    elif isinstance(model, lightgbm.LGBMModel):
        model.booster_.save_model(path)
    else:
        model.save_model(str(path), format=kind or "json")
    return path


def with_hard_rows(model, X):
    """Add rows that sit on each threshold and either side of it, and rows with gaps or zeros."""
    numeric = list(X.select_dtypes("float"))
    changes = [(name, value) for name in numeric for value in (np.nan, 0.0, -1e-36, 1e30)]
    for split in fi.splits(model).drop_duplicates(["feature", "threshold"]).itertuples():
        if split.feature in numeric and abs(split.threshold) < 1e37:
            for t in (split.threshold, np.float32(split.threshold)):
                near = (t, np.nextafter(t, type(t)(np.inf)), np.nextafter(t, type(t)(-np.inf)))
                changes += [(split.feature, float(value)) for value in near]
    rows = X.iloc[np.arange(4 * len(changes)) % len(X)].reset_index(drop=True)
    for name in numeric:
        values = rows[name].to_numpy(copy=True)
        for i, (feature, value) in enumerate(changes):
            if feature == name:
                values[4 * i : 4 * i + 4] = value
        rows[name] = values
    return pd.concat([X, rows], ignore_index=True)


def assert_verified(source, X=None, y=None, *, compared=("margin", "shap_values"), **options):
    """Nothing disagrees with the library, and the quantities in `compared` were compared."""
    table = fi.verify(source, X, y, **options)
    assert table.agrees.all(), table.to_string()
    assert table.agrees[list(compared)].notna().all(), table.to_string()
    return table


def refused(cause):
    return pytest.raises(fi.HandCalcError, match=cause)


def assert_close(ours, theirs, tolerance=1e-5):
    scale = np.abs(np.asarray(theirs)).max()
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * scale)
