"""The limit on how deep JSON goes. Python parses far deeper than it can print, compare or walk."""

import json
from typing import Any

from assay.errors import InputError
from assay.tables.limits import MAX_JSON_DEPTH


class TooDeepError(InputError):
    def __init__(self) -> None:
        super().__init__(f"The JSON is nested more than {MAX_JSON_DEPTH} levels deep, which is the limit.")


def check_depth(value: object, depth: int = 1) -> None:
    """`depth` is the level of the value itself."""
    if depth > MAX_JSON_DEPTH:
        raise TooDeepError
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            check_depth(inner, depth + 1)


def parse_json(text: str | bytes) -> Any:
    try:
        value = json.loads(text)
    except RecursionError:
        raise TooDeepError from None
    check_depth(value)
    return value
