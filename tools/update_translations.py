"""Bring the Japanese catalogues up to date with the English text, and list what needs doing.

A changed passage keeps its old translation, marked fuzzy, which the edition does not use.
"""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import nbformat
from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from fi_handcalc.translation.agreement import differences
from fi_handcalc.translation.catalogues import FEEDBACK, file_of
from fi_handcalc.translation.code import translated_code
from fi_handcalc.translation.edition import translate_cells
from fi_handcalc.translation.prose import translated_markdown

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT))  # website/ is not installed
from website import words  # noqa: E402

TEACHING = ROOT / "fi_handcalc" / "teaching"
PAGES = ["cheat-sheet", "glossary", "questions", "install", "instructors"]


def english() -> Iterator[tuple[str, list[str]]]:
    """Each catalogue's name, and its passages in the order of reading."""
    found: list[str] = []

    def note(passage: str) -> str:
        found.append(passage)
        return passage

    for path in sorted(ROOT.glob("notebooks/*.ipynb")):
        found = []
        translate_cells(nbformat.read(path, as_version=4), note)
        exercises = TEACHING / "exercises" / f"lesson_{path.name[:2]}.py"
        if exercises.exists():
            translated_code(exercises.read_text("utf-8"), note, comments=False)
        yield path.name[:2], found
    for page in PAGES:
        found = []
        translated_markdown((ROOT / "docs" / f"{page}.md").read_text("utf-8"), note)
        yield page, found
    found = []
    words.offer_all(note)
    yield words.CATALOGUE, found
    said = [
        extract_from_dir(folder, keywords={"say": None}) for folder in (TEACHING, ROOT / "tools")
    ]
    yield FEEDBACK, [str(message) for _, _, message, _, _ in chain(*said)]


def updated(name: str, passages: list[str]) -> Catalog:
    template = Catalog()
    for passage in passages:
        template.add(passage).flags.clear()  # a % in prose is no Python format
    catalogue = Catalog("ja", project="fi-handcalc", version="ja", msgid_bugs_address="none")
    catalogue.last_translator, catalogue.language_team = "a language model", "none"
    catalogue.fuzzy = False
    if file_of(name, "ja").exists():
        with file_of(name, "ja").open("rb") as file:
            catalogue = read_po(file)
    catalogue.update(template, update_creation_date=False)
    return catalogue


def faults(catalogue: Catalog) -> Iterator[str]:
    for message in catalogue:
        passage, translation = str(message.id), str(message.string or "")
        if passage and (message.fuzzy or not translation):
            yield f"to translate: {passage[:70]}"
        elif passage:
            for difference in differences(passage, translation):
                yield f"{difference}, in: {passage[:50]}"


def save(name: str, catalogue: Catalog) -> None:
    catalogue.header_comment = "# The Japanese edition of fi-handcalc, written by a language model."
    with file_of(name, "ja").open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True)


def main() -> None:
    for name, passages in english():
        if name in sys.argv[1:] or len(sys.argv) == 1:
            catalogue = updated(name, passages)
            save(name, catalogue)
            for fault in faults(catalogue):
                print(f"{name}.po: {fault}")


if __name__ == "__main__":
    main()
