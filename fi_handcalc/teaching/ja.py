"""The teaching aids as the Japanese lessons import them. From then on they speak Japanese."""

from typing import Any

from .. import teaching
from ..translation.catalogues import set_language

set_language("ja")


def __getattr__(name: str) -> Any:
    return getattr(teaching, name)
