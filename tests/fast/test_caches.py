import gc
import os
import shutil
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from models import assert_close, every_library, fitted, library_margin, saved

import fi_handcalc as fi


@every_library
def test_a_refitted_model_is_read_anew(library):
    model, X, y = fitted(library, categories=True)
    loaded, first = fi.load(model), fi.predict_margin(model, X)
    fi.shap_values(model, X[:1])
    model.fit(X, -y)
    assert_close(fi.predict_margin(model, X), library_margin(model, X))
    explained = fi.shap_values(model, X[:1])
    assert_close(explained.base_values + explained.values.sum(), library_margin(model, X[:1]))
    assert_close(fi.predict_margin(loaded, X), first)


def test_labels_met_in_later_calls_are_hashed_too():
    source, X, _ = fitted("catboost", categories=True, iterations=30)
    model = fi.load(source)
    for rows in (X[:1], X[1:9], X):
        assert_close(fi.predict_margin(model, rows), library_margin(source, rows))


def test_what_is_kept_for_a_model_goes_with_it():
    source, X, y = fitted("catboost", categories=True)
    model = fi.load(source)
    fi.shap_values(model, X), fi.permutation_importance(model, X, y)
    nodes = weakref.ref(model.nodes)
    del model
    gc.collect()
    assert nodes() is None


def test_an_edit_reaches_the_kernels_of_other_files(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(fi.__file__).parent, tmp_path / "fi_handcalc", ignore=ignore)
    model, X, _ = fitted("catboost")
    saved(model, tmp_path / "m")
    script = "import fi_handcalc as fi; print(fi.predict_margin('m', [[0, 0, 0, 0]])[0])"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def margin():
        return float(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env))

    assert margin() == pytest.approx(model.predict(X[:1] * 0)[0])
    assert list((tmp_path / "cache").rglob("rulers.*.nbc"))
    routing = tmp_path / "fi_handcalc" / "fast" / "routing.py"  # rulers.py calls its rule
    routing.write_text(routing.read_text("utf-8").replace("(x <= cut)", "(x <= 1e30)"), "utf-8")
    assert margin() == pytest.approx(model.predict(X[:1] * 0 - 1e9)[0])
