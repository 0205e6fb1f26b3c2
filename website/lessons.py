"""Adapt a lesson for a reader who cannot run it. The conventions are in docs/contributing.md.

A translated lesson has the cells of the English one, so the English wording says which is which.
"""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from fi_handcalc.translation.edition import translator
from fi_handcalc.translation.prose import translated_markdown
from fi_handcalc.workshop.lessons import name_in

from . import exercises, figures, words
from .edition import ADDRESS, Edition, below_title, raw

QUESTION, GUESS, TRY_IT = "**Question:**", "**Guess first.**", "**Try it.**"
HEAD = re.compile(r"^\*\*.+?\*\*")  # any of those, in any language


def as_page(path: Path, edition: Edition) -> NotebookNode:
    """The notebook that Sphinx renders."""
    notebook = nbformat.read(path, as_version=4)
    english = _in_english(path)
    _reword(notebook, path, edition)
    figures.add_to(notebook, english, path.name[:2], edition)
    cells = [cell for cell in notebook.cells if "claims" not in cell.metadata.get("tags", [])]
    for above, cell in zip([cells[0], *cells], cells, strict=False):
        if cell.cell_type == "markdown":
            continue
        if exercises.NAME.search(cell.source):
            exercises.replace(above, cell, edition)
        elif cell.metadata.get("jupyter", {}).get("source_hidden"):
            _fold(cell, edition)
    needs = edition.render("needs-page.md", file=name_in(edition.language, path))
    cells[0].source = below_title(cells[0].source, needs)
    guesses = {cell.id for cell in english.cells if GUESS in cell.source}
    notebook.cells = _with_guesses_hidden(cells, guesses, edition)
    return notebook


def as_download(path: Path, edition: Edition) -> NotebookNode:
    """The notebook to run alone: it says what it needs, and its links lead to the site."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        else:
            link = r"\]\(([\w./-]+)\.(?:md|ipynb)\b"
            cell.source = re.sub(link, rf"]({ADDRESS}notebooks/\1.html", cell.source)
    first = notebook.cells[0]
    first.source = below_title(first.source, edition.render("needs-notebook.md"))
    return notebook


def question(path: Path, edition: Edition) -> str:
    """The question that the lesson opens with."""
    opening = words.passages_of(_in_english(path).cells[0].source)
    (passage,) = [each for each in opening if each.startswith(QUESTION)]
    text = HEAD.sub("", translator(path.stem, edition.language)(passage)).strip()
    return text[0].upper() + text[1:]


def _in_english(path: Path) -> NotebookNode:
    english: NotebookNode = nbformat.read(words.LESSONS / path.name, as_version=4)
    return english


def _reword(notebook: NotebookNode, path: Path, edition: Edition) -> None:
    """Replace the passages that speak of a notebook, and link each experiment to the install."""
    english, translate = _in_english(path), translator(path.stem, edition.language)
    reworded = words.rewordings(english)
    try_it = edition.words["page"]["try_it"].format(route=edition.route)
    for original, cell in zip(english.cells, notebook.cells, strict=True):
        if cell.cell_type != "markdown":
            continue
        cell.source = translated_markdown(cell.source, str)  # which joins up wrapped lines
        for passage in words.passages_of(original.source):
            old = translate(passage)
            new = edition.translate(reworded[passage]) if passage in reworded else old
            if passage.startswith(TRY_IT):
                new = HEAD.sub(try_it, new)
            cell.source = cell.source.replace(old, new)


def _fold(cell: NotebookNode, edition: Edition) -> None:
    """Fold the code. A set-up cell shows its first comment, which may name what it defines."""
    label = edition.words["page"]["code"]
    if "setup" in cell.metadata.get("tags", []):
        label = cell.source.splitlines()[0].removeprefix("# ").replace("`", "")
    cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input"]
    cell.metadata.mystnb = {"code_prompt_show": label, "code_prompt_hide": label}


def _with_guesses_hidden(
    cells: list[NotebookNode], guesses: set[str], edition: Edition
) -> list[NotebookNode]:
    """Fold away the code that follows each guess, and the one text cell after that."""
    opening = f'<details class="reveal guess"><summary>{edition.words["page"]["reveal"]}</summary>'
    result, hiding = [], False
    for cell in cells:
        result.append(cell)
        if cell.cell_type != "markdown":
            continue
        if hiding:
            result.append(new_markdown_cell(raw("</details>")))
        hiding = cell.id in guesses
        if hiding:
            result.append(new_markdown_cell(raw(opening)))
    return result
