"""The learner's copy: lessons without their outputs, and the reference pages in `docs/`."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

# notebooks/ and docs/ are inside the package in a wheel, and beside it in a checkout.
_PACKAGE = Path(__file__).parents[1]
COURSE = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent


def lessons() -> list[Path]:
    return sorted(COURSE.glob("notebooks/*.ipynb"))


def copy_course(folder: Path) -> list[Path]:
    """Give `folder` each file of the course that it lacks, and return those added."""
    added = []
    for name, content in _course_files():
        target = folder / name
        if not os.path.lexists(target):
            _write_whole(target, content)
            added.append(target)
    return added


def _course_files() -> Iterator[tuple[Path, bytes]]:
    """Names and contents. The lessons move up to the top of the folder, and links follow them."""
    for lesson in lessons():
        yield Path(lesson.name), _without_outputs(lesson).replace("../docs/", "docs/").encode()
    for page in COURSE.glob("docs/*.md"):
        yield page.relative_to(COURSE), page.read_bytes().replace(b"](../notebooks/", b"](../")
    for image in COURSE.glob("docs/images/*"):
        yield image.relative_to(COURSE), image.read_bytes()


def _without_outputs(lesson: Path) -> str:
    notebook = nbformat.read(lesson, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return nbformat.writes(notebook)


def _write_whole(target: Path, content: bytes) -> None:
    """An interrupted run must leave no half file, which the next would keep as the learner's."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".copying-") as scratch:
        draft = Path(scratch, target.name)
        draft.write_bytes(content)
        draft.rename(target)
