"""A learner's first minutes: install away from the checkout, then work in a real JupyterLab."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
LESSONS = sorted(path.name for path in ROOT.glob("notebooks/*.ipynb"))
SLOW = 120_000  # milliseconds, for whatever waits on a kernel


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """The programs of a new virtual environment."""
    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    return venv / "bin"


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, scripts, tmp_path_factory):
    """`fi-handcalc`, installed by each route in turn. The git route gets the last commit."""
    source = ROOT.as_uri().replace("file://", "git+file://localhost")  # older pips want a host
    if request.param == "wheel":
        dist = tmp_path_factory.mktemp("dist")
        subprocess.run([sys.executable, "-m", "build", "--outdir", dist, ROOT], check=True)
        source = next(dist.glob("*.whl")).as_uri()
    requirement = f"fi-handcalc[workshop] @ {source}"
    subprocess.run([scripts / "pip", "install", "--quiet", requirement], check=True)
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
    assert sorted(path.name for path in tmp_path.glob("*.ipynb")) == LESSONS
    for pattern in "docs/*.md", "docs/images/*":
        assert {p.name for p in tmp_path.glob(pattern)} == {p.name for p in ROOT.glob(pattern)}


def test_run_all_then_answer_wrong_then_right(page, lab):
    assert page.request.get(f"http://{urlsplit(lab).netloc}/api/contents").status == 403

    page.set_viewport_size({"width": 1400, "height": 1000})
    page.goto(lab)
    expect(page.get_by_role("tab", name=LESSONS[0])).to_be_visible(timeout=SLOW)
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=SLOW)
    expect(page.locator(".jp-OutputArea-output")).to_have_count(0)

    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    cells = page.locator(".jp-CodeCell")
    exercise = cells.filter(has_text="my_count = ")
    verdict = exercise.locator(".jp-OutputArea-output")
    expect(verdict).to_contain_text("Not tried yet", timeout=SLOW)
    expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=SLOW)
    expect(page.locator(".jp-RenderedImage img").first).to_be_attached()
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)

    solution = exercise.locator("xpath=following-sibling::*[contains(@class, 'jp-CodeCell')][1]")
    solution.scroll_into_view_if_needed()
    expect(solution.locator(".jp-InputPlaceholder")).to_be_visible()
    expect(solution.locator(".cm-content")).to_be_hidden()

    for answer, reply in (3, r"^Not yet\W+\w"), (4, "^Right"):
        exercise.locator(".cm-line", has_text="my_count = ").click()
        page.keyboard.press("End")
        page.keyboard.press("Shift+Home")
        page.keyboard.insert_text(f"my_count = {answer}")
        page.keyboard.press("Control+Enter")
        expect(verdict).to_contain_text(re.compile(reply), timeout=SLOW)
