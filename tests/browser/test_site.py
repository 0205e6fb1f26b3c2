"""Every page of the site: its links, its layout, and the ways to reach it."""

import re

import pytest
from course import (
    CUT_OFF,
    LESSONS,
    PAGES,
    PHONE,
    PROSE,
    broken_links,
    cells_of,
    lesson_page,
    page_of,
)
from playwright.sync_api import expect

import fi_handcalc as fi
from fi_handcalc import teaching

# Cells of prose that have wrapped to a word or two on each of many lines.
CRAMPED = """cells => cells.filter(cell => {
    const text = new Range();
    text.selectNodeContents(cell);
    const line = parseFloat(getComputedStyle(cell).lineHeight);
    return cell.clientWidth < 130 && text.getBoundingClientRect().height > 2.5 * line;
}).map(cell => cell.innerText)"""
A4_TEXT = {"width": 700, "height": 1000}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_on_a_laptop_a_phone_and_paper(page, site, visit, name):
    visit(name)
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")

    assert broken_links(page, site) == []
    images = page.locator("article img")
    assert images.evaluate_all("all => all.filter(i => !i.naturalWidth).map(i => i.src)") == []

    expect(page.locator(".math:not(:has(mjx-container)), mjx-merror")).to_have_count(0)
    # MathJax shows a command that it does not know in red, without an error.
    expect(page.locator("mjx-mtext[style*='red']")).to_have_count(0)
    prose = page.locator("article.bd-article").evaluate(PROSE)
    assert re.findall(r".*(?:\\[a-zA-Z(\[]|\$\$|\$\S[^$\n]*\S\$|\$\w\$).*", prose) == []
    assert "ADDRESS-OF" not in page.locator("article.bd-article").inner_text()
    assert page.evaluate(CUT_OFF) == []

    page.set_viewport_size(PHONE)
    assert page.locator("html").evaluate("html => html.scrollWidth") <= PHONE["width"]
    assert page.locator("article.bd-article").evaluate("a => a.scrollWidth - a.clientWidth") <= 1
    assert page.locator("article td").evaluate_all(CRAMPED) == []

    page.set_viewport_size(A4_TEXT)
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF) == []


def test_the_home_page_leads_to_the_lessons(page, site, visit):
    visit("")
    titles = [cells_of(lesson)[0].source.splitlines()[0].removeprefix("# ") for lesson in LESSONS]
    listed = page.locator(".lessons a").all_inner_texts()
    assert [title.replace("’", "'") for title in listed] == titles
    start = page.get_by_role("link", name="Start with lesson 00")
    expect(start).to_be_in_viewport(ratio=1)
    start.click()
    expect(page).to_have_url(site + page_of(LESSONS[0]))


def test_the_navigation_lists_every_page(page, site, visit):
    visit("")
    links = page.locator(".bd-docs-nav a").evaluate_all("links => links.map(a => a.href)")
    assert sorted(links) == sorted(site + name for name in PAGES[1:])


def test_the_drawers_of_a_phone_open_and_close(page, site, visit):
    page.set_viewport_size(PHONE)
    visit("")
    page.locator("button.primary-toggle:visible").tap()
    page.locator(f".bd-docs-nav a[href='{lesson_page('03')}']").tap()
    page.wait_for_url(site + lesson_page("03"))
    page.locator("button.secondary-toggle:visible").tap()
    page.locator("dialog[open]").get_by_role("link", name="Key points").tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#key-points h2")).to_be_in_viewport()


def test_the_api_reference_has_every_public_name(page, visit):
    visit("docs/api.html")
    entries = page.locator("dt .descname").all_inner_texts()
    assert {*fi.__all__, *teaching.__all__} - {"datasets"} <= set(entries)
    assert {"keep", "table", "values", "base_values"} <= set(entries)
    # What stands before a colon in a field's comment is taken for its type.
    expect(page.locator("dl.attribute .field-list")).to_have_count(0)
    # A result that is written without its type becomes a bullet for each of its lines.
    expect(page.locator("dt:text-is('Returns:') + dd li")).to_have_count(0)


def test_an_example_is_copied_as_code_that_runs(page, visit):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit("docs/api.html")
    page.locator("[id='fi_handcalc.importances'] + dd .copybtn").first.click()
    names = {}
    exec(page.evaluate("navigator.clipboard.readText()"), names)
    assert names["fi"] is fi
