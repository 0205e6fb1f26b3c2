"""Compare a number worked out by hand with the library's, and guard what the text says of it."""

import os
import sys
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from ..translation.catalogues import say
from ..translation.prose import width

_LABELLED = pd.Series | Mapping


def _paired(one: Any, other: Any) -> tuple[Any, Any]:
    """Line labelled values up. A feature that one side leaves out counts as 0, as in get_score."""
    if isinstance(one, _LABELLED) and isinstance(other, _LABELLED):
        one, other = pd.Series(one), pd.Series(other)
        labels = one.index.append(other.index).unique()
        return one.reindex(labels, fill_value=0), other.reindex(labels, fill_value=0)
    return one, other


def same(one: Any, other: Any, tolerance: float) -> bool:
    """Equal, or as numbers within `tolerance` of the largest value of `other`."""
    one, other = (np.squeeze(np.asarray(each)) for each in _paired(one, other))
    if one.shape != other.shape or one.size == 0:
        return False
    if one.dtype.kind not in "fiub" or other.dtype.kind not in "fiub":
        return bool(one.tolist() == other.tolist())
    error = np.abs(one.astype(float) - other.astype(float))
    return bool((error <= tolerance * np.abs(other.astype(float)).max()).all())


def _side_by_side(one: Any, other: Any, sides: tuple[str, str], decimals: int) -> str:
    ours, theirs = np.ravel(one), np.ravel(other)
    if {ours.dtype.kind, theirs.dtype.kind} in ({"f", "i"}, {"f", "u"}):
        ours, theirs = ours.astype(float), theirs.astype(float)
    rows, size = dict(zip(sides, (ours, theirs), strict=True)), len(theirs)
    if isinstance(one, pd.Series) and len(one) == size:
        rows = {"": one.index.to_numpy(str)} | rows
        if size > 8:  # do not spend the few columns on unused features
            rows = {side: row[(ours != 0) | (theirs != 0)] for side, row in rows.items()}
    shown = size if size <= 8 else 6
    rows = {side: row[:shown] for side, row in rows.items()}
    cells = {
        side: [f"{v:z.{decimals}f}" if isinstance(v, float) else str(v) for v in row.tolist()]
        for side, row in rows.items()
    }
    if size == 1 == len(ours):
        return ": " + ", ".join(f"{side} {cells[side][0]}" for side in sides)
    widest = max((width(cell) for row in cells.values() for cell in row), default=0)
    lines = [" " + say("({n:,} values)", n=size) if size > shown else ""]
    for side, row in cells.items():
        lines.append(_padded(side, 11) + "".join(_padded(cell, widest + 2) for cell in row))
    return "\n".join(lines)


def _padded(text: str, columns: int) -> str:
    return " " * (columns - width(text)) + text


def check(
    what: str,
    by_hand: Any,
    library: Any,
    *,
    sides: tuple[str, str] | None = None,
    tolerance: float = 1e-5,
    decimals: int = 2,
) -> None:
    """Show a value worked out by hand beside the library's, and raise if they differ.

    Parameters
    ----------
    what
        A few words that name the value.
    by_hand, library
        Numbers, text, arrays, Series or dicts. Labelled values are matched by label, and a label
        that one side leaves out counts as 0.
    sides
        Names for the two, if they are something else.
    tolerance
        The difference allowed, as a share of the largest value. The default allows for float32.
    decimals
        How many to print.

    Returns
    -------
    None
        It prints the two sides, or raises AssertionError with them.

    Examples
    --------
    >>> from fi_handcalc.teaching import check
    >>> check("rows", 508 + 1289, 1797)
    ✓ rows: by hand 1797, library 1797
    """
    sides = sides or (say("by hand"), say("library"))
    by_hand, library = _paired(by_hand, library)
    agree = same(by_hand, library, tolerance)
    text = what + _side_by_side(by_hand, library, sides, decimals if agree else 8)
    if not agree:
        raise AssertionError(f"✗ {text}")
    # A console that has no tick, such as a Japanese one on Windows, shows a question mark.
    encoding = sys.stdout.encoding or "utf-8"
    print(f"✓ {text}".encode(encoding, "replace").decode(encoding))


def tell(sentences: str) -> None:
    """Print in lines that fit a notebook, which would otherwise break them in mid-word."""
    for line in sentences.split("\n"):
        print(textwrap.fill(line, 90, break_long_words=False, break_on_hyphens=False))


@contextmanager
def claim(text: str) -> Iterator[None]:
    """Guard a claim that a lesson's text makes, with the assertions inside the block.

    A learner who changes a setting may make the claim false, and then reads one sentence. With
    FI_HANDCALC_STRICT=1 in the environment, as in the course's own tests, it raises instead.

    Parameters
    ----------
    text
        The claim, worded to follow a colon.

    Returns
    -------
    context manager
        It is silent while the claim holds.

    Examples
    --------
    >>> from fi_handcalc.teaching import claim
    >>> with claim("the children share the root's rows"):
    ...     assert 508 + 1289 == 1797
    ...
    """
    try:
        yield
    except (AssertionError, LookupError, ValueError) as error:  # a node may no longer even exist
        if os.environ.get("FI_HANDCALC_STRICT") == "1":
            raise AssertionError(f"This claim of the text no longer holds: {text}.") from error
        tell(say("With these settings, one claim of the text no longer holds: {text}.", text=text))
