"""Write docs/solutions.md from the lessons' questions and the package's solutions."""

import re
from itertools import pairwise
from pathlib import Path

import nbformat

from fi_handcalc.teaching import exercise

ROOT = Path(__file__).parents[1]
OPENING = """# Solutions

Each solution is folded under its question. In a notebook, `show_solution=True` shows the same.
"""


def section(path: Path) -> str:
    cells = nbformat.read(path, as_version=4).cells
    title = cells[0].source.splitlines()[0].removeprefix("# ")
    parts = [f"## [{title}](../notebooks/{path.name})"]
    for above, cell in pairwise(cells):
        for name in re.findall(r'exercise\("(.+?)"\)', cell.source):
            question = above.source[above.source.rindex("**Exercise") :]
            solution = exercise(name).solution()
            parts += [question, "<details><summary>Solution</summary>", solution, "</details>"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    sections = [section(path) for path in sorted(ROOT.glob("notebooks/*.ipynb"))]
    (ROOT / "docs" / "solutions.md").write_text("\n".join([OPENING, *sections]), "utf-8")
