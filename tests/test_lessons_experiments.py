"""A learner changes a setting in their own copy, and runs the lesson again."""

import subprocess

import nbformat
import pytest
from lessons import (
    LESSONS,
    NO_LONGER,
    ROOT,
    code_cells,
    complaints,
    invitations,
    printed,
    read,
    run,
    visible_cells,
)

from fi_handcalc.workshop.lessons import copy_course

INVITED = [(path.name[:2], dict([pair])) for path in LESSONS for pair in invitations(read(path))]
# Nobody invited these. Each changes several things at once.
UNINVITED = [
    ("01", {'"max_depth": 2': '"max_depth": 6', "num_boost_round=2": "num_boost_round=1"}),
    ("02", {'"max_depth": 2': '"max_depth": 1', '"eta": 0.1': '"eta": 1'}),
    ("03", {'"max_depth": 2': '"max_depth": 3', "num_boost_round=2": "num_boost_round=10"}),
    ("03", {'"max_depth": 2': '"max_depth": 1', '"reg_lambda": 1': '"reg_lambda": 0'}),
    ("04", {'"max_depth": 2': '"max_depth": 1', '"learning_rate": 0.1': '"learning_rate": 1'}),
    (
        "05",
        {'"depth": 3': '"depth": 6', '"iterations": 1': '"iterations": 9', "rents()": "rents(5)"},
    ),
    ("05", {'"depth": 3': '"depth": 1', '"learning_rate": 1': '"learning_rate": 0.3'}),
    (
        "06",
        {"shop(seed=0)": "shop(seed=7)", "model = fit(X, y)": "model = fit(X, y, n_estimators=8)"},
    ),
    ("07", {"n_estimators=1": "n_estimators=3", "learning_rate=1": "learning_rate=0.3"}),
    ("07", {"num_leaves=6": "num_leaves=2", '"rooms": 4': '"rooms": 9', "rents()": "rents(5)"}),
]
RELEASE = "f224bf6"


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my-lessons")
    copy_course(folder)
    return folder


def changed(folder, number, changes):
    (path,) = folder.glob(f"{number}_*.ipynb")
    lesson = read(path)
    for old, new in changes.items():
        (cell,) = (cell for cell in visible_cells(lesson) if old in cell.source)
        assert cell.source.count(old) == 1, old
        cell.source = cell.source.replace(old, new)
    return lesson


def text(lesson):
    return "\n".join(map(printed, code_cells(lesson)))


@pytest.mark.parametrize(("number", "changes"), INVITED + UNINVITED, ids=str)
def test_an_experiment_shows_a_new_result_and_nothing_raises(copy, number, changes):
    lesson = run(changed(copy, number, changes), copy)
    assert complaints(lesson) == []
    assert text(lesson) != text(read(LESSONS[int(number)]))


def test_a_false_claim_is_a_sentence_for_the_learner_and_a_failure_for_ci(copy):
    changes = {"seed = 21": "seed = 42"}
    shown = text(run(changed(copy, "00", changes), copy))
    assert shown.count(NO_LONGER) == 1
    assert "gain: A > C > B > D" in shown and "never first" not in shown

    ((cell, message),) = complaints(run(changed(copy, "00", changes), copy, strict=True))
    assert cell == "chart" and "C comes first on split count" in message


@pytest.mark.parametrize("path", LESSONS[:11], ids=lambda path: path.stem)
def test_a_copy_of_the_released_lesson_still_runs(path, tmp_path):
    command = ["git", "show", f"{RELEASE}:notebooks/{path.name}"]
    released = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    assert complaints(run(nbformat.reads(released.decode(), as_version=4), tmp_path)) == []
