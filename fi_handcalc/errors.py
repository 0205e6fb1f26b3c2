"""The one exception, and the limits past which a model is refused."""

MAX_FILE_BYTES = 2 * 1024**3
MAX_DEPTH = 5_000
MAX_NODES = 100_000_000
MAX_FEATURES = 20_000_000
MAX_OUTPUTS = 100_000
MAX_CATEGORY_BYTES = 1024**3


class HandCalcError(ValueError):
    """A refusal. The message names the cause and the way out."""


def damaged(problem: str) -> HandCalcError:
    return HandCalcError(f"The model is damaged or cut off: {problem}. Save or copy it again.")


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
