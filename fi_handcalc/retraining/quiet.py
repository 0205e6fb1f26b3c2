"""Silence the warnings of many fits, from any number of threads."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_lock = threading.Lock()
_saved_filters = ExitStack()
_callers = 0


@contextmanager
def quietly() -> Iterator[None]:
    """Warning filters are global, so the first caller in sets them and the last out restores them.

    If each thread saved and restored them, one could restore another's "ignore" for good.
    """
    global _callers
    with _lock:
        if _callers == 0:
            _saved_filters.enter_context(warnings.catch_warnings(action="ignore"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if _callers == 0:
                _saved_filters.close()
