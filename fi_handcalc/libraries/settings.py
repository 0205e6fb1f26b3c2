"""Read a training setting, which a file holds as text and a user may pass in any form."""

from collections.abc import Mapping
from typing import Any

from ..errors import HandCalcError


def number_in(settings: Mapping[str, Any], name: str, default: float = 0) -> float:
    value = settings.get(name, default)
    try:
        return float({"true": 1, "false": 0}.get(str(value).lower(), value))
    except (TypeError, ValueError):
        raise HandCalcError(
            f"The training parameter {name} is {value!r:.60}. Pass a number for it in `params`."
        ) from None
