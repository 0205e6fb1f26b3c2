"""The Japanese edition of the site does all that the English one does."""

import re

import nbformat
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

from fi_handcalc.translation.edition import NOTICE, lesson_in

JAPANESE = re.compile("[ぁ-んァ-ヶ一-龥]")
LESSON_PAGES = {page_of(lesson): lesson for lesson in LESSONS}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole(page, site, visit, name):
    visit(f"ja/{name}")
    article = page.locator("article.bd-article")
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    expect(page.locator("html")).to_have_attribute("lang", "ja")
    expect(page.locator("a.language")).to_have_js_property("href", site + name)
    assert broken_links(page, site) == []
    prose = article.evaluate(PROSE)
    if "英語版のみ" not in prose:
        assert NOTICE["ja"].strip("*") in prose
        assert re.findall(r".*(?:\*\*|\]\(|\$\S[^$\n]*\$|\{\{).*", prose) == []

    if lesson := LESSON_PAGES.get(name):
        english = "\n".join(cell.source for cell in cells_of(lesson))
        expect(page.locator("p + details.guess")).to_have_count(english.count("**Guess first.**"))
        experiments = page.locator("strong", has_text="ノートブックで試してみましょう")
        expect(experiments).to_have_count(english.count("**Try it.**"))
        assert (
            re.findall("Shift\\+Enter|3つの点|show_solution|元の設定で解いて", article.inner_text())
            == []
        )

    assert page.evaluate(CUT_OFF) == []
    page.set_viewport_size(PHONE)
    assert page.locator("html").evaluate("html => html.scrollWidth") <= PHONE["width"]


def test_the_switch_of_a_phone_leads_to_the_same_page_and_back(page, site, visit):
    page.set_viewport_size(PHONE)
    visit(lesson_page("03"))
    expect(page.locator("a.language")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="日本語").tap()
    expect(page.locator("article h1")).to_contain_text("ゲイン")
    page.get_by_role("link", name="English").tap()
    expect(page).to_have_url(site + lesson_page("03"))


@pytest.mark.parametrize(
    ("query", "place"),
    [("交絡", "交絡"), ("ｓｈａｐ値", "SHAP値"), ("total_gain", "ゲインはどこから来るのか")],
)
def test_search_finds_a_word_and_opens_at_it(page, site, visit, query, place):
    visit("ja/")
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")
    page.locator("#results li:nth-child(-n+5) a", has_text=place).first.click()
    page.wait_for_url(re.compile(f"{site}ja/.*mark="))
    expect(page.locator("article mark:visible").first).to_be_visible()


def test_each_kind_of_exercise(page, visit):
    visit("ja/" + lesson_page("02"))
    number = page.locator("[data-name='02.sum_of_covers']")
    for attempt, reply in ("四", "数値1つ"), ("３５９４", "ヒント："), ("７，１８８", "正解です。"):
        number.get_by_label("答え").fill(attempt)
        page.keyboard.press("Enter")
        expect(number.get_by_role("status")).to_contain_text(reply)

    choice = page.locator("[data-name='02.high_mean']")
    for letter, reply in ("(a)", "ヒント："), ("(b)", "正解です。"):
        choice.get_by_role("button", name=letter).click()
        expect(choice.get_by_role("status")).to_contain_text(reply)

    visit("ja/" + lesson_page("03"))
    function = page.locator(".exercise", has_text="採点できるのはノートブックだけ")
    function.get_by_text("解答を見る").click()
    expect(function.locator("pre")).to_be_visible()
    expect(function.locator(".solution > p").first).to_contain_text(JAPANESE)


@pytest.mark.parametrize("number", ["03", "07", "09"])
def test_a_figure_responds_with_the_english_numbers(page, visit, number):
    said = []
    for folder in "", "ja/":
        visit(folder + lesson_page(number))
        page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
        page.locator(".responsive [type=radio]").last.check()
        said.append(page.locator(".responsive output").inner_text())
    english, japanese = (sorted(re.findall(r"\d+(?:\.\d+)?", each)) for each in said)
    assert english and japanese == english and JAPANESE.search(said[1])


def test_a_download_is_the_lesson_that_lab_gives(page, visit):
    visit("ja/" + page_of(LESSONS[0]))
    with page.expect_download() as started:
        page.get_by_role("link", name="ノートブックをダウンロード").click()
    assert started.value.suggested_filename == f"{LESSONS[0].stem}.ja.ipynb"
    taken = nbformat.read(started.value.path(), as_version=4).cells
    assert [cell.source for cell in taken if cell.cell_type == "code"] == [
        cell.source for cell in lesson_in("ja", LESSONS[0]).cells if cell.cell_type == "code"
    ]
    (wheel,) = re.findall(r'@ (\S+\.whl)"', taken[0].source)
    assert page.request.head(wheel).ok
