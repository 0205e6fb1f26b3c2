"""Index the built site with Pagefind, section by section, so that a result leads to its place."""

import re
import subprocess
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from bs4 import BeautifulSoup, Tag

UNSEARCHED = ("search.html", "docs/solutions.html")
CLUTTER = (
    ".headerlink, .needs, .exercise, .responsive, .cell_output, details.hide, summary, div.math, "
    ".toctree-wrapper, .highlight-default, .note, h1 ~ p:has(> em:only-child)"
)
# Of code, only names such as get_score and DMatrix are indexed.
NAME = re.compile(r"\b(?:\w+_\w+|\w+[A-Z][a-z]\w*)", re.ASCII)
# Japanese has no spaces, so each character is indexed as a word, and search.js checks that they
# stand together. That finds any part of a compound, and on an English page too.
JAPANESE = re.compile(r"[\u3005\u3040-\u30ff\u3400-\u9fff]")


def write_index(site: Path) -> None:
    """Pagefind's command does it, since its Python interface can return with files unwritten."""
    with TemporaryDirectory() as scratch:
        sections: list[str] = []
        for path in sorted([*site.glob("*.html"), *site.glob("[!_]*/*.html")]):
            if (page := path.relative_to(site).as_posix()) not in UNSEARCHED:
                sections += _sections(path.read_text("utf-8"), page)
        for number, section in enumerate(sections):
            Path(scratch, f"{number}.html").write_text(section, "utf-8")
        options = ["--site", scratch, "--output-path", str(site / "pagefind")]
        options += ["--force-language", "en", "--silent"]
        subprocess.run([sys.executable, "-m", "pagefind", *options], check=True)


def _sections(page: str, address: str) -> Iterator[str]:
    """For each section or API entry, a small page that holds only its own words."""
    (article,) = BeautifulSoup(page, "html.parser").select("article.bd-article")
    for part in article.select(CLUTTER):
        part.extract()
    for formula in article.select("span.math"):
        formula.replace_with(_plain(formula.get_text()))
    title = article.select("h1")[0].get_text()
    for section in reversed(article.select("section, dl.py:not(dl.py dl.py)")):
        section.extract()  # the innermost come first, and so leave their parents
        heading = section.select("h1, h2, h3, h4, h5, dt")[0].extract()
        name = (heading.select_one(".descname") or heading).get_text()
        code = " ".join(part.get_text() for part in section.select("pre, code"))
        names = ", ".join(dict.fromkeys(NAME.findall(code)))
        for cell in section.select(".cell"):
            cell.extract()
        place = title if name == title else f"{title} › {name}"
        link = f"{address}#{heading.get('id') or section['id']}"
        yield (
            f'<html><head><meta data-pagefind-meta="title[content]" content="{escape(place)}">'
            f'<meta data-pagefind-meta="link[content]" content="{escape(link)}"></head>'
            f"<body><h2>{_spaced(name).strip()}</h2><p>{_spaced(_prose(section))}</p>"
            f'<p data-pagefind-weight="0.3">{names}</p></body></html>'
        )


def _prose(section: Tag) -> str:
    for cell in section.select("td + td, th + th"):
        cell.insert(0, " · ")
    for row in section.select("tr"):
        row.append(" | ")
    return section.get_text()


def _plain(tex: str) -> str:
    """A formula as text if it reads as text, and otherwise three dots."""
    text = tex[2:-2].replace(r"\lambda", "λ").replace(r"\gamma", "γ").replace("^2", "²")
    return "…" if re.search(r"[\\{^_]", text) else text


def _spaced(text: str) -> str:
    return escape(JAPANESE.sub(r" \g<0> ", text))
