"""A learner's first minutes: install away from the checkout, then work in a real JupyterLab."""

import os
import re
import shlex
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from course import LESSONS, ROOT, cells_of
from playwright.sync_api import expect

NO_LONGER = "one claim of the text no longer holds"
SLOW = 120_000  # milliseconds, for whatever waits on a kernel
# JupyterLab draws a cell only once it is in sight.
VISIBLE_TEXTS = """async (notebook, places) => {
    const texts = [];
    for (const place of places) {
        const cell = notebook.querySelectorAll(".jp-Cell")[place];
        for (let frames = 0; frames < 300 && !cell.innerText.trim(); frames++) {
            cell.scrollIntoView();
            await new Promise(requestAnimationFrame);
        }
        texts.push(cell.innerText.trim());
    }
    return texts;
}"""

from_the_site = pytest.mark.parametrize("command", ["site"], indirect=True)


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """The programs of a new virtual environment."""
    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    return venv / "bin"


@pytest.fixture(scope="module", params=["site", "git"])
def command(request, scripts, browser, site):
    """`fi-handcalc`, installed by the home page's command, or by git from the last commit."""
    if request.param == "site":
        with browser.new_page() as page:
            page.goto(site)
            line = re.search("python -m pip .+", page.locator("article").inner_text())[0]
        words = shlex.split(line)[1:]
    else:
        source = ROOT.as_uri().replace("file://", "git+file://localhost")  # older pips want a host
        words = ["-m", "pip", "install", f"fi-handcalc[workshop] @ {source}"]
    subprocess.run([scripts / "python", *words, "--quiet", "--no-compile"], check=True)
    yield scripts / "fi-handcalc"
    subprocess.run([scripts / "pip", "uninstall", "--yes", "fi-handcalc"], check=True)


@pytest.fixture
def lab(command, tmp_path):
    """The address that `fi-handcalc lab` prints, with nobody's own Jupyter settings in play."""
    env = os.environ | {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA")}
    log = tmp_path / "log"
    words = [command, "lab", "my course", "--", "--no-browser", "--allow-root"]
    with log.open("w") as file, subprocess.Popen(words, cwd=tmp_path, env=env, stderr=file) as lab:
        try:
            deadline = time.monotonic() + 60
            while not (address := re.search(r"http://127\.0\.0\.1\S+token=\w+\s", log.read_text())):
                assert lab.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield address[0].strip()
        finally:
            lab.terminate()


def test_doctor_finds_the_pinned_install_ready(command, tmp_path):
    result = subprocess.run([command, "doctor"], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout.endswith("The versions are the workshop's.\n\nReady.\n"), result.stdout
    assert result.returncode == 0


def test_the_install_holds_the_whole_course(command, tmp_path):
    subprocess.run([command, "lab", tmp_path, "--copy-only"], cwd=tmp_path, check=True)
    assert {p.name for p in tmp_path.glob("*.ipynb")} == {p.name for p in LESSONS}
    for pattern in "docs/*.md", "docs/images/*":
        assert {p.name for p in tmp_path.glob(pattern)} == {p.name for p in ROOT.glob(pattern)}


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()


def retype(page, start, line):
    """Replace the line of code that begins with `start`."""
    page.locator(".cm-line", has_text=re.compile(f"^{re.escape(start)}")).click()
    page.keyboard.press("End")
    page.keyboard.press("Shift+Home")
    page.keyboard.insert_text(line)


@from_the_site
def test_a_folded_cell_shows_only_its_first_comment(page, lab):
    page.set_viewport_size({"width": 1400, "height": 1400})
    page.goto(lab)
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=SLOW)
    for lesson in LESSONS:
        page.locator(".jp-DirListing-item", has_text=lesson.name).dblclick()
        cells = cells_of(lesson)
        notebook = page.locator(".jp-Notebook:visible", has_text=cells[0].source[2:7])
        expect(notebook.locator(".jp-Cell")).to_have_count(len(cells), timeout=SLOW)
        folded = {
            place: cell.source.splitlines()[0]
            for place, cell in enumerate(cells)
            if {"setup", "figure", "claims"} & set(cell.metadata.get("tags", []))
        }
        assert all(line.startswith("# ") for line in folded.values())
        assert notebook.evaluate(VISIBLE_TEXTS, list(folded)) == list(folded.values())


@from_the_site
def test_run_all_then_answer_then_experiment(page, lab):
    assert page.request.get(f"http://{urlsplit(lab).netloc}/api/contents").status == 403

    page.set_viewport_size({"width": 1400, "height": 1000})
    page.goto(lab)
    expect(page.get_by_role("tab", name=LESSONS[0].name)).to_be_visible(timeout=SLOW)
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=SLOW)
    expect(page.locator(".jp-OutputArea-output")).to_have_count(0)

    run_all(page)
    notebook = page.locator(".jp-Notebook")
    verdict = page.locator(".jp-CodeCell", has_text="my_count = ").locator(".jp-OutputArea")
    expect(verdict).to_contain_text("Not tried yet", timeout=SLOW)
    expect(page.locator(".jp-RenderedImage img").first).to_be_attached()
    expect(notebook).not_to_contain_text(NO_LONGER)

    for answer, reply in (3, r"Not yet\. Hint: \w"), (4, r"Right\."):
        retype(page, "my_count = ", f"my_count = {answer}")
        page.keyboard.press("Control+Enter")
        expect(verdict).to_contain_text(re.compile(reply), timeout=SLOW)
        expect(notebook).not_to_contain_text("Answer: 4")
    retype(page, "exercise(", 'exercise("00.in_use").check(my_count, show_solution=True)')
    page.keyboard.press("Control+Enter")
    expect(verdict).to_contain_text("Answer: 4", timeout=SLOW)

    retype(page, "seed = 21", "seed = 42")
    run_all(page)
    expect(notebook).to_contain_text(NO_LONGER, timeout=SLOW)
    expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=SLOW)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)
