"""The audit: on data whose truth is known, and piece by piece against independent sums."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse, stats
from sklearn.metrics import log_loss
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from xgboost import XGBClassifier

import fi_handcalc as fi
from fi_handcalc.auditing.related import associations, find_clusters
from fi_handcalc.auditing.splitting import plan
from fi_handcalc.retraining import Problem
from fi_handcalc.teaching.datasets import abcd, rents, true_twins

TRUTH = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "audit_truth.py"))


def small(kind=LGBMClassifier):
    return kind(n_estimators=15, num_leaves=6, learning_rate=0.3, verbose=-1)


@pytest.fixture(scope="module")
def report():
    return fi.audit(small(), *true_twins(0, rows=1000), random_state=0)


@pytest.mark.parametrize(
    ("case", "seed"),
    [("noisy_copy", 0), ("twins", 0), ("noise_columns", 0), ("weak_causes", 18)]
    + [("dormant_segment", 0)],
)
def test_known_truth(case, seed):
    findings = TRUTH[case](seed)
    judged = findings.keys() & TRUTH["TARGETS"].keys()
    assert judged
    for finding in judged:
        should_hold = TRUTH["TARGETS"][finding][0] > 0
        assert findings[finding] == should_hold, finding


FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def test_the_cost_is_a_paired_t_test_on_each_rows_loss(report):
    X, y = true_twins(0, rows=1000)

    def losses(X):
        chances = cross_val_predict(small(), X, y, cv=FOLDS, method="predict_proba")
        return -np.log(chances[np.arange(len(y)), y])

    test = stats.ttest_rel(losses(X.drop(columns="C")), losses(X))
    # A, B, C and the pair are relied on. C and the pair pass, which leaves two to share the 5%.
    low, high = test.confidence_interval(1 - 2 * 0.05 / 2)
    found = report.table.loc["C", ["cost", "cost_low", "cost_high"]].to_numpy(float)
    np.testing.assert_allclose(found, [(low + high) / 2, low, high])
    assert report.cv_score == pytest.approx(-losses(X).mean())


def test_the_measures_are_the_libraries_own(report):
    X, y = true_twins(0, rows=1000)
    expected = []
    for train, test in FOLDS.split(X, y):
        model, rows = small().fit(X.iloc[train], y[train]), X.iloc[test]
        random = np.random.RandomState(0)
        orders = [random.permutation(len(test)) for _ in range(5)]
        shuffled = [
            np.mean([log_loss(y[test], model.predict_proba(table)) for table in tables])
            for tables in ([rows.assign(**{c: rows[c].values[o]}) for o in orders] for c in X)
        ]
        rise = np.array(shuffled) - log_loss(y[test], model.predict_proba(rows))
        shap = np.abs(model.predict(rows, pred_contrib=True)[:, :-1]).mean(axis=0)
        counted = [model.booster_.feature_importance(kind) for kind in ("split", "gain")]
        expected.append(np.transpose([*counted, shap, rise]))
    np.testing.assert_allclose(report.measures, np.mean(expected, axis=0), rtol=1e-5, atol=1e-12)
    spread = report.table[[f"{name}_std" for name in report.measures]]
    np.testing.assert_allclose(spread, np.std(expected, axis=0, ddof=1), rtol=1e-5, atol=1e-12)
    np.testing.assert_array_equal(report.ranks, stats.rankdata(-report.measures, "min", axis=0))


def test_verdicts_name_the_stand_ins_and_admit_doubt(report):
    assert report.table["verdict"].tolist() == ["replaceable"] * 2 + ["needed", "no_evidence"]
    assert report.groups["features"].tolist() == [["A", "B"]]
    assert report.table["stand_ins"].tolist() == [["B"], ["A"], [], []]
    assert "B can stand in" in report.sentences[0] and "not proof" in report.sentences[3]


def test_the_quoted_scores_come_from_the_held_out_rows(report):
    X, y = true_twins(0, rows=1000)
    out = np.isin(np.arange(1000), report.held_out)
    assert "C" in report.keep and "D" not in report.keep
    for columns, score in [(list(X), report.full_score), (report.keep, report.keep_score)]:
        model = small().fit(X.loc[~out, columns], y[~out])
        assert score == pytest.approx(-log_loss(y[out], model.predict_proba(X.loc[out, columns])))


def test_held_out_rows_take_no_part_in_choosing_keep(report):
    X, y = true_twins(0, rows=1000)
    X.iloc[report.held_out] = np.random.RandomState(0).randn(len(report.held_out), 4)
    spoiled = fi.audit(small(), X, y, random_state=0)
    assert spoiled.margin == report.margin
    # All the rows may put a feature back, but then the report says so.
    assert spoiled.keep == ["A", "B", "C"] and report.keep == ["A", "C"] and not report.notes
    assert any(note.startswith(("B stayed", "A and B stayed")) for note in spoiled.notes)
    assert spoiled.keep_score < report.keep_score - 0.5


def test_the_same_seed_gives_the_same_report_on_more_jobs(report):
    again = fi.audit(small(), *true_twins(0, rows=1000), n_jobs=2, random_state=0)
    assert again.table.equals(report.table) and repr(again) == repr(report)


def test_the_fits_are_counted_and_not_repeated():
    fits = []

    class Counted(LGBMClassifier):
        def fit(self, X, y):
            fits.append((tuple(X), tuple(X.index)))
            return super().fit(X, y)

    found = fi.audit(small(Counted), *abcd(rows=400), n_jobs=1, random_state=0)
    assert len(fits) == found.n_fits - 10  # the rest are constant predictions
    assert len(set(fits)) >= len(fits) - 1  # the kept set may have been tried on the last fold


@pytest.mark.parametrize("n_groups", [5, 20])
@pytest.mark.parametrize("cv", [5, GroupKFold(5)])
def test_no_group_crosses_any_split(cv, n_groups):
    groups = np.arange(200) % n_groups
    made = plan(Problem(small(LGBMRegressor), *rents(rows=200), groups=groups, random_state=0), cv)
    out = set(groups[made.folds[-1].test])
    assert len(made.inner) >= 4 and "keeping each of" in made.description
    for fold in made.inner:
        train, test = set(groups[fold.train]), set(groups[fold.test])
        assert not (train & test or train & out or test & out)


@pytest.mark.parametrize("cv", [TimeSeriesSplit(4), list(TimeSeriesSplit(4).split(range(200)))])
def test_time_only_runs_forward(cv):
    made = plan(Problem(small(LGBMRegressor), *rents(rows=200)), cv)
    assert made.folds[-1].test.tolist() == list(range(160, 200))
    assert all(f.train.max() < f.test.min() and f.test.max() < 160 for f in made.inner)
    assert len(set(made.bundle[40:])) == 20 and "in time order" in made.description


def test_weak_features_that_matter_together_are_kept():
    random = np.random.RandomState(0)
    X = random.randn(500, 13)
    y = 2 * X[:, 0] + 0.3 * X[:, 1:].sum(axis=1) + 0.5 * random.randn(500)
    model = small(LGBMRegressor).set_params(n_estimators=40, num_leaves=3)
    found = fi.audit(model, X, y, random_state=0)
    assert (found.table["verdict"] != "needed").sum() >= 6
    assert len(found.keep) >= 9


def test_a_model_no_better_than_a_constant_drops_nothing():
    X, y = abcd(rows=300)
    found = fi.audit(small(), X, np.random.RandomState(0).permutation(y), random_state=0)
    assert found.keep == list(X) and "no better than a constant" in found.summary[0]


def test_segments_that_cannot_be_scored_are_named():
    X, y = abcd(rows=600)
    segments = np.where((y == 1) & (X["D"] > 0), "one class", "mixed")
    segments[:4] = "tiny"
    by_auc, by_loss = (
        fi.audit(small(), X, y, segments=segments, scoring=scoring, random_state=0)
        for scoring in ("roc_auc", None)
    )
    assert by_auc.untested_segments == ["one class", "tiny"]
    assert by_loss.untested_segments == ["tiny"] and "tiny" in by_loss.summary[-1]
    assert by_auc.segments.loc[("mixed", "group 1"), "costs"]


def towns():
    """Three classes, a town that tells its region, and gaps."""
    random = np.random.RandomState(0)
    town = random.randint(0, 6, 600)
    X = pd.DataFrame(
        {
            "floor area": random.randn(600),
            "town": pd.Categorical(np.array(list("abcdef"))[town]),
            "region": pd.Categorical(np.array(list("xyz"))[town % 3]),
        }
    )
    y = np.digitize(X["floor area"] + 2 * (town % 3 == 1) + 0.2 * random.randn(600), [0, 1.5])
    X.loc[::25, "floor area"] = np.nan
    return X, y


@pytest.mark.parametrize(
    ("model", "gain"),
    [
        (XGBClassifier(n_estimators=10, max_depth=3, enable_categorical=True), "total_gain"),
        (small(), "total_gain"),
        (CatBoostClassifier(15, 0.5, 3, cat_features=[1, 2]), "prediction_values_change"),
    ],
)
def test_each_library_with_categories_gaps_and_three_classes(model, gain):
    found = fi.audit(model, *towns(), n_jobs=1, random_state=0)
    assert list(found.measures) == ["split_count", gain, "shap", "permutation"]
    assert found.table.loc["floor area", "verdict"] == "needed"
    assert found.groups["features"].tolist() == [["town", "region"]]
    assert found.groups["costs"].all() and {"town", "region"} & set(found.keep)


def test_other_kinds_of_data_and_score():
    X, y = abcd(rows=400)
    options = {"cv": 3, "random_state": 0}

    def numbers(report):
        return report.measures.assign(cost=report.table["cost"])

    expected = numbers(fi.audit(small(), X, y, scoring="accuracy", **options))
    for data, labels, scoring in [
        (sparse.csr_matrix(X), y, "accuracy"),
        (X.set_axis([3, 2, 1, 0], axis=1), np.array(["no", "yes"])[y], "accuracy"),
        (X.to_numpy(), y, lambda model, X, y: model.score(X, y)),
    ]:
        found = fi.audit(small(), data, labels, scoring=scoring, **options)
        np.testing.assert_allclose(numbers(found), expected, atol=1e-12)


def test_a_class_that_some_test_rows_lack():
    X, y = abcd(rows=300)
    y[:4] = 2
    found = fi.audit(small(), X, y, random_state=0)
    assert np.isfinite(found.measures).all(axis=None) and found.groups["costs"].all()


def test_a_single_feature():
    X, y = abcd(rows=300)
    found = fi.audit(small(), X[["A"]], y, random_state=0)
    assert found.keep == ["A"] and found.table["verdict"].tolist() == ["needed"]
    assert "Related features" not in found._repr_html_()


def test_association_by_kind_of_column():
    random = np.random.RandomState(0)
    x, level = random.randn(5000), random.randint(0, 4, 5000)
    blurred = np.where(random.rand(5000) < 0.5, level, random.randint(0, 4, 5000))
    X = pd.DataFrame(
        {
            "x": x,
            "falls with x": np.exp(-x - 0.3 * random.randn(5000)),
            "code": level,
            "blurred": blurred.astype(str),
            "set by code": np.array([0, 9, 6, 3])[level] + random.randn(5000),
            "id": np.arange(5000).astype(str),
            "constant": 1.0,
        }
    )
    found = associations(X, {2})
    assert found[0, 1] == pytest.approx(-stats.spearmanr(x, X["falls with x"]).statistic)
    cramer = stats.contingency.association(pd.crosstab(level, blurred).to_numpy())
    assert cramer - 0.002 < found[2, 3] < cramer
    assert find_clusters(found) == [[0, 1], [2, 4]]
    assert find_clusters(associations(X, set())) == [[0, 1]]  # as a number, the code has no order


X100, Y100 = abcd(rows=100)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": X100[:20], "y": Y100[:20]}, "too few rows for the folds"),
        ({"X": X100[:3], "y": [0, 1, 0]}, "cannot be split"),
        ({"y": np.zeros(100)}, "only one class"),
        ({"y": np.append(Y100[1:], np.nan)}, "y has 1 gaps"),
        ({"estimator": LGBMRegressor(), "y": np.ones(100)}, "only one value"),
        ({"X": X100 * 0}, "constant"),
        ({"segments": ["a", "b"]}, "segments has shape"),
        ({"cv": list(KFold(2).split(Y100))}, "more splits"),
        ({"feature_groups": [["A", "B"], ["B", "C"]]}, "'B' is in"),
        ({"feature_groups": {"C": ["A", "B"]}}, "both a feature group and a column"),
        ({"X": sparse.eye(2000, 30_000), "y": np.arange(2000) % 2}, "takes up to 2,000"),
        ({"X": sparse.eye(200_000, 1000), "y": np.arange(200_000) % 2}, "100,000 rows or fewer"),
        ({"X": X100.set_axis(pd.to_datetime([None, *range(99)]))}, "no time"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(fi.HandCalcError, match=message):
        fi.audit(**{"estimator": small(), "X": X100, "y": Y100} | change)
