"""Each public name's docstring gives its parameters, its result and an example that runs."""

import doctest
import inspect
import multiprocessing
import os
import re

import pytest

import fi_handcalc as fi
from fi_handcalc import teaching
from fi_handcalc.auditing.report import Report
from fi_handcalc.methods.shap import ShapValues

RESULTS = (fi.Ensemble, fi.HandCalcError, Report, ShapValues)  # a user gets these, and makes none
NAMES = [
    *(getattr(fi, name) for name in fi.__all__),
    *(getattr(teaching, name) for name in teaching.__all__ if name != "datasets"),
    *(
        function
        for name, function in inspect.getmembers(teaching.datasets, inspect.isfunction)
        if function.__module__.startswith("fi_handcalc.teaching") and not name.startswith("_")
    ),
    Report,
    ShapValues,
]
each_name = pytest.mark.parametrize("public", NAMES, ids=lambda public: public.__name__)


def sections(public):
    _, *parts = re.split(r"\n\n(\w+)\n-{3,}\n", inspect.getdoc(public))
    return dict(zip(parts[::2], parts[1::2], strict=True))


@each_name
def test_parameters_and_result(public):
    found = sections(public)
    if public not in RESULTS:
        headings = re.findall(r"^\S.*", found.get("Parameters", ""), re.MULTILINE)
        described = [name for heading in headings for name in heading.split(", ")]
        assert sorted(described) == sorted(inspect.signature(public).parameters)
    if not inspect.isclass(public):
        assert re.fullmatch(r"\S.*(\n    .+)+", found["Returns"]), "Give a type, then the words."


@pytest.fixture(scope="module")
def interpreters():
    """Each process is new, and has only the slow third-party libraries loaded."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["lightgbm", "matplotlib.figure", "numba", "pandas"])
    return context


@each_name
def test_the_example_runs_in_a_fresh_interpreter(public, interpreters, tmp_path):
    example = sections(public)["Examples"]
    assert doctest.DocTestParser().get_examples(example)
    (tmp_path / "example.txt").write_text(example, "utf-8")
    with interpreters.Pool(1, os.chdir, [tmp_path]) as pool:
        options = {"module_relative": False, "encoding": "utf-8"}
        assert pool.apply(doctest.testfile, ["example.txt"], options).failed == 0
