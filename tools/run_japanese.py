"""Build the Japanese edition in build/ja/, run its lessons, and require the English numbers.

Name lessons by number to run only those. The site is built from the result.
"""

import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import nbformat
from store_outputs import store_outputs

from fi_handcalc.translation.agreement import changed_numbers
from fi_handcalc.translation.edition import lesson_in, page_in

ROOT = Path(__file__).parents[1]
EDITION = ROOT / "build" / "ja"


def shown(cell: nbformat.NotebookNode) -> str:
    """A cell's output as text. A table's plain form wraps by its width, so its HTML is used."""
    texts = []
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        html = re.sub(r"<style.*?</style>|<.*?>", " ", data.get("text/html", ""), flags=re.DOTALL)
        texts.append(output.get("text") or html or data.get("text/plain", ""))
    return " ".join(texts)


def faults(english: Path, japanese: Path) -> Iterator[str]:
    pair = (nbformat.read(path, as_version=4).cells for path in (english, japanese))
    for original, cell in zip(*pair, strict=True):
        if any(output.get("name") == "stderr" for output in cell.get("outputs", [])):
            yield f"{english.name}, cell {cell.id}: a warning: {shown(cell)[:200]}"
        elif numbers := changed_numbers(shown(original), shown(cell)):
            yield f"{english.name}, cell {cell.id}: other numbers than in English: {numbers}"


def main() -> None:
    (EDITION / "notebooks").mkdir(parents=True, exist_ok=True)
    shutil.copytree(ROOT / "docs" / "images", EDITION / "docs" / "images", dirs_exist_ok=True)
    for page in ROOT.glob("docs/*.md"):
        (EDITION / "docs" / page.name).write_text(page_in("ja", page), "utf-8")
    found: list[str] = []
    for lesson in sorted(ROOT.glob("notebooks/*.ipynb")):
        if lesson.name[:2] in sys.argv[1:] or len(sys.argv) == 1:
            target = EDITION / "notebooks" / lesson.name
            nbformat.write(lesson_in("ja", lesson), target)
            store_outputs(target)
            found += faults(lesson, target)
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
