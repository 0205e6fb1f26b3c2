"""Try everything that the lessons rely on, and name the remedy for whatever fails."""

import platform
import sys
from collections.abc import Callable
from importlib import metadata
from typing import Any

from packaging.requirements import Requirement

import fi_handcalc as fi

PINNED_INSTALL = 'in the course\'s folder, run: python -m pip install ".[workshop]"'

# What an error message contains, and what to do about it.
REMEDIES = {
    "libomp": "install the OpenMP runtime. On macOS: brew install libomp",
    "libgomp": "install the OpenMP runtime. On Debian or Ubuntu: sudo apt-get install libgomp1",
    "vcomp140": "install the Microsoft Visual C++ Redistributable",
    "another Python": "run: python -m ipykernel install --sys-prefix, and unset JUPYTER_PATH",
}


def _sample() -> tuple[Any, Any]:
    from sklearn.datasets import make_regression

    return make_regression(n_samples=100, n_features=3, random_state=0)


def _xgboost() -> Any:
    from xgboost import XGBRegressor

    return XGBRegressor(n_estimators=2, max_depth=2).fit(*_sample())


def _lightgbm() -> Any:
    from lightgbm import LGBMRegressor

    return LGBMRegressor(n_estimators=2, verbose=-1).fit(*_sample())


def _catboost() -> Any:
    from catboost import CatBoostRegressor

    return CatBoostRegressor(iterations=2, verbose=0, allow_writing_files=False).fit(*_sample())


def _shap() -> None:
    from shap import TreeExplainer

    TreeExplainer(_xgboost()).shap_values(_sample()[0])


def _chart() -> None:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure()
    figure.subplots().barh(["A", "B"], [1, 2])
    FigureCanvasAgg(figure).draw()


def _tree() -> bytes:
    from ..teaching import draw_tree

    return draw_tree(_xgboost(), 0).png


def _compile() -> None:
    X, y = _sample()
    for model in (_xgboost(), _catboost()):  # oblivious trees have kernels of their own
        fi.predict_margin(model, X)
        fi.shap_values(model, X)
        fi.shap_values(model, X[:1])  # and so has a single row
        fi.permutation_importance(model, X, y)


def _notebook() -> None:
    import jupyterlab.labapp  # noqa: F401
    from nbclient import execute
    from nbformat.v4 import new_code_cell, new_notebook

    cell = new_code_cell("import sys; print(sys.prefix)")
    notebook = new_notebook(cells=[cell])
    execute(notebook, kernel_name="python3", timeout=20, extra_arguments=["--log-level=ERROR"])
    prefix = cell.outputs[-1].text.strip()
    if prefix != sys.prefix:
        raise RuntimeError(f"Jupyter's python3 kernel starts another Python, in {prefix}")


CHECKS: dict[str, Callable[[], object]] = {
    "XGBoost trains": _xgboost,
    "LightGBM trains": _lightgbm,
    "CatBoost trains": _catboost,
    "shap explains a model": _shap,
    "a chart draws": _chart,
    "a tree draws": _tree,
    "the numba kernels compile": _compile,
    "Jupyter runs a notebook": _notebook,
}


def doctor() -> bool:
    """Print a report, and return whether everything works. Other versions are no failure."""
    print(f"Python {platform.python_version()} on {platform.system()}, in {sys.prefix}\n")
    failures = sum(not _passes(name, check) for name, check in CHECKS.items())
    if differences := _version_differences():
        print("\nThese differ from the workshop's versions, so some of your numbers may too:")
        print(*differences, sep="\n")
        print(f"To match them, {PINNED_INSTALL}")
    else:
        print("\nThe versions are the workshop's.")
    print(f"\n{failures} of {len(CHECKS)} checks failed." if failures else "\nReady.")
    return not failures


def _passes(name: str, check: Callable[[], object]) -> bool:
    # The name goes out first, so that it is on screen if a library takes the interpreter down.
    print(f"{name:<28}", end="", flush=True)
    try:
        check()
    except Exception as error:
        message = f"{type(error).__name__}: {str(error).strip()}"
        remedies = [remedy for sign, remedy in REMEDIES.items() if sign in message]
        print("FAILED", *message.splitlines(), sep="\n    ")
        for remedy in remedies or [f"make a new virtual environment and, {PINNED_INSTALL}"]:
            print(f"    Remedy: {remedy}")
        return False
    print("ok")
    return True


def _version_differences() -> list[str]:
    differences = []
    for requirement in map(Requirement, metadata.requires("fi-handcalc") or []):
        if not (requirement.marker and requirement.marker.evaluate({"extra": "workshop"})):
            continue
        name, pinned = requirement.name, str(requirement.specifier).removeprefix("==")
        installed = next((d.version for d in metadata.distributions(name=name)), "not installed")
        if installed != pinned:
            differences.append(f"    {name} {installed} (workshop: {pinned})")
    return differences
