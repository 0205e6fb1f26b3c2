"""The one exception, and the limits past which a model is refused."""

from collections.abc import Iterable
from traceback import walk_tb

MAX_FILE_BYTES = 2 * 1024**3
MAX_DEPTH = 5_000
MAX_NODES = 100_000_000
MAX_FEATURES = 20_000_000
MAX_OUTPUTS = 100_000
MAX_CATEGORY_BYTES = 1024**3


class HandCalcError(ValueError):
    """A refusal. The message names the cause and the way out.

    Examples
    --------
    >>> import fi_handcalc as fi
    >>> try:
    ...     fi.load(42)
    ... except fi.HandCalcError as refusal:
    ...     print(isinstance(refusal, ValueError))
    ...
    True
    """


def damaged(problem: str) -> HandCalcError:
    return HandCalcError(f"The model is damaged or cut off: {problem}. Save or copy it again.")


def no_trees() -> HandCalcError:
    return HandCalcError("The model has no trees. Train it for at least one round.")


def diverged() -> HandCalcError:
    return HandCalcError(
        "The model holds a value that is not a finite number, as happens when training diverges. "
        "Check y for extreme values, or lower the learning rate, and train again."
    )


def only_known(parts: Iterable[Iterable[str]], known: str, where: str) -> None:
    """Refuse a field that is not among the words of `known`: it might change what a tree says."""
    if unknown := set().union(*parts) - set(known.split()):
        raise HandCalcError(
            f"The model has a field that is not known here, {min(unknown)[:60]!r} in {where}, and "
            "skipping it could give wrong numbers. If the file was not edited, its library is "
            "newer than this package: upgrade fi-handcalc, or train with an older version."
        )


def within_limit(amount: int, limit: int, unit: str) -> int:
    """Return `amount`, or refuse it before anything of that size is built."""
    if amount > limit:
        raise HandCalcError(
            f"The model has {amount:,} {unit}, past the limit of {limit:,}. "
            "Check that it is the right file, or train a smaller model."
        )
    return amount


def cannot_replay(cause: str) -> HandCalcError:
    return HandCalcError(
        f"This model's training cannot be replayed: {cause}. "
        "`splits` and `importances` read the stored gains and covers instead."
    )


def packages_behind(error: BaseException) -> list[str]:
    """The package of each call, from where an error was caught down to where it was raised."""
    frames = (frame for frame, _ in walk_tb(error.__traceback__))
    return [frame.f_globals.get("__name__", "").partition(".")[0] for frame in frames]
