"""The figures that respond to the reader, against the libraries' own numbers."""

import re

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from course import PHONE, lesson_page
from lightgbm import LGBMClassifier, LGBMRegressor
from playwright.sync_api import expect
from sklearn.model_selection import train_test_split

from fi_handcalc.teaching import datasets


def numbers(part):
    found = re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?", part.inner_text().replace("−", "-"))
    return [float(each) for each in found]


def test_each_threshold_has_the_gain_that_xgboost_finds(page, visit):
    X, y = datasets.digits()
    visit(lesson_page("03"))
    figure = page.locator(".responsive")
    figure.get_by_label("f28").tap()
    figure.get_by_role("slider").press("Home")
    for threshold in np.arange(16) + 0.5:
        yes = X[["f28"]] < threshold
        stump = xgb.train({"max_depth": 1, "base_score": 0.5}, xgb.DMatrix(yes, y), 1)
        expect(figure.get_by_role("status")).to_contain_text(f"f28 < {threshold} gains")
        gain = stump.get_score(importance_type="gain").get("f28", 0)  # it takes no losing split
        shown = numbers(figure.get_by_role("status"))[-1]
        assert max(shown, 0) == pytest.approx(gain, abs=0.02)
        sums = numbers(figure.get_by_role("row", name="yes side"))[:2]
        assert sums == [(0.5 - y[yes["f28"]]).sum(), yes["f28"].sum()]
        page.keyboard.press("ArrowRight")


def test_the_orders_average_to_lightgbms_shap_values(page, visit):
    model = LGBMRegressor(n_estimators=1, num_leaves=6, learning_rate=1, n_jobs=1, verbose=-1)
    flat = pd.DataFrame([{"area": 75, "rooms": 4, "age": 10}])
    shap = model.fit(*datasets.rents()).predict(flat, pred_contrib=True)[0, :3]
    visit(lesson_page("07"))
    figure = page.locator(".responsive")
    figure.get_by_role("radio").first.focus()
    credits = []
    for order in figure.locator("label").all_inner_texts():
        rows = figure.locator("tr:has(.bar) th").all_inner_texts()
        assert [row.split()[0] for row in rows] == order.strip().split(" → ")
        credits.append([numbers(figure.get_by_role("row", name=f"{name} ="))[-1] for name in flat])
        page.keyboard.press("ArrowRight")
    assert len(credits) == 6 and credits[0] != credits[-1]
    assert np.mean(credits, axis=0) == pytest.approx(shap, abs=0.005)


def test_the_twins_flip_with_the_seed_and_the_noise(page, visit):
    page.set_viewport_size(PHONE)
    visit(lesson_page("09"))
    figure = page.locator(".responsive")
    seed, noise = (figure.get_by_role("slider", name=name) for name in ("Seed", "Noise"))

    def shown_as_lightgbm_has_it(X, y):
        X, _, y, _ = train_test_split(X, y, test_size=0.3, random_state=42)
        booster = LGBMClassifier(random_state=42, n_jobs=1, verbose=-1).fit(X, y).booster_
        gains = pd.Series(booster.feature_importance("gain"), X.columns).nlargest(4)
        expect(figure.get_by_role("status")).to_contain_text(" > ".join(gains.index))
        assert numbers(figure.get_by_role("table", name="gain")) == gains.round().tolist()
        return gains.index[0]

    assert shown_as_lightgbm_has_it(*datasets.abcd(21)) == "B"
    seed.press("ArrowRight")
    assert shown_as_lightgbm_has_it(*datasets.abcd(22)) == "A"
    seed.press("ArrowLeft")
    noise.tap(position={"x": noise.bounding_box()["width"] - 5, "y": 20})
    assert shown_as_lightgbm_has_it(*datasets.abcd(21, b_noise=1)) == "A"
    figure.get_by_label("true twins").tap()
    shown_as_lightgbm_has_it(*datasets.true_twins(21, noise=1))
