"""Read a training setting, which a file holds as text and a user may pass in any form."""

from collections.abc import Mapping
from typing import Any

from ..errors import HandCalcError


def given_settings(params: Mapping[str, Any] | None, aliases: Mapping[str, str]) -> dict[str, Any]:
    """The user's `params` under the library's main names, without those that are left at None."""
    given = (params or {}).items()
    return {aliases.get(name, name): value for name, value in given if value is not None}


def number_in(settings: Mapping[str, Any], name: str, default: float = 0) -> float:
    value = settings.get(name, default)
    try:
        return float({"true": 1, "false": 0}.get(str(value).lower(), value))
    except (TypeError, ValueError):
        raise HandCalcError(
            f"The training parameter {name} is {value!r:.60}. Pass a number for it in `params`."
        ) from None
