"""A saved model's bytes as text, and how such text begins."""

import io
import re

from ..errors import HandCalcError

START = rb"(\xef\xbb\xbf)?\s*"  # an editor may have put a byte order mark or blank lines first
HEAD_SIZE = 4096  # enough bytes to tell any format by


def starts_with(pattern: bytes, data: bytes) -> bool:
    return re.match(pattern, data[:HEAD_SIZE]) is not None


def is_json(data: bytes) -> bool:
    return starts_with(START + rb"(\{\s*[\"}]|\[\s*[{\"\]])", data)


def decode(data: bytes) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise HandCalcError(
            f"Byte {error.start} is not UTF-8. Save the file as UTF-8, as the libraries do."
        ) from None
