"""Pydantic's findings as a message that a person can act on."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from assay.errors import InputError

_PLAINER = {
    "missing": "This is required",
    "extra_forbidden": "There is no such field",
    "model_type": "This must be an object",
    "string_too_short": "This cannot be empty",
}
_MOST_FINDINGS = 5


def validate[Model: BaseModel](model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(describe(error.errors())) from None


def describe(findings: Iterable[Mapping[str, Any]]) -> str:
    return " ".join(list(dict.fromkeys(map(_sentence, findings)))[:_MOST_FINDINGS])


def _sentence(finding: Mapping[str, Any]) -> str:
    if finding["type"] == "value_error":
        return str(finding["msg"]).removeprefix("Value error, ")
    # People count from one.
    place = " > ".join(
        f"no. {part + 1}" if isinstance(part, int) else str(part)[:80] for part in finding["loc"]
    )
    cause = _PLAINER.get(finding["type"], finding["msg"])
    return f"{place}: {cause}." if place else f"{cause}."
