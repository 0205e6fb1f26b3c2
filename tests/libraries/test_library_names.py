"""The tables of names and defaults in lesson 04 and on the cheat sheet, entry by entry."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost

import fi_handcalc as fi
from fi_handcalc.teaching import datasets

X, y = datasets.digits()
NAMES = {
    "xgboost": {
        "weight": "split_count",
        "total_gain": "total_gain",
        "gain": "mean_gain",
        "total_cover": "total_cover",
        "cover": "mean_cover",
    },
    "lightgbm": {"split": "split_count", "gain": "total_gain"},
    "catboost": {"PredictionValuesChange": "prediction_values_change"},
}


@pytest.fixture(scope="module")
def models():
    quiet = {"thread_count": 1, "silent": True, "allow_writing_files": False}
    return {
        "xgboost": xgboost.XGBRegressor(n_estimators=20).fit(X, y),
        "lightgbm": lightgbm.LGBMRegressor(n_estimators=20, verbose=-1).fit(X, y),
        "catboost": catboost.CatBoostRegressor(iterations=20, **quiet).fit(X, y),
    }


def ask(models, library, name=None):
    """The library's own method, with a type or with its default."""
    model = models[library]
    if library == "catboost":
        return model.get_feature_importance(**{"type": name} if name else {})
    named = {"importance_type": name} if name else {}
    if library == "lightgbm":
        return model.booster_.feature_importance(**named)
    return pd.Series(model.get_booster().get_score(**named)).reindex(X.columns, fill_value=0)


@pytest.mark.parametrize("library", NAMES)
@pytest.mark.parametrize("name", sorted({name for own in NAMES.values() for name in own}))
def test_a_library_has_its_own_names_and_no_others(models, library, name):
    if name in NAMES[library]:
        ours = fi.importances(models[library])[NAMES[library][name]]
        np.testing.assert_allclose(ours, ask(models, library, name), rtol=1e-5)
    else:
        with pytest.raises((KeyError, ValueError, catboost.CatBoostError)):
            ask(models, library, name)


@pytest.mark.parametrize(
    ("library", "method", "attribute", "total"),
    [
        ("xgboost", "split_count", "mean_gain", 1),
        ("lightgbm", "split_count", "split_count", None),
        ("catboost", "prediction_values_change", "prediction_values_change", 100),
    ],
)
def test_the_defaults(models, library, method, attribute, total):
    ours = fi.importances(models[library])
    np.testing.assert_allclose(ours[method], ask(models, library), rtol=1e-5)
    expected = ours[attribute] * (total / ours[attribute].sum() if total else 1)
    np.testing.assert_allclose(expected, models[library].feature_importances_, rtol=1e-5)


def test_the_default_lambdas(models):
    assert fi.replay(models["xgboost"], X, y, params={"reg_lambda": 1})["agree"].all()
    assert fi.replay(models["lightgbm"], X, y, params={"reg_lambda": 0})["agree"].all()
    assert models["catboost"].get_all_params()["l2_leaf_reg"] == 3
