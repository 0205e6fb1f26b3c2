"""Get the bytes of a saved model, whether it is given as a path, as text or as bytes."""

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import MAX_FILE_BYTES, HandCalcError, within_limit
from . import LIBRARIES
from .formats import parser_for, text_parser_for
from .text import HEAD_SIZE, is_json
from .wrappers import why_not


def saved_bytes(source: Any) -> bytes:
    if isinstance(source, str) and _is_contents(source):
        source = source.encode()
    if isinstance(source, bytes | bytearray):
        within_limit(len(source), MAX_FILE_BYTES, "bytes")
        return bytes(source)
    if not isinstance(source, str | os.PathLike):
        raise HandCalcError(why_not(source))
    if not os.path.isfile(source):
        raise HandCalcError(_why_no_file(source))
    try:
        path = Path(source)
        within_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        parser_for(_head(path))  # refuse a large unrelated file without reading it all
        return path.read_bytes()
    except OSError as error:
        raise HandCalcError(f"The file cannot be read: {error.strerror}.") from error


def _is_contents(text: str) -> bool:
    """Whether a string is the model itself, and not its path."""
    if os.path.exists(text):
        return False
    if "\n" in text or not text.strip():
        return True
    opens_json = re.match(r'\ufeff?\s*[\[{]\s*["{]', text)
    return bool(opens_json or text_parser_for(text[:HEAD_SIZE].encode(errors="replace")))


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_SIZE)


def _why_no_file(source: Any) -> str:
    if os.path.isdir(source):
        return _about_folder(Path(source))
    shown = repr(str(source)[:200])
    if re.match(r"[a-z][a-z0-9+]+:/", str(source)) and not os.path.exists(source):
        return (
            f"{shown} is an address, and only files on this computer are read. "
            "Download the model, or load it with its own library, and pass that."
        )
    return f"There is no file at {shown}. Check the path."


def _about_folder(folder: Path) -> str:
    """MLflow and Spark save a model as a folder, with the library's own file somewhere inside."""
    some_paths = sorted(islice(folder.rglob("*"), 200))
    models = [str(path) for path in some_paths if _holds_model(path)]
    if models:
        return f"This is a folder. Pass the model file inside it: {' or '.join(models[:3])}"
    return (
        f"{str(folder)!r} is a folder, and no saved model was found in it. Pass the "
        "file itself, or load the folder with the tool that saved it and pass the model."
    )


def _holds_model(path: Path) -> bool:
    keys = [key for library in LIBRARIES.values() for key in library.json_keys]
    with suppress(OSError, HandCalcError):
        if path.is_file():
            head = _head(path)
            parser_for(head)
            return not is_json(head) or any(f'"{key}"'.encode() in head for key in keys)
    return False
