"""Have numba compile a function on first use, and keep the result on disk."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba import njit

# numba notices a change to a kernel's own file, but not to a function that it calls from another.
# So the name under which a kernel is cached holds a digest of this whole folder.
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_EDITION = sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:8]

inlined = njit(inline="always")


def kernel(function: Callable[..., Any]) -> Any:
    """Without the GIL, so that threads can share out the rows; dividing by 0 is left unchecked."""
    function.__qualname__ += f"_{_EDITION}"
    try:
        return njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # numba found no folder to write to, so each process compiles anew
        return njit(function, nogil=True, error_model="numpy")
