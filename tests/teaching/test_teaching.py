import os
import subprocess
import sys
import xml.etree.ElementTree as ET
from io import BytesIO

import numpy as np
import pandas as pd
import pygraphviz
import pytest
from matplotlib import rcParams
from matplotlib.image import imread
from models import data, estimator, every_library, fitted

import fi_handcalc as fi
from fi_handcalc.teaching import bars, check, claim, draw_tree, rank_chart, ranking
from fi_handcalc.teaching.pictures import labels, stacked_rows
from fi_handcalc.teaching.trees import render, tree_dot


@pytest.mark.parametrize(
    ("by_hand", "library"),
    [
        (1, 2),
        (1.001, 1.0),
        (np.nan, np.nan),
        ([], []),
        ([1, 1], 1),
        ("A > B", "B > A"),
        ({"a": 1}, {"a": 1, "b": 2}),
        (pd.Series({"a": 1, "b": 2}), pd.Series({"b": 1, "a": 2})),
    ],
)
def test_check_raises_on_a_difference(by_hand, library):
    with pytest.raises(AssertionError, match="✗"):
        check("it", by_hand, library)


def test_check_lines_labels_up(capsys):
    check("it", pd.Series({"a": 1, "b": 2, "unused": 0}), {"b": 2.0, "a": 1.0}, decimals=0)
    assert capsys.readouterr().out.split() == "✓ it a b unused by hand 1 2 0 library 1 2 0".split()


def test_check_prints_on_a_japanese_console():
    code = "from fi_handcalc.teaching import check; check('家賃', 1, 1)"
    env = os.environ | {"PYTHONIOENCODING": "cp932"}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, check=True)
    assert done.stdout.decode("cp932").strip() == "? 家賃: by hand 1, library 1"


@pytest.mark.parametrize("error", [AssertionError, KeyError, IndexError, ValueError])
def test_a_false_claim_tells_a_learner_and_fails_when_strict(error, capsys, monkeypatch):
    monkeypatch.delenv("FI_HANDCALC_STRICT", raising=False)
    with claim("A leads"):
        raise error
    assert capsys.readouterr().out.endswith("no longer holds: A leads.\n")

    monkeypatch.setenv("FI_HANDCALC_STRICT", "1")
    with pytest.raises(AssertionError, match="A leads"), claim("A leads"):
        raise error


@every_library
def test_a_rows_path_is_highlighted(library):
    model, X, _ = fitted(library, categories=True)
    graph = pygraphviz.AGraph(string=tree_dot(fi.load(model), 0, row=X[:1], max_depth=6))
    marked = [node for node in graph.nodes() if node.attr["penwidth"]]
    assert len([edge for edge in graph.edges() if edge.attr["penwidth"]]) == len(marked) - 1
    one_tree = fi.load(model, rounds=1)
    leaf = fi.predict_margin(one_tree, X[:1])[0] - one_tree.intercept[0]
    assert sum(f"leaf {leaf:.5g}" in node.attr["label"] for node in marked) == 1
    assert draw_tree(model, row=X[:1]).png.startswith(b"\x89PNG")


def test_a_lightgbm_leaf_shows_its_child_number_unless_told_not_to():
    model = fi.load(fitted("lightgbm")[0])
    assert "L0 (child −1)<br/>" in tree_dot(model, 0, max_depth=10)
    plain = tree_dot(model, 0, max_depth=10, child_numbers=False)
    assert "L0<br/>" in plain and "child" not in plain


@pytest.mark.parametrize("name", ['<b>"x" & y</b>', r"\N \G\n", "]", "$a_$ $\\b$", "&amp; 家賃"])
def test_names_stay_text(name):
    X, y = data()
    model = fi.load(
        estimator("catboost", iterations=1, depth=1).fit(X[["a"]].set_axis([name], axis=1), y)
    )
    svg = render(tree_dot(model, 0), "svg")
    texts = [text.text.replace("\xa0", " ") for text in ET.fromstring(svg).findall(".//{*}text")]
    assert any(text.startswith(f"{name} ≤") for text in texts), texts
    for plot in (bars, rank_chart):
        assert name in plot(fi.importances(model), title=name).alt


def test_a_ranking_shows_ties():
    assert ranking(pd.Series({"A": 1, "B": 3, "C": 1, "D": 0})) == "B > A = C > D"


LONG_NAMES = [
    *(f"monthly_spend_on_groceries_{city}" for city in ("tokyo", "osaka")),
    *(
        f"過去三十日間における一人あたり平均購入金額の前年同月比（{city}）"
        for city in ("東京", "大阪")
    ),
    *(f"{'x' * 80}{middle}{'x' * 80}" for middle in "ab"),
]


def test_long_names_stay_different():
    assert len(set(labels(LONG_NAMES))) == len(LONG_NAMES)
    assert [label.replace("\n", "") for label in labels(LONG_NAMES[:4])] == LONG_NAMES[:4]


def test_a_long_label_makes_only_its_own_row_taller():
    places, height = stacked_rows(["one\ntwo\nthree", "A", "B"], least=0.4)
    assert places == pytest.approx([0.36, 0.92, 1.32])
    assert height == pytest.approx(1.52)


@pytest.mark.filterwarnings("error")  # matplotlib warns of a missing glyph or a collapsed layout
@pytest.mark.parametrize("plot", [bars, rank_chart])
def test_long_and_japanese_names_draw_whole(plot, caplog):
    family = list(rcParams["font.family"])
    table = pd.DataFrame(np.arange(24).reshape(6, 4), LONG_NAMES, LONG_NAMES[:4])
    pixels = imread(BytesIO(plot(table, title="特徴量の重要度 " * 12).png))
    assert (pixels[[0, -1]] == 1).all() and (pixels[:, [0, -1]] == 1).all(), "cut off at an edge"
    assert caplog.records == []
    assert rcParams["font.family"] == family


def test_a_tree_draws_japanese_letters():
    """Without a font for them, every letter would be the same empty box."""
    dumps = [
        f"0:[{name}<1] yes=1,no=2,missing=1\n\t1:leaf=0\n\t2:leaf=1"
        for name in ("一" * 8, "鬱" * 8)
    ]
    light, heavy = ((imread(BytesIO(draw_tree([d]).png))[..., :3] < 0.3).sum() for d in dumps)
    assert heavy > 1.1 * light


def test_a_picture_saves_as_png_only(tmp_path):
    picture = bars(pd.Series({"A": 1}), title="A")
    picture.save(tmp_path / "chart.png")
    assert imread(tmp_path / "chart.png").ndim == 3
    with pytest.raises(fi.HandCalcError, match="png"):
        picture.save(tmp_path / "chart.svg")
