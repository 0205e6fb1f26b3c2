"""The learner's copy: lessons without their outputs, and the reference pages in `docs/`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from ..translation.edition import lesson_in, page_in

# notebooks/ and docs/ are inside the package in a wheel, and beside it in a checkout.
_PACKAGE = Path(__file__).parents[1]
COURSE = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent


def lessons() -> list[Path]:
    return sorted(COURSE.glob("notebooks/*.ipynb"))


def copy_course(folder: Path, language: str = "en") -> list[Path]:
    """Give `folder` each file of the course that it lacks, and return those added."""
    added = []
    for name, content in _course_files(language):
        target = folder / name
        if not os.path.lexists(target):
            _write_whole(target, content)
            added.append(target)
    return added


def name_in(language: str, path: Path) -> str:
    """A translated file's name, such as glossary.ja.md, so that it can stand beside the English."""
    return path.name if language == "en" else f"{path.stem}.{language}{path.suffix}"


def _course_files(language: str) -> Iterator[tuple[Path, bytes]]:
    """Names and contents. The lessons move up to the top of the folder, and links follow them."""
    pages = sorted(COURSE.glob("docs/*.md"))

    def relinked(text: str) -> bytes:
        for path in [*lessons(), *pages]:
            link = rf"(\]\([\w./]*?)(?<!\w){re.escape(path.name)}"
            text = re.sub(link, rf"\g<1>{name_in(language, path)}", text)
        return text.replace("../docs/", "docs/").replace("](../notebooks/", "](../").encode()

    for lesson in lessons():
        yield (
            Path(name_in(language, lesson)),
            relinked(nbformat.writes(lesson_in(language, lesson))),
        )
    for page in pages:
        yield Path("docs", name_in(language, page)), relinked(page_in(language, page))
    for image in COURSE.glob("docs/images/*"):
        yield image.relative_to(COURSE), image.read_bytes()


def _write_whole(target: Path, content: bytes) -> None:
    """An interrupted run must leave no half file, which the next would keep as the learner's."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".copying-") as scratch:
        draft = Path(scratch, target.name)
        draft.write_bytes(content)
        draft.rename(target)
