"""What a translation has to keep of its English passage."""

import re
from collections import Counter

from .code import BLANK

_KEPT = {
    "formulas": re.compile(r"\$[^$]+\$"),
    "code spans": re.compile(r"`[^`]+`"),
    "links": re.compile(r"\]\([^)]+\)"),
    "blanks": BLANK,
}
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
# Japanese writes in digits what English spells out.
_SPELLED = {
    "0": "zero",
    "3": "three third triple",
    "4": "four quarter april",
    "5": "five fifth may",
    "6": "six june",
    "7": "seven july",
    "8": "eight",
    "9": "nine",
    "10": "ten",
    "11": "eleven",
    "12": "twelve",
    "16": "sixteen",
    "20": "twent",
    "30": "thirty",
    "50": "fifty",
    "60": "sixty",
    "100": "hundred",
    "1,000": "thousand",
}


def differences(english: str, translated: str) -> list[str]:
    """How the numbers, formulas, code spans, links and table cells of the two differ."""
    found = []
    if english.startswith("|") and english.count("|") != translated.count("|"):
        found.append("the number of table cells")
    for kind, pattern in _KEPT.items():
        ours, theirs = set(pattern.findall(english)), set(pattern.findall(translated))
        if ours != theirs:
            found.append(f"{kind}: {sorted(ours ^ theirs)}")
        english, translated = pattern.sub(" ", english), pattern.sub(" ", translated)
    if numbers := changed_numbers(english, translated):
        found.append(f"numbers: {numbers}")
    return found


def changed_numbers(english: str, translated: str) -> list[str]:
    """The numbers that are lost, and those that the English gives neither in digits nor in words.

    1 and 2 may be added freely, since English has so many words for them: a, each, both, a pair.
    """
    ours, theirs = Counter(_NUMBER.findall(english)), Counter(_NUMBER.findall(translated))
    allowed = {"1", "2"}
    for number, words in _SPELLED.items():
        if any(re.search(rf"\b{word}", english, re.IGNORECASE) for word in words.split()):
            allowed.add(number)
    return sorted((ours - theirs).keys() | (theirs.keys() - ours.keys() - allowed))
