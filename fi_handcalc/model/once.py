"""Work out what depends on a model alone only once."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from .ensemble import Ensemble

T = TypeVar("T")


def once_per_model(prepare: Callable[[Ensemble], T]) -> Callable[[Ensemble], T]:
    """Keep the result for as long as the `Ensemble` lives. The result must not refer to it.

    It cannot go stale: an `Ensemble` is frozen, and `load` reads a library's model anew each time.
    """
    results: WeakKeyDictionary[Ensemble, T] = WeakKeyDictionary()

    @wraps(prepare)
    def prepared(model: Ensemble) -> T:
        if model not in results:
            results[model] = prepare(model)
        return results[model]

    return prepared
