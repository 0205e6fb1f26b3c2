"""Write the two pictures in docs/images/."""

import base64
from pathlib import Path

import nbformat

from fi_handcalc.teaching.trees import render

ROOT = Path(__file__).parents[1]
ARCHITECTURE = """digraph {
    graph [dpi=110, nodesep=0.3, ranksep=0.3, pad=0.15]
    node [shape=box, style="rounded,filled", fillcolor="#0072B230", fontname="DejaVu Sans"]
    source [label="a library's model, or its file", fillcolor=white]
    rows [label="the user's data", fillcolor=white]
    notebooks [label="notebooks/", fillcolor="#E69F0040"]
    libraries [label="libraries/\\nxgboost/, lightgbm/, catboost/"]
    model [label="model/\\none tree form, one table of numbers"]
    formulas [label="formulas.py\\nstep, score, gain, pair score", fillcolor="#E69F0040"]
    methods [label="methods/\\ncounting, replay, SHAP, permutation, drop-column"]
    fast [label="fast/\\nkernels and batching"]
    retraining [label="retraining/\\ncopies, folds, fits"]
    verifying [label="verifying/\\nbeside the library's answers"]
    auditing [label="auditing/\\nto a decision"]
    teaching [label="teaching/\\nchecks and figures"]
    source -> libraries -> model -> methods -> {verifying auditing teaching} -> notebooks
    rows -> model
    {formulas fast retraining} -> methods
}"""


def main() -> None:
    images = ROOT / "docs" / "images"
    (images / "architecture.png").write_bytes(render(ARCHITECTURE))
    lesson = nbformat.read(next((ROOT / "notebooks").glob("00_*.ipynb")), as_version=4)
    (chart,) = (cell for cell in lesson.cells if cell.id == "chart")
    png = base64.b64decode(chart.outputs[0].data["image/png"])
    (images / "four-rankings.png").write_bytes(png)


if __name__ == "__main__":
    main()
