import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

SLOW_RUN = """
import time
from fi_handcalc import progress
progress.QUIET_SECONDS = 0.1
with progress.progress(3, "Fits") as bar:
    for _ in range(3):
        time.sleep(0.15)
        bar.update()
"""


class Watching(NotebookClient):
    shown: list[str] = []

    def process_message(self, msg, cell, cell_index):
        self.shown.append(msg["content"].get("data", {}).get("text/plain", ""))
        return super().process_message(msg, cell, cell_index)


def test_a_bar_in_a_notebook_is_shown_and_then_leaves_nothing(monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    client = Watching(new_notebook(cells=[new_code_cell(SLOW_RUN)]), kernel_name="python3")
    notebook = client.execute()
    nbformat.validate(notebook)
    assert any(line.startswith("Fits") and "2/3" in line for line in client.shown)
    (output,) = notebook.cells[0].outputs
    assert output.output_type == "display_data" and output.data == {}
