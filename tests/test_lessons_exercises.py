"""Every exercise of the course: its solution is right, and its likely mistakes are wrong."""

import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from lessons import LESSONS, complaints, exercise_names, read, run, tagged
from nbformat.v4 import new_code_cell

import fi_handcalc as fi
from fi_handcalc.teaching import FunctionExercise, exercise
from fi_handcalc.teaching.marking import WrittenExercise

NAMES = [name for path in LESSONS for name in exercise_names(read(path))]


@pytest.mark.parametrize("name", NAMES)
def test_the_solution_as_shown_is_right(name):
    solution = exercise(name).solution()
    assert len(exercise(name).working.split()) >= 15
    if isinstance(exercise(name), FunctionExercise):
        scope = {"np": np, "pd": pd, "permutations": permutations}  # what the lessons import
        exec(re.search(r"```python\n(.*)```", solution, re.DOTALL)[1], scope)
        shown = scope[exercise(name).answer.__name__]
    elif isinstance(exercise(name), WrittenExercise):
        assert exercise(name).verdict(solution).startswith("It names all")
        assert exercise(name).verdict("Ship it.").startswith("Not yet")
        return
    else:
        shown = re.match(r"\*\*Answer: (.+?)\.\*\*", solution)[1]
    assert exercise(name).verdict(shown).startswith("Right")


@pytest.mark.parametrize("name", [name for name in NAMES if name != "15.advice"])
def test_each_likely_mistake_gets_its_own_hint(name):
    mistakes = exercise(name).mistakes
    assert mistakes
    for mistake, hint in mistakes.items():
        verdict = exercise(name).verdict(mistake)
        assert verdict.startswith("Not yet") and verdict.endswith(f"Hint: {hint}")


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_an_exercise_runs_with_no_cell_above_it(path, capsys):
    for cell in tagged(read(path), "exercise"):
        exec(cell.source, {})
        assert capsys.readouterr().out.startswith("Not tried yet")


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_decimals_in_a_question_are_those_of_its_working(path):
    lesson = read(path)
    for cell, name in zip(tagged(lesson, "exercise"), exercise_names(lesson), strict=True):
        question = lesson.cells[lesson.cells.index(cell) - 1].source.split("**Exercise")[1]
        given = re.findall(r"\d+\.\d+", question)
        assert [number for number in given if number not in exercise(name).solution()] == [], name


def test_the_cases_solutions_run_in_its_notebook(tmp_path):
    lesson = read(LESSONS[15])
    solutions = "".join(exercise(name).solution() for name in exercise_names(lesson))
    pasted = [new_code_cell(code) for code in re.findall(r"```python\n(.*?)```", solutions, re.S)]
    lesson.cells += pasted
    assert complaints(run(lesson, tmp_path)) == []
    assert len(pasted) == 6 and all(cell.outputs for cell in pasted)


def test_a_mistyped_name_is_refused():
    for name in ("03.gian", "99.gain", "gain"):
        with pytest.raises(fi.HandCalcError, match="no exercise"):
            exercise(name)
