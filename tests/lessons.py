"""Reading and running the lessons, for the tests of them."""

import os
import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
FOLDED = ("setup", "figure", "claims")
NO_LONGER = "one claim of the text no longer holds"


def read(path):
    return nbformat.read(path, as_version=4)


def tagged(notebook, *tags):
    return [cell for cell in notebook.cells if set(tags) & set(cell.metadata.get("tags", []))]


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def visible_cells(notebook):
    return [cell for cell in code_cells(notebook) if cell not in tagged(notebook, *FOLDED)]


def prose(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def outputs(notebook):
    return [(cell.id, output) for cell in code_cells(notebook) for output in cell.outputs]


def printed(cell):
    return "".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs)


def complaints(notebook):
    """The errors and warnings among the outputs."""
    return [
        (name, output.get("evalue") or output.get("text"))
        for name, output in outputs(notebook)
        if output.output_type == "error" or output.get("name") == "stderr"
    ]


def exercise_names(notebook):
    sources = "\n".join(cell.source for cell in tagged(notebook, "exercise"))
    return re.findall(r'exercise\("(.+?)"\)', sources)


def invitations(notebook):
    """The code to change, and what to change it to, from each "Try it"."""
    paragraphs = re.findall(r"^\*\*Try it\.\*\*.*", prose(notebook), re.MULTILINE)
    return [re.search(r"[Cc]hange `(.+?)` to `(.+?)`", text).groups() for text in paragraphs]


def run(notebook, folder, *, strict=False):
    """Run every cell, as a learner's Run All does, or strictly as CI does."""
    env = os.environ | {"TQDM_DISABLE": "1", "FI_HANDCALC_STRICT": "1" if strict else ""}
    client = NotebookClient(notebook, allow_errors=True, coalesce_streams=True)
    return client.execute(cwd=folder, env=env)
