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
    readers [label="readers/\\none for each format"]
    ensemble [label="ensemble.py, nodes.py\\none tree form"]
    data [label="data.py\\nchecks and encodes"]
    methods [label="methods/ and kernels/\\ncounting, replay, SHAP, permutation, drop-column"]
    verifying [label="verifying.py\\nagainst references.py"]
    auditing [label="auditing/\\nto a decision"]
    teaching [label="teaching/\\nchecks and figures"]
    source -> readers -> ensemble -> methods -> {verifying auditing teaching} -> notebooks
    rows -> data -> methods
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
