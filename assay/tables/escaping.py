"""Keeps CSV cells from running as formulas in a spreadsheet, reversibly."""

import pandas as pd

# The apostrophe is the usual guard. The invisible word joiner tells ours from one in somebody's text.
MARK = "'\u2060"
_FORMULA = f"(?:[\\t\\r\\n]|\\s*[=+@＝＋－＠-]|{MARK})"
_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"


def escape(cells: "pd.Series[str]") -> "pd.Series[str]":
    risky = cells.str.match(_FORMULA)
    return cells.mask(risky & ~cells.str.fullmatch(_NUMBER), MARK + cells) if risky.any() else cells


def unescape(cells: "pd.Series[str]") -> "pd.Series[str]":
    if not cells.str.startswith(MARK).any():
        return cells
    return cells.mask(cells.str.match(MARK + _FORMULA), cells.str.removeprefix(MARK))
