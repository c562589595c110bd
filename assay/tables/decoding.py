"""Bytes to text."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import TextIO

from assay.errors import InputError
from assay.tables.limits import MAX_RECORD_LENGTH, check_limit

# Others are the user's choice: with more candidates, short Western files are often misread.
_ENCODINGS = {"utf_8": "utf-8", "utf_16": "utf-16", "cp1252": "cp1252"}
# A chat model wraps its tables in such lines.
FENCE = re.compile(r"```[a-z]*\s*")
_BLOCK = 65_536
_BOM = "\ufeff"


def encoding_of(content: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=list(_ENCODINGS), threshold=math.inf)
    possible = {name for match in matches for name in match.could_be_from_charset}
    return next((name for key, name in _ENCODINGS.items() if key in possible), "utf-8")


def file_encoding(path: Path) -> str:
    """Judged on the first block that is not plain ASCII, since all candidates agree on the others."""
    with path.open("rb") as file:
        while (block := file.read(_BLOCK)) and block.isascii():
            pass
        # Ends the block on a whole character.
        block += file.readline(16 * _BLOCK)
        return encoding_of(block + file.read(len(block) % 2 if b"\0" in block else 0))


def decode(content: bytes, encoding: str | None, name: str) -> str:
    encoding = encoding or ("utf-8" if content.isascii() else encoding_of(content))
    with _explained(encoding, name):
        return content.decode(encoding).removeprefix(_BOM)


@contextmanager
def open_text(path: Path, encoding: str, name: str) -> Iterator[TextIO]:
    with _explained(encoding, name), path.open(encoding=encoding, newline="") as file:
        if file.read(1) != _BOM:
            file.seek(0)
        yield file


@contextmanager
def _explained(encoding: str, name: str) -> Iterator[None]:
    try:
        "a".encode(encoding)
    except LookupError, UnicodeError:
        raise InputError(f"“{encoding}” is not an encoding. Examples: utf-8, cp1251, shift_jis.") from None
    try:
        yield
    except UnicodeError:
        raise InputError(f"{name} is not {encoding} text throughout. Name its encoding.") from None


def bounded_lines(file: TextIO) -> Iterator[str]:
    """Read in large blocks: a thread that makes many short reads keeps all other threads from running."""
    while block := file.read(8 * _BLOCK):
        *lines, last = StringIO(block + file.readline(MAX_RECORD_LENGTH + 1), newline="")
        yield from lines
        check_limit(len(last), MAX_RECORD_LENGTH, "characters in one line")
        yield last
