"""Search leads to the very place, in English and in Japanese."""

import re

import pytest
from course import PHONE, ROOT
from playwright.sync_api import expect


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("total_gain", "Where gain comes from › From gains to an importance"),
        ("multicollinearity", "Permutation importance › Correlated features"),
        ("trees_to_dataframe", "SHAP values › Predicting with some features unknown"),
        ("n_repeats", "API reference › permutation_importance"),
        ("重要", "Glossary"),
    ],
)
def test_a_result_opens_at_its_highlighted_match(page, visit, query, place):
    visit("")
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")
    result = page.locator("#results li", has=page.get_by_role("link", name=place)).first
    expect(result.locator("mark").first).to_be_visible()
    result.get_by_role("link").click()
    page.wait_for_url(re.compile("mark="))
    page.wait_for_timeout(1000)  # it must still be in sight when the page has settled
    assert page.locator("article mark", has_text=query).evaluate_all(
        """marks => marks.some(mark => {
            const { x, y, width, height } = mark.getClientRects()[0] ?? {};
            return width && document.elementFromPoint(x + width / 2, y + height / 2) == mark;
        })"""
    )


def search(page, query):
    page.locator("#search input").fill(query)
    page.wait_for_function("q => new URL(location).searchParams.get('q') == q", arg=query)
    return page.locator("#results li")


def test_snippets_hold_no_tex_menus_or_solutions(page, visit):
    visit("search.html")
    for query in "gain", "penalty", "lesson", "integral", "exercise":
        snippets = search(page, query).locator("p").all_inner_texts()
        clutter = r"\\[a-z(\[]|\$|Skip to main|Show the|Answer: |dataframe tbody"
        assert snippets and [each for each in snippets if re.search(clutter, each)] == []
    expect(search(page, "zzzqqq")).to_have_count(0)
    expect(page.locator("#search output")).to_contain_text("Nothing was found")


def test_every_japanese_term_of_the_glossary_is_found(page, visit):
    terms = re.findall(r"[ぁ-んァ-ヶー一-龥]{2,}", (ROOT / "docs/glossary.md").read_text("utf-8"))
    assert len(terms) > 40
    visit("search.html")
    for term in sorted(set(terms)):
        assert any(term in each for each in search(page, term).all_inner_texts()), term


def test_the_search_button_of_a_phone(page, visit):
    page.set_viewport_size(PHONE)
    visit("")
    page.locator(".search-button:visible").tap()
    page.wait_for_url(re.compile("search.html"))
    expect(search(page, "cover").first).to_be_visible()
