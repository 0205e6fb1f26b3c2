import catboost
import numpy as np
import pandas as pd
import pytest
from models import assert_close, assert_verified, data, estimator, fitted, library_margin, saved
from sklearn import inspection

import fi_handcalc as fi
from fi_handcalc.libraries.catboost.export import hashes

ALL = ["prediction_values_change", "margin", "shap_values"]


@pytest.mark.parametrize("policy", ["SymmetricTree", "Depthwise", "Lossguide"])
@pytest.mark.parametrize("kind", ["json", "cbm"])
def test_saved_models(tmp_path, policy, kind):
    model, X, y = fitted("catboost", "multiclass", gaps=True, categories=True, grow_policy=policy)
    path = saved(model, tmp_path / "model.txt", kind)
    assert_verified(path, X, y, compared=[*ALL, "permutation_importance"])


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_combinations_of_categories_numbers_and_one_hot_values(task):
    params = {"iterations": 80, "depth": 5, "max_ctr_complexity": 4, "nan_mode": "Max"}
    model, X, y = fitted("catboost", task, gaps=True, categories=True, **params)
    parts = {len(d.columns) - len(d.player) for d in fi.load(model).derived}
    assert parts > {0}, "no combination holds a numeric or one-hot condition"
    X["many"] = X.many.cat.rename_categories({"m0": "never seen"})
    assert_verified(model, X, y, compared=[*ALL, "permutation_importance"])
    assert fi.importances(model).split_count.sum() == pytest.approx(len(fi.splits(model)))


@pytest.mark.parametrize(
    "ctr", ["Borders:TargetBorderCount=4", "Buckets", "BinarizedTargetMeanValue", "Counter"]
)
def test_every_kind_of_ctr(ctr):
    model, X, _ = fitted("catboost", categories=True, iterations=30, simple_ctr=[ctr])
    assert fi.splits(model).feature.str.contains(ctr.split(":")[0]).any()
    assert_verified(model, X, compared=ALL)


@pytest.mark.parametrize(
    ("task", "loss"),
    [
        ("regression", "MAE"),
        ("regression", "Quantile:alpha=0.2"),
        ("regression", "MultiQuantile:alpha=0.2,0.8"),
        ("regression", "RMSEWithUncertainty"),
        ("counts", "Tweedie:variance_power=1.5"),
        ("binary", "CrossEntropy"),
        ("multiclass", "MultiClassOneVsAll"),
        ("two outputs", "MultiRMSE"),
        ("two labels", "MultiLogloss"),
    ],
)
def test_other_losses(task, loss):
    model, X, y = fitted("catboost", task, loss_function=loss)
    assert_verified(model, X, y, compared=ALL[:2] if "Uncertainty" in loss else ALL)


def test_ranking():
    X, y = data("multiclass")
    model = catboost.CatBoostRanker(iterations=5, silent=True, allow_writing_files=False)
    assert_verified(model.fit(X, y, group_id=np.arange(300) // 10), X, compared=ALL)


def test_scale_bias_ignored_features_and_summed_models():
    model, X, _ = fitted("catboost", ignored_features=[1])
    both = catboost.sum_models([model, fitted("catboost", depth=2)[0]], [0.3, 0.7])
    model.set_scale_and_bias(3, [1])
    for source in (model, both):
        assert_close(fi.predict_margin(source, X), library_margin(source, X), 1e-12)
    assert_verified(model, X, compared=ALL[:2])


def test_leaves_that_no_training_row_reached_but_that_hold_a_value():
    model, X, _ = fitted("catboost", depth=6, iterations=20, posterior_sampling=True)
    assert_verified(model, data(seed=1)[0], compared=ALL)


def test_an_oblivious_tree_has_a_split_for_each_level_in_the_order_of_its_bits():
    model, X, _ = fitted("catboost", iterations=1, depth=4)
    table = fi.splits(model)
    bits = [X[s.feature].astype("float32") > s.threshold for s in table.itertuples()]
    leaf = sum(bit * 2**depth for bit, depth in zip(bits, table.depth, strict=True))
    assert leaf.tolist() == model.calc_leaf_indexes(X)[:, 0].tolist()
    assert fi.importances(model).split_count.sum() == 4 and (table.rows == len(X)).all()


def test_labels_of_any_spelling_and_in_arrays():
    X, y = data()
    labels = np.array(["東京", 'say "hi"\n', "", "a\\b", "🙂"], dtype=object)
    X = X.assign(city=labels[np.digitize(y, [-2, -1, 0, 1])], flag=X.a > 0, code=X.d.astype(int))
    for rows in (X, X.to_numpy()):
        model = estimator("catboost", iterations=30, cat_features=[4, 5, 6]).fit(rows, y)
        assert_close(fi.predict_margin(model, rows), model.predict(rows), 1e-12)
    with pytest.raises(fi.HandCalcError, match="no gaps"):
        fi.predict_margin(model, X.assign(city=X.city.mask(y > 0)))


def test_labels_that_share_a_hash_both_get_it():
    found = hashes({str(number) for number in range(200_000)})
    assert len(found) == 200_000 > len(set(found.values()))


@pytest.mark.parametrize("as_file", [False, True])
def test_text_features_are_refused(tmp_path, as_file):
    X, y = data("binary")
    X = pd.DataFrame({"a": X.a, "note": np.where(y, "good nice flat", "bad dark flat")})
    model = estimator("catboost", "binary", text_features=["note"]).fit(X, y)
    with pytest.raises(fi.HandCalcError, match="text or embedding"):
        fi.load(saved(model, tmp_path / "m", "cbm") if as_file else model)


@pytest.mark.parametrize("loss", ["MultiClass", "MultiClassOneVsAll"])
@pytest.mark.parametrize(
    ("labels", "params"),
    [([0, 1, 3], {"classes_count": 4}), (["z", "b", "c"], {"class_names": ["c", "q", "z", "b"]})],
)
def test_a_class_that_training_never_saw(tmp_path, loss, labels, params):
    X, y = data("multiclass")
    y = np.array(labels)[y]
    model = estimator("catboost", "multiclass", loss_function=loss, **params).fit(X, y)
    options = {"scoring": "accuracy", "random_state": 0}
    theirs = inspection.permutation_importance(model, X, y, **options).importances
    for source in (model, saved(model, tmp_path / "m")):
        np.testing.assert_allclose(fi.predict_margin(source, X), library_margin(model, X))
        assert_close(fi.permutation_importance(source, X, y, **options).importances, theirs)
        assert_verified(source, X, y, compared=[*ALL, "permutation_importance"])


def two_halves(**params):
    X, y = data(categories=True)
    halves = (slice(150), slice(150, None))
    return [estimator("catboost", X=X, iterations=30, **params).fit(X[h], y[h]) for h in halves]


def test_tables_that_the_export_loses_are_refused(tmp_path):
    ctrs = ["Borders:TargetBorderCount=1:Prior=0", "Borders:TargetBorderCount=4:Prior=1"]
    model, X, _ = fitted("catboost", categories=True, iterations=30, simple_ctr=ctrs)
    both = catboost.sum_models(two_halves(), ctr_merge_policy="KeepAllTables")
    # Here the order of the CTRs gives nothing away.
    low, high = (two_halves(simple_ctr=[f"Borders:Prior={prior}"]) for prior in (0, 1))
    hidden = catboost.sum_models([low[0], high[1]], ctr_merge_policy="KeepAllTables")
    files = saved(model, tmp_path / "json"), saved(both, tmp_path / "sum")
    for source in (model, both, hidden, *files):
        with pytest.raises(fi.HandCalcError, match="several tables"):
            fi.predict_margin(source, X)
    assert_verified(model, X, compared=["prediction_values_change"])


def test_a_model_without_its_tables_is_refused():
    model = fitted("catboost", categories=True, iterations=30, final_ctr_computation_mode="Skip")[0]
    with pytest.raises(fi.HandCalcError, match="without the tables"):
        fi.load(model)


def test_summed_continued_and_shrunk_models_keep_their_tables_and_loss():
    X, y = data(categories=True)
    one, other = two_halves()
    both = catboost.sum_models([one, other], [0.5, 0.5])
    assert_verified(both, X, y, compared=["margin", "permutation_importance"])
    continued = estimator("catboost", X=X).fit(X, y, init_model=one)
    other.shrink(12, 8)
    for model in (continued, other):
        assert_verified(model, X, y, compared=[*ALL, "permutation_importance"])


@pytest.mark.parametrize("nan_mode", ["Min", "Max"])
def test_the_logarithm_of_a_count(tmp_path, nan_mode):
    X, y = data(categories=True)
    with np.errstate(divide="ignore"):
        X["a"] = np.log(np.random.RandomState(0).poisson(1, len(y)))
    X.loc[::7, "a"] = np.nan
    y = y + 9 * X.a.isna() + np.isinf(X.a) * (5 + 5 * X.some.isin(["u", "v"]))
    params = {"iterations": 60, "nan_mode": nan_mode, "max_ctr_complexity": 3}
    model = estimator("catboost", X=X, **params).fit(X, y)
    assert fi.splits(model).threshold.min() == -np.inf
    assert_verified(
        model if nan_mode == "Min" else saved(model, tmp_path / "m", "cbm"), X, compared=ALL
    )


@pytest.mark.parametrize("constant", [0, 2, 7])
@pytest.mark.parametrize("named", [True, False])
def test_after_drop_unused_features(tmp_path, constant, named):
    X, y = data(categories=True)
    X.insert(constant, "constant", 0.0)
    categorical = np.flatnonzero(X.dtypes == "category").tolist()
    X = X if named else X.to_numpy()
    params = {"iterations": 40, "max_ctr_complexity": 3, "cat_features": categorical}
    model = estimator("catboost", **params).fit(X, y)
    margin, before = library_margin(model, X), fi.importances(model).query("split_count > 0")
    model.drop_unused_features()
    pd.testing.assert_frame_equal(fi.importances(model), before)
    assert_close(fi.predict_margin(model, X), margin, 1e-12)
    assert_verified(model, X, compared=ALL)
    if named or constant < 7:  # a file does not say how many columns followed its last
        assert_close(fi.predict_margin(saved(model, tmp_path / "m"), X), margin, 1e-12)


def test_rows_without_weight_leave_leaves_that_hold_a_value():
    X, y = data("binary", categories=True)
    weight = np.arange(len(y)) % 3
    model = estimator("catboost", "binary", X, iterations=40, depth=6).fit(
        X, y, sample_weight=weight
    )
    assert "no weight" in assert_verified(model, X, compared=ALL).reason["shap_values"]


def test_focal_loss():
    loss = "Focal:focal_alpha=0.3;focal_gamma=2"
    assert_verified(
        *fitted("catboost", "binary", loss_function=loss), compared=["permutation_importance"]
    )
