"""The course's files, and their pages on the site."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urldefrag
from urllib.request import urlopen

import nbformat

ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
PHONE = {"width": 390, "height": 700}

# What has to be scrolled sideways, or reaches past the edge of the text.
CUT_OFF = """() => {
    const article = document.querySelector("article.bd-article");
    const edge = article.getBoundingClientRect().right;
    return [...article.querySelectorAll("table, pre, p, img, div")]
        .filter(part => part.getBoundingClientRect().right > edge + 1 || (
            part.scrollWidth > part.clientWidth + 1 &&
            getComputedStyle(part).overflowX != "visible"))
        .map(part => (part.innerText || part.outerHTML).trim().slice(0, 80));
}"""
PROSE = """article => {
    const copy = article.cloneNode(true);
    copy.querySelectorAll("pre, code, style, script, mjx-container").forEach(part => part.remove());
    return copy.textContent;
}"""


@cache
def fetched(address):
    with urlopen(address) as reply:
        return reply.read()


def broken_links(page, site):
    """Those within the site whose section is missing. A missing page raises."""
    broken = []
    for link in set(page.locator("a[href]").evaluate_all("links => links.map(a => a.href)")):
        if link.startswith(site.removesuffix("site/")):
            address, anchor = urldefrag(link)
            if (f'id="{unquote(anchor)}"' if anchor else "").encode() not in fetched(address):
                broken.append(link)
    return broken


def page_of(path):
    return path.relative_to(ROOT).with_suffix(".html").as_posix()


def lesson_page(number):
    return page_of(next(path for path in LESSONS if path.name.startswith(number)))


def cells_of(lesson):
    return nbformat.read(lesson, as_version=4).cells


def exercises_of(lesson):
    return re.findall(r'exercise\("(.+?)"\)', "\n".join(cell.source for cell in cells_of(lesson)))


PAGES = ["index.html", *map(page_of, [*LESSONS, *sorted(ROOT.glob("docs/*.md"))])]
