"""The two things that CatBoost itself is asked for: its JSON export, and its hash of a label."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import HandCalcError, damaged

TEXT_FEATURES = (
    "CatBoost cannot export a model with text or embedding features, so its trees cannot be "
    "read. Train without them, or use its own get_feature_importance."
)
_HAS_TEXT = 3  # the converter's exit code
_CONVERT = f"""
import sys, catboost
model = catboost.CatBoost().load_model(sys.argv[1])
if model.get_text_feature_indices() or model.get_embedding_feature_indices():
    sys.exit({_HAS_TEXT})
model.save_model(sys.argv[2], format="json")
"""


def export(model: Any, pool: Any = None) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json", pool=pool)
        return json.loads(path.read_bytes())


def convert_cbm(data: bytes) -> dict[str, Any]:
    """Export a .cbm in another process, since a damaged one can crash CatBoost."""
    with TemporaryDirectory() as folder:
        cbm, exported = Path(folder, "model.cbm"), Path(folder, "model.json")
        cbm.write_bytes(data)
        command = [sys.executable, "-P", "-c", _CONVERT, str(cbm), str(exported)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode == _HAS_TEXT:
            raise HandCalcError(TEXT_FEATURES)
        if done.returncode:
            last_line = done.stderr.strip().rpartition("\n")[2] or "it crashed"
            raise damaged(f"CatBoost could not convert it ({last_line[-200:]})")
        return json.loads(exported.read_bytes())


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
