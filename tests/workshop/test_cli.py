"""The `fi-handcalc` command, run as a learner runs it."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
COMMAND = shutil.which("fi-handcalc", path=sysconfig.get_path("scripts"))


def run(*words, cwd, env=None, **options):
    env = os.environ | {name: str(value) for name, value in (env or {}).items()}
    return subprocess.run(
        [COMMAND, *words], cwd=cwd, env=env, capture_output=True, text=True, **options
    )


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def fresh_copy(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    result = run("lab", "--copy-only", cwd=home)
    assert result.returncode == 0, result.stderr
    return home / "my-lessons"


def test_the_copy_has_every_cell_and_no_output(fresh_copy):
    assert [path.name for path in sorted(fresh_copy.glob("*.ipynb"))] == [p.name for p in LESSONS]
    assert LESSONS[0].name.startswith("00_")
    for lesson in LESSONS:
        stored = nbformat.read(lesson, as_version=4)
        copy = nbformat.read(fresh_copy / lesson.name, as_version=4)
        nbformat.validate(copy)
        for ours, theirs in zip(stored.cells, copy.cells, strict=True):
            assert (theirs.id, theirs.metadata) == (ours.id, ours.metadata)
            if theirs.cell_type == "code":
                assert theirs.source == ours.source
                assert (theirs.outputs, theirs.execution_count) == ([], None)


def test_no_link_in_the_copy_is_dead(fresh_copy):
    links = [
        (page, target)
        for page in [*fresh_copy.glob("*.ipynb"), *fresh_copy.glob("docs/*.md")]
        for target in re.findall(r"\]\(([\w./-]+\.\w+)[)#]", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [(page.name, to) for page, to in links if not (page.parent / to).exists()] == []


def test_a_name_that_starts_with_a_tilde_is_a_folder(tmp_path):
    assert run("lab", "~lessons", "--copy-only", cwd=tmp_path).returncode == 0
    assert (tmp_path / "~lessons" / LESSONS[0].name).exists()


def test_a_second_run_keeps_the_learners_files_and_restores_missing_ones(fresh_copy, tmp_path):
    folder = shutil.copytree(fresh_copy, tmp_path / "授業 notes")
    (folder / LESSONS[0].name).write_text("my work")
    (folder / LESSONS[1].name).write_text("")
    (folder / "docs" / "install.md").write_text("my notes")
    expected = contents(folder)
    (folder / LESSONS[2].name).unlink()

    result = run("lab", folder.name, "--copy-only", cwd=tmp_path)

    assert f"1 copied, {len(LESSONS) - 1} already there" in result.stdout
    assert contents(folder) == expected


def test_a_link_to_a_missing_file_is_the_learners_too(tmp_path):
    link = tmp_path / LESSONS[0].name
    link.symlink_to(tmp_path / "on an unplugged drive")
    assert run("lab", ".", "--copy-only", cwd=tmp_path).returncode == 0
    assert link.is_symlink() and not link.exists()


def test_a_run_that_fails_midway_leaves_no_half_lesson(fresh_copy, tmp_path):
    resource = pytest.importorskip("resource")

    def disk_fills_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    env = {"PYTHONDONTWRITEBYTECODE": 1}
    failed = run("lab", "--copy-only", cwd=tmp_path, env=env, preexec_fn=disk_fills_up)
    assert "Cannot copy the lessons" in failed.stderr

    run("lab", "--copy-only", cwd=tmp_path)
    assert contents(tmp_path / "my-lessons") == contents(fresh_copy)


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "taken").write_text("mine")
    result = run("lab", "taken", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith("Cannot copy the lessons")
    assert (tmp_path / "taken").read_text() == "mine"


def test_doctor_passes_and_reports_another_version(tmp_path):
    record = tmp_path / "shap-0.0.1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: shap\nVersion: 0.0.1\n")
    pinned = re.search(r'"shap==(.+)"', (ROOT / "pyproject.toml").read_text())[1]

    result = run("doctor", cwd=tmp_path, env={"PYTHONPATH": tmp_path})

    assert result.returncode == 0, result.stdout + result.stderr
    assert f"shap 0.0.1 (workshop: {pinned})" in result.stdout
    assert list(tmp_path.iterdir()) == [record]


def test_doctor_names_the_remedies_for_a_broken_install_and_goes_on(tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: libomp.dylib')")
    (tmp_path / "catboost.py").write_text("raise ValueError('numpy.dtype size changed')")

    result = run("doctor", cwd=tmp_path, env={"PYTHONPATH": tmp_path})

    assert result.returncode == 1
    assert re.search(r"LightGBM trains +FAILED\n.*\n.*brew install libomp", result.stdout)
    assert re.search(r"CatBoost trains +FAILED\n.*dtype size.*\n.*pip install", result.stdout)
    assert re.search(r"a tree draws +ok", result.stdout)


def test_doctor_notices_a_kernel_of_another_python(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "other"], check=True)
    env = {"PYTHONPATH": sysconfig.get_path("purelib"), "JUPYTER_PATH": tmp_path / "share/jupyter"}
    register = [tmp_path / "other/bin/python", "-m", "ipykernel", "install", "--prefix", tmp_path]
    subprocess.run(register, env=os.environ | env, check=True)

    result = run("doctor", cwd=tmp_path, env=env)

    assert result.returncode == 1
    assert re.search(r"another Python.*other\n.*ipykernel install", result.stdout)


def test_a_japanese_copy_stands_beside_the_english_one(fresh_copy, tmp_path):
    folder = shutil.copytree(fresh_copy, tmp_path / "both")
    english = contents(folder)
    result = run("lab", folder, "--lang", "ja", "--copy-only", cwd=tmp_path)
    assert f"{len(LESSONS)} copied" in result.stdout
    assert english.items() <= contents(folder).items()

    for page in [*folder.glob("*.ja.ipynb"), *folder.glob("docs/*.ja.md")]:
        links = re.findall(r"\]\(([\w./-]+\.(?:md|ipynb))[)#]", page.read_text("utf-8"))
        assert [to for to in links if ".ja." not in to or not (page.parent / to).exists()] == []
    first = nbformat.read(next(folder.glob("00_*.ja.ipynb")), as_version=4)
    assert "言語モデル" in first.cells[0].source
