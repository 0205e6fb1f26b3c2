import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pygraphviz
import pytest
from models import data, estimator, every_library, fitted

import fi_handcalc as fi
from fi_handcalc.teaching import Exercise, bars, check, draw_tree, rank_chart, ranking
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


def test_an_exercise_never_raises_at_a_learner(capsys):
    exercise = Exercise(answer=np.array([1.0, 2.0]), hint="Look again.")
    for attempt in (None, "text", [1, [2]], len, [1, ...], 1, pd.DataFrame()):
        exercise.check(attempt)
        assert capsys.readouterr().out == "Not yet. Hint: Look again.\n"
    exercise.confirm([1, 2])
    assert capsys.readouterr().out == ""
    with pytest.raises(AssertionError):
        exercise.confirm([2, 1])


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


@pytest.mark.parametrize("name", ['<b>"x" & y</b>', r"\N \G\n", "]", "$a_$ $\\b$", "&amp; 家賃"])
def test_names_stay_text(name):
    X, y = data()
    model = fi.load(
        estimator("catboost", iterations=1, depth=1).fit(X[["a"]].set_axis([name], axis=1), y)
    )
    svg = render(tree_dot(model, 0), "svg")
    texts = [text.text.replace("\xa0", " ") for text in ET.fromstring(svg).findall(".//{*}text")]
    assert any(text.startswith(f"{name} ≤") for text in texts), texts
    if name.isascii():
        for plot in (bars, rank_chart):
            assert name in plot(fi.importances(model), title=name).alt


def test_a_ranking_shows_ties():
    assert ranking(pd.Series({"A": 1, "B": 3, "C": 1, "D": 0})) == "B > A = C > D"
