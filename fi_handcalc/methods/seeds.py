"""Turn a user's `random_state` into random numbers."""

from typing import Any

from sklearn.utils import check_random_state

from ..errors import HandCalcError


def random_source(random_state: Any) -> Any:
    """The RandomState that scikit-learn would make of this."""
    try:
        return check_random_state(random_state)
    except ValueError:
        raise HandCalcError(
            f"random_state={random_state!r} is no seed. Pass a whole number from 0 to 2**32 - 1."
        ) from None
