"""Translate the comments and the text strings of Python source, and nothing else in it.

A string is text if it is a phrase, or if it stands where a reader will see it, as an axis label
does. A phrase gets the same translation wherever it occurs, so it can still serve as a key.
"""

import ast
import re
import tokenize
from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate

from .prose import Translate

_SHOWN_ARGUMENTS = {"title", "alt", "label", "xlabel", "ylabel", "sides"}
_SHOWING_CALLS = {"check", "set_xlabel", "set_ylabel", "to_frame"}  # by their first argument
_CODE_CALLS = {"query", "sub", "split", "startswith", "filterwarnings"}  # their strings are no text
_CODE_ARGUMENTS = {"loc", "textcoords"}
BLANK = re.compile(r"\{[^{}]*\}")

Edit = tuple[tuple[int, int], tuple[int, int], str]  # from, to (a line and a byte) and new source


def translated_code(source: str, translate: Translate, *, comments: bool = True) -> str:
    """`source` with each comment and text put through `translate`. An f-string keeps its blanks."""
    raw = source.encode()
    starts = [0, 0, *accumulate(map(len, raw.splitlines(keepends=True)))]
    edits = [*_strings(source, translate), *(_comments(raw, translate) if comments else ())]
    for (line, byte), (end_line, end_byte), new in sorted(edits, reverse=True):
        raw = raw[: starts[line] + byte] + new.encode() + raw[starts[end_line] + end_byte :]
    return raw.decode()


def _comments(raw: bytes, translate: Translate) -> Iterator[Edit]:
    for token in tokenize.tokenize(BytesIO(raw).readline):
        if token.type == tokenize.COMMENT:
            line, letter = token.start
            byte = len(token.line[:letter].encode())
            end = byte + len(token.string.encode())
            yield (line, byte), (line, end), "# " + translate(token.string.removeprefix("# "))


def _strings(source: str, translate: Translate) -> Iterator[Edit]:
    for node, shown in sorted(_literals(ast.parse(source)), key=lambda found: found[0].lineno):
        text, written = _text(node), ast.get_source_segment(source, node) or ""
        has_word = re.search(r"[A-Za-z]{2}", BLANK.sub("", text))
        if written.startswith('"""') or not (_is_phrase(text) or shown and has_word):
            continue
        new = translate(text)
        if isinstance(node, ast.JoinedStr):
            new = BLANK.sub(lambda blank: _with_keys(blank[0], translate), new)
        if new != text:
            quoted = new.replace("\\", "\\\\").replace("\n", "\\n").replace('"', '\\"')
            prefix = "f" if isinstance(node, ast.JoinedStr) else ""
            end = node.end_lineno or 0, node.end_col_offset or 0
            yield (node.lineno, node.col_offset), end, f'{prefix}"{quoted}"'


def _literals(node: ast.AST, shown: bool = False) -> Iterator[tuple[ast.expr, bool]]:
    """Each string below `node`, and whether it stands where a reader will see it."""
    if isinstance(node, ast.JoinedStr | ast.Constant):
        if isinstance(node, ast.JoinedStr) or isinstance(node.value, str):
            yield node, shown
        return
    called = ""
    if isinstance(node, ast.Call):
        called = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    for child in ast.iter_child_nodes(node):
        inner = child.value if isinstance(child, ast.Attribute) else child  # "a b" in "a b".split
        if called in _CODE_CALLS and isinstance(inner, ast.Constant | ast.JoinedStr):
            continue
        if isinstance(child, ast.keyword) and child.arg in _CODE_ARGUMENTS:
            continue
        if isinstance(node, ast.keyword):
            shown = node.arg in _SHOWN_ARGUMENTS
        elif isinstance(node, ast.Call):
            shown = called in _SHOWING_CALLS and child in node.args[:1]
        elif not isinstance(node, ast.Tuple):
            shown = False
        yield from _literals(child, shown)


def _text(node: ast.expr) -> str:
    """A string's text, with the blanks of an f-string in braces."""
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_text, node.values))
    if isinstance(node, ast.FormattedValue):
        conversion = f"!{chr(node.conversion)}" if node.conversion > 0 else ""
        style = f":{_text(node.format_spec)}" if node.format_spec else ""
        return "{" + ast.unparse(node.value) + conversion + style + "}"
    return str(ast.literal_eval(node))


def _is_phrase(text: str) -> bool:
    words = BLANK.sub("", text)
    return " " in words and re.search(r"[A-Za-z]{2}", words) is not None


def _with_keys(blank: str, translate: Translate) -> str:
    """A blank such as {table['new rows']}, with its key as it now is everywhere else."""
    return re.sub(
        r"\['([^']+)'\]",
        lambda key: f"['{translate(key[1])}']" if _is_phrase(key[1]) else key[0],
        blank,
    )
