"""The translations, which are gettext files, and the language that the teaching aids speak."""

from functools import cache
from pathlib import Path

from babel.messages.pofile import read_po

LANGUAGES = ("en", "ja")
FEEDBACK = "feedback"  # the catalogue of what the teaching aids themselves say

_spoken = "en"


def set_language(language: str) -> None:
    global _spoken
    _spoken = language


def language() -> str:
    return _spoken


def file_of(name: str, language: str) -> Path:
    """A page's catalogue has the page's name, and a lesson's has the lesson's number."""
    stem = name[:2] if name[:2].isdigit() else name
    return Path(__file__).parent / language / f"{stem}.po"


@cache
def catalogue(name: str, language: str) -> dict[str, str]:
    """The finished translations of one lesson or page, by their English text."""
    if language == "en":
        return {}
    with file_of(name, language).open("rb") as file:
        messages = read_po(file)
    return {str(m.id): str(m.string) for m in messages if m.id and m.string and not m.fuzzy}


def say(english: str, **values: object) -> str:
    """A sentence of feedback in the language being spoken, with its blanks filled in."""
    return catalogue(FEEDBACK, _spoken).get(english, english).format(**values)
