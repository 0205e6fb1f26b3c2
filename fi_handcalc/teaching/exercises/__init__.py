"""The answers, hints and solutions of the lessons' exercises, in a file for each lesson.

They are kept out of the notebooks, where GitHub would show them. Each is worked out afresh from
the lesson's original settings, so it holds whatever the learner has changed or not yet run.
Learners' copies call them by name, so a released name stays.
"""

from functools import cache
from importlib import import_module

from ...errors import HandCalcError
from ..marking import Exercise, FunctionExercise, WrittenExercise


@cache
def exercise(name: str) -> Exercise | FunctionExercise | WrittenExercise:
    """One of the course's exercises, by its lesson and its name.

    >>> exercise("00.in_use").check(4)
    Right.
    """
    lesson, _, short_name = name.partition(".")
    try:
        make = getattr(import_module(f".lesson_{lesson}", __name__), short_name)
    except (ModuleNotFoundError, AttributeError) as error:
        raise HandCalcError(
            f"There is no exercise {name!r}. Restore the cell's last line, or upgrade fi-handcalc."
        ) from error
    return make()
