"""What every lesson has in common, and proof that nbval guards their numbers."""

import ast
import os
import re
import subprocess
import sys
from itertools import pairwise
from statistics import median

import nbformat
import pytest
from lessons import (
    FOLDED,
    LESSONS,
    NO_LONGER,
    ROOT,
    code_cells,
    complaints,
    exercise_names,
    invitations,
    outputs,
    printed,
    prose,
    read,
    tagged,
    visible_cells,
)


@pytest.fixture(params=LESSONS, ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def lesson(path):
    return read(path)


def test_the_lessons_are_numbered_in_order():
    assert [path.name[:3] for path in LESSONS] == [f"{n:02}_" for n in range(len(LESSONS))]


def test_format_kernel_and_cell_ids(path):
    # nbformat.read would mend a missing or repeated id before we saw it.
    lesson = nbformat.reader.reads(path.read_text(encoding="utf-8"))
    ids = [cell.id for cell in lesson.cells]
    assert len(set(ids)) == len(ids)
    assert [name for name in ids if re.fullmatch(r"[0-9a-f-]{8,}", name)] == [], "name these cells"
    assert (lesson.nbformat, lesson.nbformat_minor) == (4, 5)
    assert lesson.metadata.kernelspec.name == "python3"
    nbformat.validate(lesson)


def test_outputs_come_from_one_run_from_the_top(lesson):
    # nbval compares nothing in a cell that was never run.
    counts = [cell.execution_count for cell in code_cells(lesson)]
    assert counts == list(range(1, len(counts) + 1)), "run `make outputs`"


def test_no_warning_or_error_is_stored(lesson):
    assert complaints(lesson) == []
    assert [cell.id for cell in code_cells(lesson) if NO_LONGER in printed(cell)] == []


def test_every_figure_has_alt_text(lesson):
    assert [
        name
        for name, output in outputs(lesson)
        if "image/png" in output.get("data", {})
        and not output.metadata.get("image/png", {}).get("alt")
    ] == []
    assert [cell.id for cell in lesson.cells if "![](" in cell.source] == []


def test_no_cell_is_exempt_from_nbval(lesson):
    for cell in code_cells(lesson):
        marks = " ".join([cell.source, *cell.metadata.get("tags", [])])
        assert not re.search(r"nbval[-_]|pytest_validate|raises-exception", marks, re.I), cell.id


def test_exercises_are_blank_and_stand_alone(path, lesson):
    assert exercise_names(lesson)
    assert all(name.startswith(f"{path.name[:2]}.") for name in exercise_names(lesson))
    for cell in tagged(lesson, "exercise"):
        question = lesson.cells[lesson.cells.index(cell) - 1]
        assert question.source.count("**Exercise") == 1, cell.id
        assert cell.source.startswith("from fi_handcalc.teaching import exercise\n"), cell.id
        assert cell.source.endswith(", show_solution=False)"), cell.id
        assert [output.text[:13] for output in cell.outputs] == ["Not tried yet"], cell.id


def test_a_folded_cell_shows_only_what_it_is_for(lesson):
    folded = [
        cell for cell in lesson.cells if cell.metadata.get("jupyter", {}).get("source_hidden")
    ]
    assert folded == tagged(lesson, *FOLDED)
    for cell in folded:
        assert re.match(r"# [A-Z].*\.\n", cell.source), cell.id
    for cell in tagged(lesson, "claims"):
        assert cell.outputs == [], cell.id


def test_every_assertion_is_a_folded_claim(lesson):
    def assertions(node):
        return {each for each in ast.walk(node) if isinstance(each, ast.Assert)}

    assert [cell.id for cell in visible_cells(lesson) if "claim(" in cell.source] == []
    guarded = set()
    for cell in code_cells(lesson):
        code = ast.parse(cell.source)
        for node in ast.walk(code):
            if isinstance(node, ast.With) and ast.unparse(node).startswith("with claim("):
                assert assertions(node), f"a claim in {cell.id} asserts nothing"
                guarded |= assertions(node)
        assert assertions(code) <= guarded, cell.id
    assert guarded


def test_the_code_comes_in_small_explained_pieces(lesson):
    taught = [cell for cell in visible_cells(lesson) if cell not in tagged(lesson, "exercise")]
    lines = [sum(map(bool, cell.source.splitlines())) for cell in taught]
    assert median(lines) <= 6 and max(lines) <= 15
    assert len(prose(lesson).split()) >= 10 * sum(lines)


def test_a_guess_is_answered_by_code_and_then_by_a_text_cell_of_its_own(lesson):
    texts = [cell for cell in lesson.cells if cell.cell_type == "markdown"]
    for guess, answer in pairwise(texts):
        if "**Guess first.**" in guess.source:
            assert guess.source.splitlines()[-1].startswith("**Guess first.**"), guess.id
            assert lesson.cells.index(answer) > lesson.cells.index(guess) + 1, guess.id
            assert not re.search(r"^(#|\*\*)", answer.source, re.MULTILINE), answer.id


def test_it_invites_an_experiment_and_closes_with_sources(lesson):
    assert 1 <= len(invitations(lesson)) <= 2
    assert len(re.findall(r"^- .*\]\(https://", prose(lesson).split("## Sources")[1], re.M)) in (
        2,
        3,
    )


def test_its_links_lead_somewhere(path, lesson):
    links = re.findall(r"\]\((?!https://)([^)#]+)", prose(lesson))
    assert [link for link in links if not (path.parent / link).exists()] == []


def test_it_links_to_its_own_section_of_the_helpers_page_if_there_is_one(path, lesson):
    number = path.name[:2]
    has_section = f"## Lesson {number}\n" in (ROOT / "docs/helper.md").read_text("utf-8")
    linked = re.findall(r"helper\.md#lesson-(\d+)", prose(lesson))
    assert linked == ([number] if has_section else [])


def test_the_readme_gives_each_lessons_own_minutes(path, lesson):
    minutes = re.search(r"\*\*Time:\*\* (\d+) minutes", lesson.cells[0].source)[1]
    assert re.search(rf"{path.name}\) .* {minutes} \|", (ROOT / "README.md").read_text("utf-8"))


def test_the_plans_stop_at_headings_that_exist():
    stops = re.findall(
        r'lesson (\d+), up to "(.+?)"', (ROOT / "docs/instructors.md").read_text("utf-8")
    )
    assert stops
    assert [stop for n, stop in stops if f"# {stop}\n" not in prose(read(LESSONS[int(n)]))] == []


@pytest.mark.parametrize(("this", "following"), list(pairwise(LESSONS)), ids=lambda p: p.name[:2])
def test_each_lesson_links_to_the_next(this, following):
    assert any(f"]({following.name})" in cell.source for cell in read(this).cells)


def test_nbval_fails_on_a_changed_number_and_only_there(tmp_path):
    """Store lesson 02's outputs afresh, so that this holds on any library versions."""
    lesson = tmp_path / LESSONS[2].name
    lesson.write_bytes(LESSONS[2].read_bytes())
    env = os.environ | {"TQDM_DISABLE": "1"}
    subprocess.run([sys.executable, ROOT / "tools/store_outputs.py", lesson], env=env, check=True)

    notebook = read(lesson)
    cells = code_cells(notebook)
    at = next(i for i, cell in enumerate(cells) if "1797" in printed(cell))
    cells[at].outputs = [with_1798(output) for output in cells[at].outputs]
    nbformat.write(notebook, lesson)

    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", lesson.name]
    result = subprocess.run(nbval, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert result.returncode == pytest.ExitCode.TESTS_FAILED
    assert f"1 failed, {len(cells) - 1} passed" in result.stdout
    assert "1798" in result.stdout


def with_1798(output):
    if output.output_type == "stream":
        output.text = output.text.replace("1797", "1798")
    else:
        output.data["text/plain"] = output.data["text/plain"].replace("1797", "1798")
    return output
