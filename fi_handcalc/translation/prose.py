"""Translate Markdown, a passage at a time: a paragraph, a heading, a list item or a table row."""

import re
from collections.abc import Callable, Iterator
from unicodedata import east_asian_width

Translate = Callable[[str], str]

_MARKER = re.compile(r"((?:> ?)*\s*(?:#+ |- |\d+\. )?)(.*)")
_FENCE = re.compile(r"(?:> ?)*\s*(```|\$\$$)")


def translated_markdown(text: str, translate: Translate) -> str:
    """`text` with each passage put through `translate`. Code and formulas stay as they are."""
    lines = []
    for marker, passage in _passages(text):
        has_words = re.search(r"[A-Za-z]{2}", passage)
        lines.append(marker + (translate(passage) if has_words else passage))
    return "\n".join(lines)


def _passages(text: str) -> Iterator[tuple[str, str]]:
    """What to keep, such as a bullet, and the text after it, with wrapped lines joined up."""
    fenced, marker, passage = False, None, ""
    for line in text.split("\n"):
        is_fence = bool(_FENCE.match(line))
        start, rest = _MARKER.findall(line)[0]
        continues = passage and rest and not start.strip("> ") and not rest.startswith("|")
        if continues and not is_fence:
            passage += " " + rest
            continue
        if marker is not None:
            yield marker, passage
        marker, passage = (line, "") if fenced or is_fence else (start, rest)
        fenced ^= is_fence
    yield marker or "", passage


def headings(text: str) -> list[str]:
    return [passage for marker, passage in _passages(text) if passage and marker.startswith("#")]


def anchor(heading: str) -> str:
    """What follows the # in a link to this heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def width(text: str) -> int:
    """How many Latin letters wide `text` is. A Japanese character counts as two."""
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
