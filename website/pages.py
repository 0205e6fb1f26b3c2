"""The pages that only the site has."""

from base64 import b64decode
from pathlib import Path

import nbformat

from fi_handcalc.translation.edition import NOTICE

from .edition import Edition, below_title
from .lessons import question

# The menu's groups. A page that is not named here joins the first.
MENU = {
    "reference": ["cheat-sheet", "glossary", "articles"],
    "models": ["sources", "methods", "audit", "speed", "api"],
    "course": ["install", "instructors", "solutions", "contributing"],
}


def add_home(source: Path, edition: Edition) -> None:
    lessons = []
    for path in sorted(source.glob("notebooks/*.ipynb")):
        opening = nbformat.read(path, as_version=4).cells[0].source
        lessons.append(
            {
                "file": f"notebooks/{path.name}",
                "title": opening.splitlines()[0].removeprefix("# "),
                "question": question(path, edition),
            }
        )
    pages = sorted(path.stem for path in source.glob("docs/*.md"))
    groups = {group: [name for name in names if name in pages] for group, names in MENU.items()}
    groups["reference"] += [name for name in pages if name not in sum(MENU.values(), [])]
    home = edition.render("home.md", lessons=lessons)
    if edition.language in NOTICE:
        home = below_title(home, NOTICE[edition.language])
    menu = edition.render("menu.md", groups=groups)
    (source / "index.md").write_text(f"{home}\n\n{menu}", "utf-8")


def add_home_picture(source: Path) -> None:
    """It is lesson 00's chart, so that its labels are in the edition's language."""
    lesson = nbformat.read(next(source.glob("notebooks/00_*.ipynb")), as_version=4)
    (chart,) = (cell for cell in lesson.cells if cell.id == "chart")
    picture = source / "docs" / "images" / "four-rankings.png"
    picture.write_bytes(b64decode(chart.outputs[0].data["image/png"]))


def add_install_command(source: Path, edition: Edition) -> None:
    """Make the site's own wheel the first route on the page about installing."""
    page = source / "docs" / "install.md"
    opening, routes = page.read_text("utf-8").split("\n## ", 1)
    ours = f"## {edition.words['page']['route']}\n\n{edition.render('install.md')}"
    page.write_text(f"{opening}\n{ours}\n\n## {routes}", "utf-8")


def mark_untranslated(source: Path, edition: Edition) -> None:
    for page in source.glob("docs/*.md"):
        if NOTICE[edition.language] not in (text := page.read_text("utf-8")):
            note = "{.note}\n" + edition.words["page"]["untranslated"]
            page.write_text(below_title(text, note), "utf-8")


def add_search(source: Path, edition: Edition) -> None:
    (source / "search.md").write_text(edition.render("search.md"), "utf-8")
