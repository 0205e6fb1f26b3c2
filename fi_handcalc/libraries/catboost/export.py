"""The two things that CatBoost itself is asked for: its JSON export, and its hash of a label."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ...errors import HandCalcError, damaged, diverged
from .cbm_trees import take_trees

TEXT_FEATURES = (
    "CatBoost cannot export a model with text or embedding features, so its trees cannot be "
    "read. Train without them, or use its own get_feature_importance."
)
# JSON cannot hold the border of minus infinity that a column such as log(count) gets, so CatBoost
# refuses to export it. This number, which no real border is, takes its place on the way.
_STAND_IN = np.float32(-3.0123456e38)
_HAS_TEXT = 3  # the converter's exit code
_CONVERT = f"""
import sys, catboost
model = catboost.CatBoost().load_model(sys.argv[1])
print('loaded')
if model.get_text_feature_indices() or model.get_embedding_feature_indices():
    sys.exit({_HAS_TEXT})
model.save_model(sys.argv[2], format="json")
"""


def export(model: Any, pool: Any = None) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json", pool=pool)
        return json.loads(path.read_bytes())


def export_fitted(model: Any) -> dict[str, Any]:
    import catboost

    try:
        if any(-np.inf in borders for borders in model.get_borders().values()):
            model = catboost.CatBoost().load_model(blob=_without_infinity(_cbm(model)))
        # A sum of models has no `params`, and CatBoost may refuse to save it as a .cbm.
        if "params" in model.get_metadata() and (taken := take_trees(_cbm(model))):
            trees, rest = taken
            document = export(catboost.CatBoost().load_model(blob=rest))
            return _with_infinity(document | {"oblivious_trees": trees})
        return _with_infinity(export(model))
    except catboost.CatBoostError as error:
        raise _not_exported(str(error)) from error


def keeps_all_tables(model: Any) -> bool:
    """Whether a sum of models has clashing CTR tables. CatBoost then refuses to save it."""
    import catboost

    if "params" in model.get_metadata():  # trained, and not summed
        return False
    try:
        _cbm(model)
    except catboost.CatBoostError:
        return True
    return False


def _cbm(model: Any) -> bytes:
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.cbm")
        model.save_model(str(path))
        return path.read_bytes()


def convert_cbm(data: bytes) -> dict[str, Any]:
    """Export a .cbm in another process, since a damaged one can crash CatBoost."""
    with TemporaryDirectory() as folder:
        cbm, exported = Path(folder, "model.cbm"), Path(folder, "model.json")
        cbm.write_bytes(_without_infinity(data))
        command = [sys.executable, "-P", "-c", _CONVERT, str(cbm), str(exported)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode == _HAS_TEXT:
            raise HandCalcError(TEXT_FEATURES)
        if done.returncode == 1 and "loaded" in done.stdout:
            raise _not_exported(done.stderr.strip().rpartition("\n")[2])
        if done.returncode:
            last_line = done.stderr.strip().rpartition("\n")[2] or "it crashed"
            raise damaged(f"CatBoost could not convert it ({last_line[-200:]})")
        return _with_infinity(json.loads(exported.read_bytes()))


def _not_exported(message: str) -> HandCalcError:
    if "invalid float value" in message:
        return diverged()
    return HandCalcError(
        f"CatBoost cannot export this model as JSON ({message[-200:]}), so its trees cannot be "
        "read. Use its own get_feature_importance."
    )


def _without_infinity(data: bytes) -> bytes:
    """A .cbm is 'CBM1', the size of the trees, the trees, and then the CTR tables."""
    changed, end_of_trees = bytearray(data), 8 + int.from_bytes(data[4:8], "little")
    numbers = np.frombuffer(changed, "<f4", len(data) // 4)
    if (numbers[: end_of_trees // 4] == -np.inf).any():
        numbers[numbers == -np.inf] = _STAND_IN  # a CTR's table names its borders too
    return bytes(changed)


def _with_infinity(document: dict[str, Any]) -> dict[str, Any]:
    def restored(border: float) -> float:
        return -np.inf if np.float32(border) == _STAND_IN else border

    info = document["features_info"]
    for feature in info.get("float_features", ()):
        feature["borders"] = [restored(border) for border in feature["borders"] or ()]
    for ctr in info.get("ctrs", ()):
        for element in ctr["elements"]:
            if "border" in element:
                element["border"] = restored(element["border"])
    return document


def hashes(labels: set[str]) -> dict[str, int]:
    """Each label's hash, signed as the trees have it. An export with a pool lists them."""
    import catboost

    found: dict[str, int] = {}
    while wanted := labels - found.keys():  # of two labels with one hash, only one is listed
        pool = catboost.Pool([[label] for label in wanted], cat_features=[0])
        table = export(_any_model(), pool)["features_info"]["cat_features_hash"]
        listed = {row["value"]: (row["hash"] + 2**31) % 2**32 - 2**31 for row in table}
        if not wanted & listed.keys():
            raise HandCalcError(f"CatBoost cannot export the label {min(wanted)!r}. Rename it.")
        found |= listed
    return found


@cache
def _any_model() -> Any:
    import catboost

    model = catboost.CatBoostRegressor(
        iterations=1, depth=1, thread_count=1, silent=True, allow_writing_files=False
    )
    return model.fit([["a"], ["b"]], [0, 1], cat_features=[0])
