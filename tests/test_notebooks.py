"""What every lesson has in common, and proof that nbval guards their numbers."""

import ast
import os
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))


def read(path):
    return nbformat.read(path, as_version=4)


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook):
    return [(cell.id, output) for cell in code_cells(notebook) for output in cell.outputs]


def assigned_names(cell):
    """The names that a cell binds for later cells."""

    def bound(node):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif not isinstance(node, ast.comprehension):
            for child in ast.iter_child_nodes(node):
                yield from bound(child)

    return set(bound(ast.parse(cell.source)))


@pytest.fixture(params=LESSONS, ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def lesson(path):
    return read(path)


def test_the_course_is_lessons_00_to_11():
    assert [path.name[:3] for path in LESSONS] == [f"{number:02}_" for number in range(12)]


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
    assert [
        name
        for name, output in outputs(lesson)
        if output.output_type == "error" or output.get("name") == "stderr"
    ] == []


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


def test_exercises_are_blank_and_each_has_a_solution_below(path, lesson):
    exercises = tagged(lesson, "exercise")
    assert len(exercises) in ((1,) if path == LESSONS[0] else (2, 3))
    below = [lesson.cells[lesson.cells.index(cell) + 1] for cell in exercises]
    assert below == tagged(lesson, "solution")
    for cell in exercises:
        assert [output.text[:13] for output in cell.outputs] == ["Not tried yet"], cell.id


def test_checks_and_solutions_are_folded_and_silent(lesson):
    assert len(tagged(lesson, "checks")) == 1
    for cell in tagged(lesson, "checks") + tagged(lesson, "solution"):
        assert cell.metadata.get("jupyter", {}).get("source_hidden"), cell.id
        assert cell.outputs == [], cell.id


def test_solutions_overwrite_none_of_the_learners_names(lesson):
    learners = {name for cell in tagged(lesson, "exercise") for name in assigned_names(cell)}
    assert learners
    for cell in tagged(lesson, "solution"):
        assert not assigned_names(cell) & learners, cell.id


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


def printed(cell):
    return "".join(o.get("text") or o.data.get("text/plain", "") for o in cell.outputs)


def with_1798(output):
    if output.output_type == "stream":
        output.text = output.text.replace("1797", "1798")
    else:
        output.data["text/plain"] = output.data["text/plain"].replace("1797", "1798")
    return output
