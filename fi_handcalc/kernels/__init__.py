"""The hot loops, compiled by numba on first use and cached on disk.

numba notices when a kernel's own file changes, but not when a function that it calls from
another file does. After editing `routing.py`, delete `__pycache__` in this folder.
"""

from numba import njit

# Without the GIL, so that threads can share out the rows; dividing by 0 is left unchecked.
kernel = njit(cache=True, nogil=True, error_model="numpy")
inlined = njit(inline="always")
