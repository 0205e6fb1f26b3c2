"""Imports point back only, and a library's folder is reached only through its record."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import fi_handcalc

PACKAGE = Path(fi_handcalc.__file__).parent
LAYERS = [
    "errors formulas progress",
    "model",
    "libraries",
    "methods fast",
    "retraining",
    "methods.drop_column verifying",
    "teaching translation",
    "auditing",
    "workshop cli",
]
LAYER_OF = {part: number for number, parts in enumerate(LAYERS) for part in parts.split()}
FOLDERS = ("libraries.xgboost", "libraries.lightgbm", "libraries.catboost")


def imports():
    """Each (file, what it imports), as dotted names within the package."""
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        if parts == ("__init__",):  # it gathers the public names
            continue
        if path.match("exercises/lesson_*.py"):  # loaded on demand, and as free as a notebook
            continue
        package = ".".join(["fi_handcalc", *parts[:-1]])
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            names = []
            if isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                names = [f"{module}.{alias.name}" for alias in node.names]
            elif isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            for name in names:
                if name.startswith("fi_handcalc."):
                    yield ".".join(parts), name.removeprefix("fi_handcalc.")


def within(name, part):
    return f"{name}.".startswith(f"{part}.")


def layer(name):
    if name in fi_handcalc.__all__:  # a public name stands where it is defined
        name = getattr(fi_handcalc, name).__module__.removeprefix("fi_handcalc.")
    return max(number for part, number in LAYER_OF.items() if within(name, part))


def test_imports_point_back_only():
    found = list(imports())
    assert ("methods.values_change", "formulas.pair_score") in found
    assert [(file, name) for file, name in found if layer(name) > layer(file)] == []


def test_only_the_list_of_records_imports_from_a_librarys_folder():
    outsiders = {
        file
        for file, name in imports()
        for folder in FOLDERS
        if within(name, folder) and not within(file, folder)
    }
    assert outsiders == {"libraries.__init__"}
