"""All that the site itself says. It is written in `en/`, and translated by the catalogue `site`."""

import re
import tomllib
from pathlib import Path
from typing import Any

import nbformat

from fi_handcalc.translation.prose import Translate, translated_markdown

CATALOGUE = "site"
ENGLISH = Path(__file__).parent / "en"
LESSONS = Path(__file__).parents[1] / "notebooks"
_WORDS = tomllib.loads((ENGLISH / "words.toml").read_text("utf-8"))
_REWORDINGS = _WORDS.pop("rewordings")


def labels(translate: Translate) -> dict[str, dict[str, Any]]:
    """The tables of words.toml."""

    def translated(text: str | list[str]) -> str | list[str]:
        return translate(text) if isinstance(text, str) else [translate(each) for each in text]

    return {
        name: {key: translated(text) for key, text in table.items()}
        for name, table in _WORDS.items()
    }


def texts(translate: Translate) -> dict[str, str]:
    """The Markdown templates, by name. A line such as {.start} or {% include %} is no text."""
    found = {}
    for path in sorted(ENGLISH.glob("*.md")):
        parts = re.split(r"(?m)^(\{[.%].*\n)", path.read_text("utf-8"))
        parts[::2] = [translated_markdown(part, translate) for part in parts[::2]]
        found[path.name] = "".join(parts)
    return found


def passages_of(markdown: str) -> list[str]:
    found: list[str] = []

    def note(passage: str) -> str:
        found.append(passage)
        return passage

    translated_markdown(markdown, note)
    return found


def rewordings(lesson: nbformat.NotebookNode) -> dict[str, str]:
    """The English lesson's passages that speak of a notebook, and what a page says instead."""
    found = {}
    for cell in lesson.cells:
        for passage in passages_of(cell.source) if cell.cell_type == "markdown" else ():
            reworded = passage
            for pattern, replacement in _REWORDINGS:
                reworded = re.sub(pattern, replacement, reworded)
            if reworded != passage:
                found[passage] = reworded.strip()
    return found


def offer_all(translate: Translate) -> None:
    """Put everything that the catalogue must hold through `translate`."""
    texts(translate)
    labels(translate)
    for path in sorted(LESSONS.glob("*.ipynb")):
        for reworded in filter(None, rewordings(nbformat.read(path, as_version=4)).values()):
            translate(reworded)
