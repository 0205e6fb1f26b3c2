"""The bar that a long run shows, and that leaves nothing behind."""

import sys
from typing import Any

from tqdm import tqdm

QUIET_SECONDS = 4


def progress(total: int, description: str, *, small: bool = False) -> tqdm:
    """A bar that appears after a few seconds. A `small` job is slow only while it compiles."""
    if small:
        return tqdm(total=total, disable=True)
    where: Any = _CellOutput() if _in_notebook() else sys.stderr
    return tqdm(total=total, desc=description, delay=QUIET_SECONDS, leave=False, file=where)


def _in_notebook() -> bool:
    if "IPython" not in sys.modules:
        return False
    return hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class _CellOutput:
    """A line under a notebook's cell. Unlike stderr's pink band, it can be taken away again."""

    encoding = "utf-8"  # so that tqdm draws with blocks

    def __init__(self) -> None:
        self._shown: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        line = text.strip()  # tqdm ends by writing blanks over the bar
        content = {"text/plain": line} if line else {}
        if self._shown is not None:
            self._shown.update(content, raw=True)
        elif line:
            self._shown = display(content, raw=True, display_id=True)

    def flush(self) -> None:
        """Each write is shown at once."""
