"""The hot loops, compiled by numba on first use and cached on disk.

numba notices when a kernel's own file changes, but not when a function that it calls from
another file does. After editing `routing.py`, delete `__pycache__` in this folder.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

inlined = njit(inline="always")


def kernel(function: Callable[..., Any]) -> Any:
    """Without the GIL, so that threads can share out the rows; dividing by 0 is left unchecked."""
    try:
        return njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # numba found no folder to write to, so each process compiles anew
        return njit(function, nogil=True, error_model="numpy")
