"""The pages that only the site has."""

import re
from pathlib import Path

import nbformat

from .edition import Edition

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
        question = re.findall(edition.words["page"]["question"], opening)[0]
        lessons.append(
            {
                "file": f"notebooks/{path.name}",
                "title": opening.splitlines()[0].removeprefix("# "),
                "question": question[0].upper() + question[1:],
            }
        )
    pages = sorted(path.stem for path in source.glob("docs/*.md"))
    groups = {group: [name for name in names if name in pages] for group, names in MENU.items()}
    groups["reference"] += [name for name in pages if name not in sum(MENU.values(), [])]
    home = edition.render("home.md", lessons=lessons)
    menu = edition.render("menu.md", groups=groups)
    (source / "index.md").write_text(f"{home}\n\n{menu}", "utf-8")


def add_install_command(source: Path, edition: Edition) -> None:
    """Make the site's own wheel the first route on the page about installing."""
    page = source / "docs" / "install.md"
    opening, routes = page.read_text("utf-8").split("\n## ", 1)
    page.write_text(f"{opening}\n{edition.render('install.md')}\n\n## {routes}", "utf-8")


def add_search(source: Path, edition: Edition) -> None:
    (source / "search.md").write_text(edition.render("search.md"), "utf-8")
