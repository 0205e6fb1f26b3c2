import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright

BUILD = Path(__file__).parents[2] / "build"


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium, "Install Chromium, or set CHROMIUM to the command of Chromium or Chrome."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 800}, has_touch=True) as context:
        yield context.new_page()


@pytest.fixture(scope="session")
def site():
    """The site that `make site` built, served from a subfolder as GitHub Pages serves it."""
    handler = partial(SimpleHTTPRequestHandler, directory=BUILD)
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
