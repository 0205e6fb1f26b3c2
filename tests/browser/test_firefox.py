"""The same site in Firefox. Playwright cannot drive a stock Firefox, so Marionette does."""

import os
import shutil

import pytest
from course import CUT_OFF, PAGES, lesson_page
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which(os.environ.get("FIREFOX", "firefox-esr"))
    assert program, "Install firefox-esr, or set FIREFOX to the command of Firefox."
    folder = tmp_path_factory.mktemp("firefox")
    driver = Marionette(
        bin=os.path.realpath(program), port=0, headless=True, gecko_log=str(folder / "log")
    )
    try:
        driver.start_session()
        driver.timeout.implicit = 10
        driver.set_window_rect(width=1280, height=900)
        yield driver
    finally:
        driver.cleanup()


def run(firefox, script):
    return firefox.execute_script(script, sandbox=None)


def visit(firefox, address):
    firefox.navigate(address)
    run(firefox, "return window.MathJax?.startup?.promise?.then(() => null)")


def part(firefox, selector):
    found = firefox.find_element(By.CSS_SELECTOR, selector)
    firefox.execute_script(
        "arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", [found]
    )
    return found


def test_nothing_is_cut_off(firefox, site):
    for name in PAGES:
        visit(firefox, site + name)
        run(firefox, "document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert run(firefox, f"return ({CUT_OFF})()") == [], name


def test_a_guess_and_the_exercises(firefox, site):
    visit(firefox, site + lesson_page("02"))
    answer = "return document.querySelector('.guess > p').checkVisibility()"
    assert not run(firefox, answer)
    part(firefox, ".guess > summary").click()
    assert run(firefox, answer)

    part(firefox, "[data-name='02.sum_of_covers'] input").send_keys("7,188", Keys.ENTER)
    assert part(firefox, "[data-name='02.sum_of_covers'] output").text == "Right."
    part(firefox, "[data-name='02.high_mean'] [value=a]").click()
    assert part(firefox, "[data-name='02.high_mean'] output").text.startswith("Not yet. Hint:")


@pytest.mark.parametrize(
    ("number", "control", "reply"),
    [
        ("03", "threshold", "f52 < 13.5 gains"),
        ("07", "order", "area earns 28.25"),
        ("09", "seed", "Seed 22 gives A"),
    ],
)
def test_a_figure_responds(firefox, site, number, control, reply):
    visit(firefox, site + lesson_page(number))
    before = part(firefox, ".responsive output").text
    part(firefox, f".responsive [name={control}]").send_keys(Keys.ARROW_RIGHT)
    after = part(firefox, ".responsive output").text
    assert after != before and after.startswith(reply)


@pytest.mark.parametrize("query", ["multicollinearity", "重要"])
def test_search_highlights_its_match(firefox, site, query):
    visit(firefox, f"{site}search.html?q={query}")
    part(firefox, "#results a").click()
    in_sight = f"""return !location.href.includes("search.html") &&
        [...document.querySelectorAll("article mark")].some(mark => {{
            const {{ top }} = mark.getBoundingClientRect();
            return mark.textContent.toLowerCase() == "{query}" && top > 0 && top < innerHeight;
        }})"""
    assert Wait(firefox, timeout=10).until(lambda _: run(firefox, in_sight))
