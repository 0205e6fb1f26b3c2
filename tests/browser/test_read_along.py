"""A reader with nothing installed guesses, answers the exercises and takes a notebook away."""

import json
import re
from fractions import Fraction
from numbers import Real

import nbformat
import pytest
from course import LESSONS, PHONE, cells_of, exercises_of, lesson_page, page_of
from playwright.sync_api import expect

from fi_handcalc.teaching import Exercise, FunctionExercise, exercise

each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)

SUBMIT_EACH = """(form, attempts) => attempts.map(attempt => {
    if (form.elements.answer) form.elements.answer.value = attempt;
    form.requestSubmit(form.elements.answer ? null : form.querySelector(`[value=${attempt}]`));
    return form.querySelector("output").textContent;
})"""
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
ODD = ["zzz", "1/0", "1e999", "1,2,3", "0x10", "Infinity", "%", "-", "0", "1 2", "<b>1</b>", "四"]


def spellings(task):
    """Right, nearly right and wrong answers, in the ways that people type them."""
    typed = list(ODD)
    for value in (task.answer, *task.mistakes):
        if isinstance(value, str):
            typed += [value, value.upper(), f"({value})", f'"{value}".', f" {value} ", value + "x"]
            typed += [value.replace("_", " ")]
            continue
        value = float(value)
        near = [value + part * task.allowance(value) for part in (0, -0.99, 0.99, -1.01, 1.01)]
        for number in (*near, -value, 100 * value):
            typed += [f"{number:.{decimals}f}" for decimals in range(5)]
            typed += [f"{number}", f"{number:+,.3f}", f"{number:_.2f}", f"{number:.5E}"]
            typed += [f"{number:.2f}".replace(".", ","), f"{number:.3f}".replace("-", "−")]
            typed += [f"{number:.1%}", f"{100 * number:.0f} %", f"{number:,.0f}"]
            typed += [str(Fraction(number).limit_denominator(1000))]
    return typed + [each.translate(FULL_WIDTH) for each in typed]


@each_lesson
def test_the_page_marks_as_python_does(page, visit, lesson):
    visit(page_of(lesson))
    expect(page.locator(".exercise")).to_have_count(len(exercises_of(lesson)))
    for name in exercises_of(lesson):
        task, box = exercise(name), page.locator(f".exercise[data-name='{name}']")
        if isinstance(task, Exercise) and isinstance(task.answer, str | Real):
            choices = box.locator(".choice").evaluate_all("all => all.map(each => each.value)")
            attempts = choices or spellings(task)
            verdicts = box.locator("form").evaluate(SUBMIT_EACH, attempts)
            assert "Right." in verdicts
            for attempt, verdict in zip(attempts, verdicts, strict=True):
                wanted = task.verdict(attempt).replace("`", "")
                if wanted.startswith(no_number := "Not yet. The answer is one number"):
                    assert verdict.startswith(no_number), (name, attempt)
                else:
                    assert verdict == wanted, (name, attempt)
        else:
            expect(box.locator("form")).to_have_count(0)

        working = box.locator(".solution > :not(summary)")
        expect(working.first).to_be_hidden()
        box.get_by_text("Show the solution").click()
        expect(working.first).to_be_visible()
        if isinstance(task, FunctionExercise):
            expect(box).to_contain_text("needs Python")
            expect(working.last).to_contain_text(f"def {task.answer.__name__}(")
        elif isinstance(task, Exercise):
            expect(working.first).to_contain_text(task.solution().split("**")[1])


def test_an_exercise_by_keyboard_and_by_touch(page, visit):
    page.set_viewport_size(PHONE)
    visit(lesson_page("02"))
    typed = page.locator("[data-name='02.sum_of_covers']")
    for attempt, reply in ("", "Type your answer"), ("3594", "Hint: "), ("7,188", "Right."):
        typed.get_by_label("Your answer").fill(attempt)
        expect(typed.get_by_role("status")).to_be_empty()
        page.keyboard.press("Enter")
        expect(typed.get_by_role("status")).to_contain_text(reply)

    chosen = page.locator("[data-name='02.high_mean']")
    for letter, reply in ("(a)", "Hint: "), ("(b)", "Right."):
        chosen.get_by_role("button", name=letter).tap()
        expect(chosen.get_by_role("status")).to_contain_text(reply)
        expect(chosen.get_by_role("button", pressed=True)).to_contain_text(letter)


@each_lesson
def test_a_lesson_reads_as_a_page_and_not_as_a_notebook(page, site, visit, lesson):
    cells = cells_of(lesson)
    visit(page_of(lesson))

    guesses = page.locator("p:has(> strong:text-is('Guess first.')) + details.guess")
    expect(guesses).to_have_count(sum("**Guess first.**" in cell.source for cell in cells))
    for guess in guesses.all():
        expect(guess.locator("h2, h3")).to_have_count(0)
        answer = [guess.locator(".cell_output").last, guess.locator("> p").last]
        assert not any(part.is_visible() for part in answer)
        guess.locator("> summary").click()
        assert all(part.is_visible() for part in answer)

    expect(page.locator(":is(.tag_setup, .tag_figure) .cell_input:visible")).to_have_count(0)
    text = page.locator("article.bd-article").inner_text()
    text = re.sub(r"(?m)^Try it in the notebook\..*", "", text)
    notebook_talk = (
        r"[Rr]un (?:the|each|this) cell|Shift\+Enter|three dots|show_solution|with claim"
    )
    assert re.findall(rf".*(?:{notebook_talk}|Not tried yet).*", text) == []

    assert page.locator(".cell_output img").evaluate_all("all => all.map(image => image.alt)") == [
        output.metadata["image/png"]["alt"]
        for cell in cells
        for output in cell.get("outputs", [])
        if "image/png" in output.get("data", {})
    ]

    with page.expect_download() as started:
        page.get_by_role("link", name="download the notebook").click()
    assert started.value.suggested_filename == lesson.name
    nbformat.validate(json.loads(started.value.path().read_bytes()))
    taken = cells_of(started.value.path())
    assert [each.source for each in taken if each.cell_type == "code"] == [
        each.source for each in cells if each.cell_type == "code"
    ]
    (wheel,) = re.findall(r'`pip install "fi-handcalc\[workshop\] @ (\S+)"`', taken[0].source)
    prose = "\n".join(each.source for each in taken if each.cell_type == "markdown")
    for link in {wheel, *re.findall(r"\]\((?!https:|#)(\S+?)\)", prose)}:
        assert link.startswith(site) and page.request.head(link).ok, link
