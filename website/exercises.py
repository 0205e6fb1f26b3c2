"""Put a form and a folded solution in place of an exercise's cell."""

import re
from numbers import Real
from typing import Any

from markdown_it import MarkdownIt
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from fi_handcalc.teaching import Exercise, FunctionExercise, exercise

from .edition import Edition, raw

NAME = re.compile(r'exercise\("(.+?)"\)')
CHOICE = re.compile(r"^- \((\w)\) (.+)$", re.MULTILINE)
# An exercise whose name starts so has a number or a name for its answer, but takes code to solve.
NEED_PYTHON = ("06.stumps", "09.without_b", "09.as_a_pair", "15.")


def replace(question: NotebookNode, cell: NotebookNode, edition: Edition) -> None:
    """Turn `cell` into text. If `question` ends in choices, they move out of it onto buttons."""
    (name,) = NAME.findall(cell.source)
    task = exercise(name)
    rules = marking(task) if isinstance(task, Exercise) else None
    choices = {}
    if rules:
        choices = {k: MarkdownIt().renderInline(v) for k, v in CHOICE.findall(question.source)}
        question.source = CHOICE.sub("", question.source)
    opening = edition.render(
        "exercise.html",
        name=name,
        rules=rules,
        choices=choices,
        is_function=isinstance(task, FunctionExercise),
        needs_python=rules and name.startswith(NEED_PYTHON),
    )
    cell.clear()
    cell.update(
        new_markdown_cell(f"{raw(opening)}\n\n{task.solution()}\n\n{raw('</details></div>')}")
    )


def marking(task: Exercise) -> dict[str, Any] | None:
    """What marking.js needs: each attempt that has a verdict of its own, in Python's order."""
    known = [task.answer, *task.mistakes]
    if isinstance(task.answer, str):
        names = [{"name": name, "verdict": task.verdict(name)} for name in known]
        return {"kind": "name", "known": names, "otherwise": task.verdict("?")}
    if not isinstance(task.answer, Real):
        return None
    allowances = [(float(number), task.allowance(float(number))) for number in known]
    coarser = [round(float(task.answer), fewer) for fewer in range(task.decimals or 0)]
    allowances += [(number, 0) for number in coarser if number]
    numbers = [
        {"number": number, "allowance": allowance, "verdict": task.verdict(number)}
        for number, allowance in allowances
    ]
    otherwise = task.verdict(1e99)
    return {"kind": "number", "share": task.share, "known": numbers, "otherwise": otherwise}
