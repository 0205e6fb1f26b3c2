"""Read a learner's answer, however they spelled it."""

import re
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np

# A Japanese keyboard gives ー for a minus sign, and 。 for a decimal point.
_AS_TYPED = str.maketrans("−ー。", "--.", " _")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_NUMBER = re.compile(r"[+-]?(\d+/\d+|(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?)", re.IGNORECASE)


def numbers_meant(attempt: Any, *, share: bool) -> list[float]:
    """The numbers that `attempt` can stand for, or none if it is not one number.

    A `share` may be given out of 1 or out of 100, and a percentage with or without its sign.
    """
    if isinstance(attempt, tuple):  # Python reads 7,188 as (7, 188)
        attempt = ",".join(map(str, attempt))
    attempt = _unwrapped(attempt)
    if isinstance(attempt, Real | Decimal) and not isinstance(attempt, bool):
        attempt = str(attempt)
    if not isinstance(attempt, str):
        return []

    text = normalize("NFKC", attempt).translate(_AS_TYPED)
    percent, text = text.endswith("%"), text.removesuffix("%")
    text = text.replace(",", "" if _THOUSANDS.fullmatch(text) else ".")
    if not _NUMBER.fullmatch(text):
        return []
    try:
        number = float(Fraction(text))
    except (ZeroDivisionError, OverflowError, ValueError):
        return []
    return [number, number / 100] if share or percent else [number]


def name_meant(attempt: Any) -> str | None:
    """A name or a letter without its case, brackets or quotes. None if it is not text."""
    attempt = _unwrapped(attempt)
    if not isinstance(attempt, str):
        return None
    words = normalize("NFKC", attempt).casefold().replace("_", " ").strip(" ()[].'\"`")
    return " ".join(words.split())


def _unwrapped(attempt: Any) -> Any:
    """The one value inside a list, an array or a Series that holds no other."""
    if isinstance(attempt, list | set) and len(attempt) == 1:
        return next(iter(attempt))
    if hasattr(attempt, "__array__") and np.size(attempt) == 1:
        return np.asarray(attempt).item()
    return attempt
