"""The site that `make site` built, served from a subfolder as GitHub Pages serves it."""

import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urldefrag

import nbformat
import pytest
from playwright.sync_api import expect

import fi_handcalc as fi

ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
SOURCES = [*LESSONS, *sorted(ROOT.glob("docs/*.md"))]
PAGES = [
    "index.html",
    *(path.relative_to(ROOT).with_suffix(".html").as_posix() for path in SOURCES),
]

PROSE = """article => {
    const copy = article.cloneNode(true);
    copy.querySelectorAll("pre, code, style, mjx-container").forEach(part => part.remove());
    return copy.textContent;
}"""


@pytest.fixture(scope="module")
def site():
    handler = partial(SimpleHTTPRequestHandler, directory=ROOT / "build")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site/"
        server.shutdown()


@pytest.fixture
def visit(page, site):
    """Open a page. The test fails on a script error, a failed request or one to another host."""
    problems = []

    def refuse(route):
        problems.append(f"outside the site: {route.request.url}")
        route.abort()

    def open_page(name):
        page.goto(site + name)
        page.evaluate("async () => { await window.MathJax?.startup?.promise; }")

    page.route(lambda url: not url.startswith(site), refuse)
    page.on("response", lambda reply: reply.status < 400 or problems.append(reply.url))
    page.on("pageerror", lambda error: problems.append(error.message))
    yield open_page
    assert problems == []


@pytest.mark.parametrize("name", PAGES)
def test_links_images_and_maths(page, site, visit, name):
    visit(name)

    for link in set(page.locator("a[href]").evaluate_all("links => links.map(a => a.href)")):
        if link.startswith(site.removesuffix("site/")):
            address, anchor = urldefrag(link)
            reply = page.request.get(address)
            assert reply.ok, link
            assert not anchor or f'id="{unquote(anchor)}"' in reply.text(), link

    for image in page.locator("article img").all():
        assert image.evaluate("image => image.naturalWidth"), image.get_attribute("src")

    expect(page.locator(".math:not(:has(mjx-container)), mjx-merror")).to_have_count(0)
    # MathJax shows a command that it does not know in red, without an error.
    expect(page.locator("mjx-mtext[style*='red']")).to_have_count(0)
    prose = page.locator("article.bd-article").evaluate(PROSE)
    assert re.findall(r".*(?:\\[a-zA-Z(\[]|\$\$|\$\S[^$\n]*\S\$|\$\w\$).*", prose) == []


@pytest.mark.parametrize("name", PAGES)
def test_nothing_sticks_out_on_a_phone(page, visit, name):
    page.set_viewport_size({"width": 375, "height": 700})
    visit(name)
    assert page.locator("html").evaluate("html => html.scrollWidth") <= 375
    assert page.locator("article.bd-article").evaluate("a => a.scrollWidth - a.clientWidth") <= 1


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_its_folds_alt_texts_and_download(page, visit, lesson):
    cells = nbformat.read(lesson, as_version=4).cells
    visit(f"notebooks/{lesson.stem}.html")

    solutions = page.locator(".tag_solution").all()
    assert len(solutions) == sum("solution" in cell.metadata.get("tags", []) for cell in cells)
    for solution in solutions:
        expect(solution.locator("pre")).to_be_hidden()
        solution.get_by_text("Show the solution").click()
        expect(solution.locator("pre")).to_be_visible()
    expect(page.locator(".tag_checks pre")).to_be_hidden()

    assert page.locator(".cell_output img").evaluate_all("all => all.map(image => image.alt)") == [
        output.metadata["image/png"]["alt"]
        for cell in cells
        for output in cell.get("outputs", [])
        if "image/png" in output.get("data", {})
    ]

    download = page.locator("a.btn-download-source-button").evaluate("link => link.href")
    assert page.request.get(download).body() == lesson.read_bytes()


def test_the_navigation_lists_every_page(page, site, visit):
    visit("")
    links = page.locator(".bd-docs-nav a").evaluate_all("links => links.map(a => a.href)")
    assert sorted(links) == sorted(site + name for name in PAGES[1:])


def test_the_navigation_opens_on_a_phone(page, visit):
    page.set_viewport_size({"width": 375, "height": 700})
    visit("")
    page.locator("button.primary-toggle:visible").click()
    page.locator(f".bd-docs-nav a[href*='{LESSONS[1].stem}']").click()
    expect(page).to_have_url(re.compile(LESSONS[1].stem))


def test_search_finds_a_lesson(page, visit):
    visit("search.html?q=cover")
    expect(page.locator(f"#search-results a[href*='{LESSONS[2].stem}']").first).to_be_visible()


def test_the_api_reference_has_every_public_name(page, visit):
    visit("docs/api.html")
    for name in fi.__all__:
        expect(page.locator(f"[id='fi_handcalc.{name}']")).to_be_visible()
