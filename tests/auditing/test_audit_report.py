"""The report's words, its chart and its saved page."""

import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier, LGBMRegressor

import fi_handcalc as fi
from fi_handcalc.auditing.words import ScoreWords, number
from fi_handcalc.teaching.datasets import abcd, rents

SMALL = {"n_estimators": 15, "num_leaves": 6, "learning_rate": 0.3}


@pytest.fixture(scope="module")
def report():
    X, y = rents(rows=400)
    X["noise"] = np.random.RandomState(1).randn(400)
    return fi.audit(LGBMRegressor(**SMALL), X, 1000 * y, random_state=0)


def parsed(html):
    """The names of all tags and attributes, and all the pieces of text."""
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(html)
    return tags, texts


def test_it_opens_with_the_decision_the_split_and_the_score(report):
    decision, verdicts, split, score, allowance, *_ = report.summary
    assert decision == "Keep 3 of 4 features: area, rooms and age. You can drop noise."
    assert verdicts.startswith("Needed: area") and repr(report).startswith(decision)
    assert "shuffled into 5 folds" in split and "assumes" in split
    assert score == "The score is mean squared error (lower is better)."
    assert f"{report.allowed_percent:.0f}% more mean squared error" in allowance
    assert report.allowed_percent == pytest.approx(25)  # the cap for a very accurate model


def test_it_speaks_no_jargon(report):
    words = " ".join([repr(report), *parsed(report._repr_html_())[1][1:]])
    assert not re.search(r"neg_|\de[+-]\d|margin|\bnan\b", words)


def test_numbers_in_words():
    assert [number(x) for x in (10123.4, 0.0012345, -2.5, 0)] == ["10,123", "0.00123", "-2.50", "0"]
    assert ScoreWords("neg_log_loss").change(0.05, -0.2) == "raises the log loss by 25%"
    assert ScoreWords("roc_auc").change(0.05, 0.9) == "lowers the AUC by 0.0500"
    assert ScoreWords("roc_auc").change(-0.05, 0.9) == "raises the AUC by 0.0500"


def test_the_saved_page_stands_alone(report, tmp_path):
    page = report.save(str(tmp_path / "監査.html")).read_text(encoding="utf-8")
    tags, texts = parsed(page)
    assert page.startswith("<!DOCTYPE html>") and not tags & {"script", "link", "href"}
    assert re.findall(r'src="(.{10})', page) == ["data:image"]
    assert {*report.summary, *report.sentences} <= set(texts)
    assert "The model: LGBMRegressor." in texts
    assert [path.name for path in tmp_path.iterdir()] == ["監査.html"]


def test_saving_over_another_kind_of_file_is_refused(report, tmp_path):
    (tmp_path / "data.csv").write_text("a,b")
    with pytest.raises(fi.HandCalcError, match="end in .html"):
        report.save(tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == "a,b"


def test_the_charts_can_be_saved(report, tmp_path):
    for chart in (report.cost_chart(), report.chart()):
        chart.save(tmp_path / "chart.png")
        assert (tmp_path / "chart.png").read_bytes() == chart.png
    share = 100 * report.table.loc["age", "cost"] / -report.cv_score
    assert f"age {number(share)} (needed)" in report.cost_chart().alt


def test_names_stay_text():
    names = ["<script>alert(1)</script>", "$x^$ & <b>", "' onload='x", "<i>" + "long " * 30 + "."]
    X, y = abcd(rows=400)
    segments = np.where(X["D"] > 0, "<u>up</u>", "down")
    found = fi.audit(
        CatBoostClassifier(5, 0.5, 2), X.set_axis(names, axis=1), y, segments=segments, n_jobs=1
    )
    tags, texts = parsed(found._repr_html_())
    assert "img" in tags and not tags & {"script", "b", "i", "u", "onload"}
    assert {*names, "<u>up</u>"} <= set(texts)


def test_a_classifier_that_is_too_sure_is_scored_by_auc_and_says_so():
    X, y = abcd(rows=400)
    y = np.where(np.random.RandomState(0).rand(400) < 0.25, 1 - y, y)
    model = LGBMClassifier(n_estimators=40, learning_rate=0.8)
    found = fi.audit(model, X, y, cv=3, random_state=0)
    assert found.scoring == "roc_auc" and "Log loss would mislead" in found.method[1]
    told = fi.audit(model, X, y, cv=3, scoring="neg_log_loss", random_state=0)
    assert told.scoring == "neg_log_loss" and told.margin == 0


def test_amounts_and_dates_that_were_read_as_text_are_never_advised_away():
    random = np.random.RandomState(0)
    age, spend, days = random.randn(400), random.uniform(1e3, 9e4, 400), random.randint(0, 900, 400)
    y = age + spend / 4e4 + days / 400 + 0.2 * random.randn(400)
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    text = {"spend": [f"{yen:,.0f}" for yen in spend], "signup": dates.strftime("%Y/%m/%d")}
    text["postcode"] = [f"{code:05}" for code in random.randint(0, 99999, 400)]
    X = pd.DataFrame(text).astype("category").assign(age=age)

    report = fi.audit(LGBMRegressor(**SMALL), X, y, random_state=0)
    assert report.keep == ["spend", "signup", "age"]
    assert "held as text in spend and signup" in report.decision[0]

    mended = fi.audit(LGBMRegressor(**SMALL), X.assign(spend=spend, signup=days), y, random_state=0)
    assert mended.table["verdict"].tolist() == ["needed", "needed", "no_evidence", "needed"]
    assert "as text" not in mended.decision[0]


def test_a_class_in_two_spellings_is_refused():
    X, y = abcd(rows=300)
    labels = np.where(y, "yes", "no").astype(object)
    labels[:2] = "Yes "
    with pytest.raises(fi.HandCalcError, match="both 'Yes ' and 'yes'"):
        fi.audit(LGBMClassifier(**SMALL), X, labels)


def test_a_rare_class_does_not_stop_a_model_that_has_no_lead():
    X, _ = abcd(rows=300)
    labels = np.random.RandomState(0).choice(["left", "stayed"], 300)
    labels[:2] = "paused"
    assert fi.audit(LGBMClassifier(**SMALL), X, labels, random_state=0).scoring == "neg_log_loss"
