"""Run the notebooks named on the command line and store their outputs in place.

Nothing that varies between runs is stored, so an unchanged lesson gives no diff.
"""

import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient


def store_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, record_timing=False, coalesce_streams=True)
    client.execute(cwd=path.parent)
    del notebook.metadata.language_info["version"]
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)  # timings that an editor saved
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        start = time.perf_counter()
        store_outputs(Path(name))
        print(f"{time.perf_counter() - start:5.1f} s  {name}", flush=True)
