"""How an answer is marked, however it is spelled."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from fi_handcalc.teaching import Exercise, FunctionExercise
from fi_handcalc.teaching.marking import Case

COUNT = Exercise(answer=7188, decimals=0, hint="Count.", mistakes={3594: "Two trees."})
GAIN = Exercise(answer=1100.51, decimals=1, hint="Add.")
THIRD = Exercise(answer=1 / 3, decimals=2, share=True, hint="Divide.")
SMALL = Exercise(answer=-0.0035, decimals=3, hint="Subtract.")
FALL = Exercise(answer=0.476, decimals=2, hint="Subtract.")
NAME = Exercise(answer="noise_2", hint="Look.")
LETTER = Exercise(answer="A", hint="Look.", mistakes={"B": "It is a copy."})


@pytest.mark.parametrize(
    ("exercise", "attempts"),
    [
        (COUNT, [7188, 7188.0, (7, 188), "7,188", "7 188", "７１８８", np.int64(7188), [7188]]),
        (COUNT, [pd.Series([7188], ["f52"]), np.array([[7188]]), Decimal(7188), "7.188e3"]),
        (GAIN, [1100.5, 1100.51, (1, 100.5), "1,100.5", "1100,5", np.float32(1100.51)]),
        (THIRD, [1 / 3, 0.33, 0.333, "33%", "33.3 %", 33.3, 33, Fraction(1, 3), "1/3", "2/6"]),
        (SMALL, [-0.004, -0.003, -0.0035, "−0.0035", "ー０。００３５", "-.0035"]),
        (FALL, [0.48, 0.476, (0, 48), "48%"]),
        (NAME, ["noise_2", "Noise 2", " noise_2 ", ["noise_2"], pd.Index(["noise_2"])]),
        (LETTER, ["A", "a", "(a)", "a)", "a.", "Ａ", np.str_("A")]),
    ],
)
def test_ordinary_spellings_are_right(exercise, attempts):
    assert {exercise.verdict(attempt) for attempt in attempts} == {"Right."}


@pytest.mark.parametrize(
    ("exercise", "attempt", "reply"),
    [
        (COUNT, ..., "Not tried yet"),
        (LETTER, "...", "Not tried yet"),
        (COUNT, 7189, "Hint: Count."),
        (COUNT, 718800, "Hint: Count."),
        (COUNT, "3,594", "Hint: Two trees."),
        (LETTER, "b", "Hint: It is a copy."),
        (SMALL, 0.0035, "Hint: Subtract."),
        (FALL, 0.47, "Hint: Subtract."),
        (FALL, 0.5, "Keep more digits"),
        (COUNT, pd.Series([7188, 1]), "one number, and this is a whole Series of 2 values"),
        (COUNT, "many", "one number, and this is the text 'many'"),
        (COUNT, pd.Series([1]).sum, "one number, and this is a function"),
        (COUNT, None, "one number, and this is None"),
        (COUNT, np.nan, "one number, and this is nan"),
        (LETTER, 1, "a name or a letter in quotes"),
    ],
)
def test_a_wrong_answer_is_told_why(exercise, attempt, reply):
    assert reply in exercise.verdict(attempt)


@pytest.mark.parametrize("exercise", [COUNT, THIRD, LETTER, Exercise(answer=[1, 2], hint="Two.")])
def test_no_attempt_raises(exercise):
    odd = [[1, [2]], len, [1, ...], (), {}, {1: 2}, pd.DataFrame(), "", "1/0", "1e999", 10**400, 1j]
    assert all(exercise.verdict(attempt).startswith("Not yet") for attempt in odd)


def test_the_working_must_come_to_the_answer():
    with pytest.raises(AssertionError):
        Exercise(answer=2, by_hand=3, hint="")


def test_the_solution_shows_only_when_asked_for(capsys):
    exercise = Exercise(answer=7188, decimals=0, hint="Count.", working="Multiply.")
    assert exercise.check(1) is None
    assert capsys.readouterr().out == "Not yet. Hint: Count.\n"
    shown = exercise.check(..., show_solution=True)
    assert shown._repr_markdown_() == "**Answer: 7,188.** Multiply."
    assert capsys.readouterr().out == ""


def total(table: pd.DataFrame) -> float:
    return table["x"].sum()


TOTAL = FunctionExercise(
    answer=total,
    cases=[Case(f"{len(x)} rows", (pd.DataFrame({"x": x}),), sum(x)) for x in ([3], [1, 2])],
    hint="Add.",
    mistakes={lambda table: table["x"].mean(): "Not the mean."},
)


@pytest.mark.parametrize(
    ("attempt", "reply"),
    [
        (lambda table: sum(table.x), "Right, on all 2 inputs."),
        (lambda table: ..., "Not tried yet"),
        (lambda table: np.mean(table.x), "gives 1.5, and it should give 3. Hint: Not the mean."),
        (lambda table: table.x.max(), "For 2 rows, your function gives 2"),
        (lambda table: table.x * 2, "gives a whole Series"),
        (lambda table: None, "`return`"),
        (lambda table: table.pop("x").sum(), "Copy it first"),
        (lambda table: table["y"], "stops with KeyError"),
        (lambda: 3, "stops with TypeError"),
        (lambda table: eval("walk(table)"), "run the cells above"),
        (3, "Pass the function itself"),
    ],
)
def test_a_function_is_tried_on_every_case(attempt, reply):
    assert reply in TOTAL.verdict(attempt)


def test_a_function_is_shown_as_the_lessons_write_them():
    assert TOTAL.solution().endswith('def total(table):\n    return table["x"].sum()\n```')
