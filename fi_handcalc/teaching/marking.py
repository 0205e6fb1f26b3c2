"""Mark a learner's answer or function, and show the solution when it is asked for."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..translation.catalogues import say
from .checks import same, tell
from .spelling import name_meant, numbers_meant


@dataclass(frozen=True, repr=False)
class Markdown:
    """Text that a notebook formats."""

    text: str

    def _repr_markdown_(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text


class _Marked(ABC):
    @abstractmethod
    def verdict(self, attempt: Any) -> str:
        """The sentence that `check` prints."""

    @abstractmethod
    def solution(self) -> str:
        """The answer and its working, in Markdown."""

    def check(self, attempt: Any, *, show_solution: bool = False) -> Markdown | None:
        """Say whether `attempt` is untried, wrong or right. It never raises."""
        verdict = self.verdict(attempt)
        if not show_solution or verdict != _untried():
            tell(verdict)
        return Markdown(self.solution()) if show_solution else None


class Exercise(_Marked):
    """A question whose answer is a number or a name.

    Parameters
    ----------
    answer
        The right answer.
    hint
        What to say to a wrong one.
    mistakes
        Likely wrong answers, each with a hint of its own.
    working
        How to reach the answer, in Markdown.
    by_hand
        What that working comes to, where `answer` is from a library. They must agree.
    decimals
        How many decimals the question asks for. Whatever rounds alike is right.
    tolerance
        A further allowance, as a share of the answer, for inputs that were themselves rounded.
    share
        Whether the answer is a share of 1, which may then be given as a percentage.

    Examples
    --------
    >>> from fi_handcalc.teaching import Exercise
    >>> rows = Exercise(answer=4 * 1797, hint="Count again.", mistakes={3594: "Two trees."})
    >>> rows.check(...)
    Not tried yet. Replace the three dots with your answer, and run the cell again.
    >>> rows.check(3594)
    Not yet. Hint: Two trees.
    >>> rows.check("7,188")
    Right.
    """

    def __init__(
        self,
        *,
        answer: Any,
        hint: str,
        mistakes: Mapping[Any, str] | None = None,
        working: str = "",
        by_hand: Any = None,
        decimals: int | None = None,
        tolerance: float | None = None,
        share: bool = False,
    ) -> None:
        self.answer, self.hint, self.mistakes = answer, hint, dict(mistakes or {})
        self.working, self.decimals, self.share = working, decimals, share
        if tolerance is None:
            tolerance = 1e-3 if decimals is None else 0
        self.tolerance = tolerance
        if by_hand is not None:
            self.confirm(by_hand)

    def confirm(self, solution: Any) -> None:
        """Silent, unless the lesson's own solution is wrong."""
        if self.verdict(solution) != say("Right."):
            raise AssertionError(f"The solution gives {solution!r}, not {self.answer!r}.")

    def solution(self) -> str:
        """The answer, and then the working."""
        answer = self.answer
        if self.decimals is not None:
            answer = f"{answer:,.{self.decimals}f}".replace("-", "−")
        return say("**Answer: {answer}.** {working}", answer=answer, working=self.working)

    def verdict(self, attempt: Any) -> str:
        """The sentence that `check` prints."""
        if attempt is ... or (isinstance(attempt, str) and attempt == "..."):
            return _untried()
        if isinstance(self.answer, Real) and not numbers_meant(attempt, share=self.share):
            return say(
                "Not yet. The answer is one number, and this is {kind}.", kind=_kind(attempt)
            )
        if isinstance(self.answer, str) and name_meant(attempt) is None:
            kind = _kind(attempt)
            return say(
                "Not yet. The answer is a name or a letter in quotes, not {kind}.", kind=kind
            )
        if self._matches(attempt, self.answer):
            return say("Right.")
        for mistake, hint in self.mistakes.items():
            if self._matches(attempt, mistake):
                return say("Not yet. Hint: {hint}", hint=hint)
        if self._is_rounded_too_far(attempt):
            return say(
                "Nearly. Keep more digits: the question asks for {n} decimal(s).", n=self.decimals
            )
        return say("Not yet. Hint: {hint}", hint=self.hint)

    def allowance(self, number: float) -> float:
        """How far an attempt may be from `number`, and still mean it."""
        rounding = 0 if self.decimals is None else 0.5 * 10**-self.decimals
        return rounding + max(self.tolerance, 1e-9) * abs(number)

    def _matches(self, attempt: Any, target: Any) -> bool:
        if isinstance(target, str):
            return name_meant(attempt) == name_meant(target)
        if isinstance(target, Real):
            number, meant = float(target), numbers_meant(attempt, share=self.share)
            return any(abs(each - number) <= self.allowance(number) for each in meant)
        return _agrees(attempt, target, self.tolerance)

    def _is_rounded_too_far(self, attempt: Any) -> bool:
        coarser = [round(float(self.answer), fewer) for fewer in range(self.decimals or 0)]
        return any(each and each in coarser for each in numbers_meant(attempt, share=self.share))


@dataclass(frozen=True)
class Case:
    """One input for a learner's function: in words, as arguments, and what should come out."""

    words: str
    arguments: tuple[Any, ...]
    expected: Any


class FunctionExercise(_Marked):
    """A question whose answer is a function.

    Parameters
    ----------
    answer
        A function that passes every case.
    cases
        The inputs to try, each a ``Case`` of words, arguments and the expected result.
    hint, working
        As for `Exercise`.
    mistakes
        Functions that are likely to be written in its place, each with a hint of its own.

    Examples
    --------
    >>> from fi_handcalc.teaching.marking import Case, FunctionExercise
    >>> cases = [Case("a gain", (3,), 3), Case("a loss", (-2,), 2)]
    >>> FunctionExercise(answer=abs, cases=cases, hint="Mind the sign.").check(lambda x: x)
    Not yet. For a loss, your function gives -2, and it should give 2. Hint: Mind the sign.
    """

    TOLERANCE = 1e-4  # the libraries' own answers are rounded to float32

    def __init__(
        self,
        *,
        answer: Callable[..., Any],
        cases: Iterable[Case],
        hint: str,
        mistakes: Mapping[Callable[..., Any], str] | None = None,
        working: str = "",
    ) -> None:
        self.answer, self.cases, self.hint = answer, list(cases), hint
        self.mistakes, self.working = dict(mistakes or {}), working

    def solution(self) -> str:
        """The working, and then the function."""
        return f"{self.working}\n\n```python\n{_as_taught(self.answer)}\n```"

    def verdict(self, attempt: Any) -> str:
        """The sentence that `check` prints."""
        if not callable(attempt):
            kind = _kind(attempt)
            return say(
                "Not yet. Pass the function itself, without brackets, not {kind}.", kind=kind
            )
        results = []
        for case in self.cases:
            arguments = copy.deepcopy(case.arguments)
            try:
                results.append(attempt(*arguments))
            except Exception as error:
                return _not_yet(_failure(case, error), self.hint)
            if results[-1] is ...:
                return _untried()
            if results[-1] is None:
                return say("Not yet. Your function gives nothing back. End it with `return`.")
            if not all(map(_unchanged, arguments, case.arguments)):
                return say(
                    "Not yet. Your function changes the table that it is given. Copy it first."
                )
        for case, result in zip(self.cases, results, strict=True):
            if not _agrees(result, case.expected, self.TOLERANCE):
                return _not_yet(_difference(case, result), self._hint_for(results))
        return say("Right, on all {n} inputs.", n=len(self.cases))

    def _hint_for(self, results: list[Any]) -> str:
        """The hint of the likely mistake that gives these very results, or else the usual one."""
        for mistake, hint in self.mistakes.items():
            theirs = [mistake(*copy.deepcopy(case.arguments)) for case in self.cases]
            pairs = zip(results, theirs, strict=True)
            if all(_agrees(*pair, self.TOLERANCE) for pair in pairs):
                return hint
        return self.hint


class WrittenExercise(_Marked):
    """A question whose answer is a few sentences. Only what they mention can be checked.

    `mentions` leads from each word that a good answer uses to a description of it that gives
    nothing away. `working` is a model answer.
    """

    def __init__(self, *, mentions: Mapping[str, str], working: str) -> None:
        self.mentions, self.working = mentions, working

    def solution(self) -> str:
        """The model answer."""
        return self.working

    def verdict(self, attempt: Any) -> str:
        """The sentence that `check` prints."""
        if attempt is ... or (isinstance(attempt, str) and not attempt.strip(" .\n")):
            return _untried()
        if (text := name_meant(attempt)) is None:
            return say("Not yet. The answer is text in quotes, not {kind}.", kind=_kind(attempt))
        absent = [what for word, what in self.mentions.items() if str(name_meant(word)) not in text]
        if absent:
            return say("Not yet. Name {absent}.", absent="; ".join(absent))
        return say("It names all that it should. For what it says, compare it with the solution.")


def _agrees(attempt: Any, target: Any, tolerance: float) -> bool:
    try:
        if isinstance(attempt, pd.DataFrame) and isinstance(target, pd.DataFrame):
            attempt, target = attempt.sort_index(axis=1), target.sort_index(axis=1)
            if attempt.equals(target):  # which, unlike numbers, allows for missing values
                return True
        return same(attempt, target, tolerance)
    except (ValueError, TypeError):  # an attempt that is not even the right kind of thing
        return False


def _unchanged(now: Any, before: Any) -> bool:
    return not isinstance(before, pd.DataFrame) or before.equals(now)


def _untried() -> str:
    return say("Not tried yet. Replace the three dots with your answer, and run the cell again.")


def _not_yet(what_happened: str, hint: str) -> str:
    return say("Not yet. {what_happened} Hint: {hint}", what_happened=what_happened, hint=hint)


def _failure(case: Case, error: Exception) -> str:
    named = f"{type(error).__name__}: {error}"
    text = say("For {case}, your function stops with {error}.", case=case.words, error=named)
    if isinstance(error, NameError):
        text += " " + say("If that name comes from the lesson, run the cells above first.")
    return text


def _difference(case: Case, result: Any) -> str:
    if isinstance(case.expected, Real):
        got = f"{float(result):.6g}" if isinstance(result, Real) else _kind(result)
        right = f"{float(case.expected):.6g}"
    else:  # a table, on lines of its own
        got, right = f"\n{result}\n", f"\n{case.expected}\n"
    return say(
        "For {case}, your function gives {got}, and it should give {right}.",
        case=case.words,
        got=got,
        right=right,
    )


def _kind(thing: Any) -> str:
    kind = type(thing).__name__
    if isinstance(thing, str):
        return say("the text {text}", text=repr(thing[:40]))
    if isinstance(thing, pd.Series | pd.DataFrame | np.ndarray):
        return say("a whole {kind} of {n:,} values", kind=kind, n=thing.size)
    if thing is None or isinstance(thing, Real):
        return f"{thing}"
    return say("a function") if callable(thing) else say("a {kind}", kind=kind)


def _as_taught(function: Callable[..., Any]) -> str:
    """A function's source without its type annotations, as the lessons write theirs."""
    _, body = inspect.getsource(function).split(":\n", 1)
    parameters = ", ".join(inspect.signature(function).parameters)
    return f"def {function.__name__}({parameters}):\n{body.rstrip()}"
