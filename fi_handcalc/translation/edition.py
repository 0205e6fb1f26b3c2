"""A lesson, its exercises or a page in another language."""

import linecache
import re
from functools import cache
from pathlib import Path
from typing import Any

import nbformat

from .catalogues import catalogue, file_of
from .code import translated_code
from .prose import Translate, anchor, headings, translated_markdown

# Said at the top of each translated lesson and page.
NOTICE = {"ja": "*この日本語版は、英語版をもとに言語モデルが書いたものです。*"}
_IMPORT = "from fi_handcalc.teaching import"


def translator(name: str, language: str) -> Translate:
    texts = catalogue(name, language)
    return lambda english: texts.get(english, english)


def translate_cells(notebook: nbformat.NotebookNode, translate: Translate) -> None:
    for cell in notebook.cells:
        translated = translated_code if cell.cell_type == "code" else translated_markdown
        cell.source = translated(cell.source, translate)


def lesson_in(language: str, path: Path) -> nbformat.NotebookNode:
    """The lesson without outputs, since those of the file are English."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    if language != "en":
        translate_cells(notebook, translator(path.stem, language))
        for cell in notebook.cells:
            # The same teaching aids, from the module that makes them speak this language.
            cell.source = cell.source.replace(
                _IMPORT, f"from fi_handcalc.teaching.{language} import"
            )
            cell.source = _relinked(cell.source, path, language)
        notebook.cells[0].source = _with_notice(notebook.cells[0].source, language)
    return notebook


def page_in(language: str, path: Path) -> str:
    """The Markdown page. One that has no catalogue stays English."""
    text = path.read_text("utf-8")
    if language == "en":
        return text
    if (generated := file_of(path.stem, language).with_suffix(".md")).exists():  # the solutions
        text = _with_notice(generated.read_text("utf-8"), language)
    elif file_of(path.stem, language).exists():
        text = _with_notice(translated_markdown(text, translator(path.stem, language)), language)
    return _relinked(text, path, language)


@cache
def module_in(language: str, path: Path, package: str, lesson: str) -> dict[str, Any]:
    """Run a lesson's file of exercises with its text translated, and return what it defines."""
    source = translated_code(path.read_text("utf-8"), translator(lesson, language), comments=False)
    label = f"<{path.name} in {language}>"
    linecache.cache[label] = (len(source), None, source.splitlines(True), label)  # for inspect
    names: dict[str, Any] = {"__name__": label, "__package__": package}
    exec(compile(source, label, "exec"), names)
    return names


def _with_notice(text: str, language: str) -> str:
    title, rest = text.split("\n", 1)
    return f"{title}\n\n{NOTICE[language]}\n{rest}"


def _relinked(text: str, path: Path, language: str) -> str:
    """Point each link to a section at that section's translated heading."""

    def relink(link: re.Match[str]) -> str:
        target = path.parent / link[1] if link[1] else path
        if not file_of(target.stem, language).exists():
            return link[0]
        translate = translator(target.stem, language)
        anchors = {anchor(each): anchor(translate(each)) for each in headings(_prose(target))}
        return f"]({link[1]}#{anchors[link[2]]})"

    return re.sub(r"\]\(([\w./-]*)#([\w-]+)\)", relink, text)


def _prose(path: Path) -> str:
    if path.suffix == ".md":
        return path.read_text("utf-8")
    cells = nbformat.read(path, as_version=4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
