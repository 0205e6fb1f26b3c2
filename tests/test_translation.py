"""The Japanese edition keeps up with the English one, and changes nothing but its words."""

import ast
import re
import sys

import pytest
from babel.messages.pofile import read_po
from lessons import LESSONS, ROOT, code_cells, exercise_names, invitations, prose, read
from markdown_it import MarkdownIt

from fi_handcalc.teaching import Exercise, check, claim, exercise
from fi_handcalc.translation.agreement import differences
from fi_handcalc.translation.catalogues import catalogue, file_of, set_language
from fi_handcalc.translation.code import translated_code
from fi_handcalc.translation.edition import lesson_in
from fi_handcalc.translation.prose import translated_markdown

sys.path.append(str(ROOT / "tools"))
from update_translations import english, faults, updated  # noqa: E402

PASSAGES = dict(english())
JAPANESE = re.compile("[ぁ-んァ-ン一-龯]")
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.name[:2])


@pytest.fixture
def in_japanese():
    set_language("ja")
    yield
    set_language("en")


@pytest.mark.parametrize("name", PASSAGES)
def test_every_passage_has_a_translation_that_agrees_with_it(name):
    assert list(faults(updated(name, PASSAGES[name]))) == [], "run tools/update_translations.py"
    with file_of(name, "ja").open("rb") as file:
        assert {message.id for message in read_po(file) if message.id} == set(PASSAGES[name])


def test_a_changed_passage_needs_translating_again():
    changed = [passage.replace("a hundred seeds", "many seeds") for passage in PASSAGES["00"]]
    (fault,) = faults(updated("00", changed))
    assert fault.startswith("to translate: We picked seed 21")


@pytest.mark.parametrize(
    ("japanese", "difference"),
    [
        ("3本の木で `eta` は0.1、$G^2$ は[ここ](a.md)、{n}行", None),
        ("3本の木で `eta` は0.2、$G^2$ は[ここ](a.md)、{n}行", "numbers"),
        ("4本の木で `eta` は0.1、$G^2$ は[ここ](a.md)、{n}行", "numbers"),
        ("3本の木で `lr` は0.1、$G^2$ は[ここ](a.md)、{n}行", "code spans"),
        ("3本の木で `eta` は0.1、$G$ は[ここ](a.md)、{n}行", "formulas"),
        ("3本の木で `eta` は0.1、$G^2$ は[ここ](b.md)、{n}行", "links"),
        ("3本の木で `eta` は0.1、$G^2$ は[ここ](a.md)、{m}行", "blanks"),
    ],
)
def test_a_slip_in_a_translation_is_found(japanese, difference):
    found = differences("Three trees, `eta` 0.1, $G^2$, [here](a.md), {n} rows", japanese)
    assert [each.split(":")[0] for each in found] == ([difference] if difference else [])


@pytest.mark.parametrize("name", PASSAGES)
def test_bold_and_links_render_beside_japanese_punctuation(name):
    for passage, japanese in catalogue(name, "ja").items():
        ours, theirs = (MarkdownIt().renderInline(text) for text in (passage, japanese))
        for tag in ("<strong>", "<a "):
            assert theirs.count(tag) == ours.count(tag), japanese


@pytest.mark.parametrize("name", PASSAGES)
def test_no_sentence_is_left_in_english(name):
    translations = catalogue(name, "ja").items()
    assert [
        p
        for p, j in translations
        if len(re.findall(r"\b[a-z]{2,}\b", p)) > 5 and not JAPANESE.search(j)
    ] == []


def test_only_the_text_of_code_is_translated():
    code = """\
t = {"new rows": 1, "gain": 2}  # a table
ax.set(xlabel="gain", title=f"{t['new rows']:.1f} of " "them")
t.query("gain > 0")"""
    words = {"new rows": "新", "gain": "益", "a table": "表", "gain > 0": "壊"}
    words["{t['new rows']:.1f} of them"] = "全体の\"{t['new rows']:.1f}\""
    assert translated_code(code, lambda text: words.get(text, text)).splitlines() == [
        't = {"新": 1, "gain": 2}  # 表',
        'ax.set(xlabel="益", title=f"全体の\\"{t[\'新\']:.1f}\\"")',
        't.query("gain > 0")',
    ]


def test_only_the_text_of_markdown_is_translated():
    page = (
        "# ab\n\ncd\nef\n\n- gh\n  ij\n| kl |\n| mn |\n\n```sh\nop\n```\n\n$$\nqr\n$$\n> st\n> uv"
    )
    expected = "# AB\n\nCD EF\n\n- GH IJ\n| KL |\n| MN |\n\n```sh\nop\n```\n\n$$\nqr\n$$\n> ST UV"
    assert translated_markdown(page, str.upper) == expected


@each_lesson
def test_the_code_differs_only_in_its_strings(path):
    def skeleton(cell):
        nodes = ast.walk(ast.parse(cell.source.replace("teaching.ja import", "teaching import")))
        plain = [n for n in nodes if not isinstance(getattr(n, "value", None), str)]
        return sorted(repr(getattr(n, "id", None) or type(n)) for n in plain)

    pairs = zip(code_cells(read(path)), code_cells(lesson_in("ja", path)), strict=True)
    for original, cell in pairs:
        assert skeleton(cell) == skeleton(original), cell.id


@each_lesson
def test_code_that_the_text_quotes_is_still_there(path):
    codes = [read(path), lesson_in("ja", path)]
    before, after = ("\n".join(cell.source for cell in code_cells(each)) for each in codes)
    quoted = re.findall(r"`([^`]+)`", prose(read(path)))
    assert [span for span in quoted if " " in span and span in before and span not in after] == []
    assert all(old in after for old, _ in invitations(read(path)))


@each_lesson
def test_the_exercises_have_the_same_answers_and_speak_japanese(path, in_japanese):
    for name in exercise_names(read(path)):
        set_language("en")
        original = exercise(name)
        set_language("ja")
        assert JAPANESE.search(exercise(name).solution())
        if isinstance(original, Exercise):
            assert exercise(name).answer == original.answer
            assert exercise(name).verdict(original.answer) == "正解です。"
        for mistake, hint in getattr(exercise(name), "mistakes", {}).items():
            assert JAPANESE.search(hint) and exercise(name).verdict(mistake).endswith(hint)


def test_checks_and_claims_speak_japanese(in_japanese, capsys, monkeypatch):
    monkeypatch.delenv("FI_HANDCALC_STRICT", raising=False)
    check("x", 1, 1)
    with claim("x"):
        raise AssertionError
    assert [bool(JAPANESE.search(line)) for line in capsys.readouterr().out.splitlines()] == [
        True
    ] * 2
