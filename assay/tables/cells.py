"""Typed values as the strings that a CSV file would hold."""

import json
import math
from datetime import datetime, time
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from assay.codebook.matching import LABEL_SEPARATOR, NO_LABELS

# Beyond this a float no longer holds every whole number, so it is shown as the rounded value it is.
_EXACT = 2**53


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return _number_text(value)
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() and not value.tzinfo else value.isoformat()
    if isinstance(value, list | tuple | np.ndarray):
        return _list_text(list(value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _number_text(value: float | np.floating) -> str:
    if math.isnan(value):
        return ""
    if _EXACT <= abs(float(value)) < math.inf:
        return np.format_float_scientific(value, trim="-")
    return str(int(value)) if float(value).is_integer() else str(value)


def _list_text(values: list[object]) -> str:
    if any(isinstance(value, list | tuple | dict | np.ndarray) for value in values):
        return json.dumps(values, ensure_ascii=False, default=str)
    parts = [cell_text(value) for value in values]
    return LABEL_SEPARATOR.join(parts) if parts else NO_LABELS


def column_text(values: pd.Series[Any]) -> pd.Series[str]:
    kind = infer_dtype(values)
    if isinstance(values.dtype, pd.StringDtype) or kind in ("string", "empty"):
        return values.astype("str").fillna("")
    if kind in ("boolean", "integer", "floating"):
        # Of one type, equal values have one text. A gap's place is -1.
        places, distinct = pd.factorize(values)
        return pd.Series(pd.array([*map(cell_text, distinct.tolist()), ""], "str").take(places), values.index)
    return pd.Series(list(map(cell_text, values.tolist())), values.index, dtype="str")


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its named index levels, such as unit and coder, as columns."""
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    return (frame.reset_index(level=levels) if levels else frame).reset_index(drop=True)


def number_kind(values: pd.Series[Any]) -> Literal["empty", "boolean", "integer", "float", "other"]:
    given = values.dropna()
    kind = infer_dtype(given)
    if given.empty:
        return "empty"
    if kind == "boolean":
        return "boolean"
    if kind == "integer":
        return "integer" if given.min() > -(2**63) and given.max() < 2**63 else "other"
    return "float" if kind in ("floating", "mixed-integer-float") else "other"
