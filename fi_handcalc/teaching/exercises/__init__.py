"""The answers, hints and solutions of the lessons' exercises, in a file for each lesson.

They are kept out of the notebooks, where GitHub would show them. Each is worked out afresh from
the lesson's original settings, so it holds whatever the learner has changed or not yet run.
Learners' copies call them by name, so a released name stays.
"""

from functools import cache
from pathlib import Path

from ...errors import HandCalcError
from ...translation.catalogues import language
from ...translation.edition import module_in
from ..marking import Exercise, FunctionExercise, WrittenExercise


def exercise(name: str) -> Exercise | FunctionExercise | WrittenExercise:
    """One of the course's exercises.

    Parameters
    ----------
    name
        The lesson's number and the exercise's name, as in its cell.

    Returns
    -------
    exercise
        Its ``check(attempt)`` prints a verdict, and its ``solution()`` gives the working.

    Examples
    --------
    >>> from fi_handcalc.teaching import exercise
    >>> exercise("00.in_use").check(4)
    Right.
    """
    return _made(name, language())


@cache
def _made(name: str, language: str) -> Exercise | FunctionExercise | WrittenExercise:
    lesson, _, short_name = name.partition(".")
    path = Path(__file__).parent.joinpath(f"lesson_{lesson}.py")
    names = module_in(language, path, __name__, lesson) if path.is_file() else {}
    if short_name not in names:
        raise HandCalcError(
            f"There is no exercise {name!r}. Restore the cell's last line, or upgrade fi-handcalc."
        )
    return names[short_name]()
