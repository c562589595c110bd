"""Keeps CSV cells from running as formulas in a spreadsheet, reversibly. Light: it imports no pandas."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# The apostrophe is the usual guard. The invisible word joiner tells ours from one in somebody's text.
MARK = "'\u2060"
_FORMULA = f"(?:[\t\r\n]|[ \u00a0]*[=+@\uff1d\uff0b\uff0d\uff20-]|{MARK})"
_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"


def escape(cells: pd.Series[str]) -> pd.Series[str]:
    risky = cells.str.match(_FORMULA)
    return cells.mask(risky & ~cells.str.fullmatch(_NUMBER), MARK + cells) if risky.any() else cells


def unescape(cells: pd.Series[str]) -> pd.Series[str]:
    if not cells.str.startswith(MARK).any():
        return cells
    return cells.mask(cells.str.match(MARK + _FORMULA), cells.str.removeprefix(MARK))


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A small table as a CSV file that is safe to open in Excel. None is an empty cell."""
    output = io.StringIO()
    csv.writer(output).writerows(map(_escaped, row) for row in chain([header], rows))
    return output.getvalue().encode("utf-8-sig")


def _escaped(value: object) -> str:
    text = "" if value is None else str(value)
    return MARK + text if re.match(_FORMULA, text) and not re.fullmatch(_NUMBER, text) else text
