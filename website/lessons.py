"""Adapt a lesson for a reader who cannot run it. The conventions are in docs/contributing.md."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from . import exercises, figures
from .edition import ADDRESS, Edition, raw


def as_page(path: Path, edition: Edition) -> NotebookNode:
    """The notebook that Sphinx renders."""
    notebook = nbformat.read(path, as_version=4)
    figures.add_to(notebook, path.name[:2], edition)
    cells = [cell for cell in notebook.cells if "claims" not in cell.metadata.get("tags", [])]
    for above, cell in zip([cells[0], *cells], cells, strict=False):
        if cell.cell_type == "markdown":
            for pattern, replacement in edition.words["rewordings"]:
                cell.source = re.sub(pattern, replacement, cell.source)
        elif exercises.NAME.search(cell.source):
            exercises.replace(above, cell, edition)
        elif cell.metadata.get("jupyter", {}).get("source_hidden"):
            _fold(cell, edition)
    _add_below_title(cells[0], edition.render("needs-page.md", file=path.name))
    notebook.cells = _with_guesses_hidden(cells, edition)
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
    _add_below_title(notebook.cells[0], edition.render("needs-notebook.md"))
    return notebook


def _add_below_title(first: NotebookNode, line: str) -> None:
    title, rest = first.source.split("\n", 1)
    first.source = f"{title}\n\n{line}\n{rest}"


def _fold(cell: NotebookNode, edition: Edition) -> None:
    """Fold the code. A set-up cell shows its first comment, which may name what it defines."""
    label = edition.words["page"]["code"]
    if "setup" in cell.metadata.get("tags", []):
        label = cell.source.splitlines()[0].removeprefix("# ").replace("`", "")
    cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input"]
    cell.metadata.mystnb = {"code_prompt_show": label, "code_prompt_hide": label}


def _with_guesses_hidden(cells: list[NotebookNode], edition: Edition) -> list[NotebookNode]:
    """Fold away the code that follows each guess, and the one text cell after that."""
    words = edition.words["page"]
    opening = f'<details class="reveal guess"><summary>{words["reveal"]}</summary>'
    result, hiding = [], False
    for cell in cells:
        result.append(cell)
        if cell.cell_type != "markdown":
            continue
        if hiding:
            result.append(new_markdown_cell(raw("</details>")))
        hiding = words["guess"] in cell.source
        if hiding:
            result.append(new_markdown_cell(raw(opening)))
    return result
