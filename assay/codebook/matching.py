"""From a value as a file or a model spells it to the codebook's own."""

import math
import re

from assay.codebook.answers import Answer, check_value
from assay.codebook.spec import NO, YES, Variable
from assay.codebook.spelling import CANNOT_CODE, NOT_APPLICABLE, fold
from assay.errors import InputError

LABEL_SEPARATOR = "|"
NO_LABELS = "[none]"

_BLANK = ("", "na")
# 1,234 is left out: it could be a thousand or one and a bit.
_DECIMAL_COMMA = re.compile(r"[+-]?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?")


class InvalidValueError(InputError):
    """A value that the variable does not allow."""


class ValueMatcher:
    """Matches by code, else by label, whatever the case and outer spaces. Call it once per distinct value."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        labels = [fold(category.label) for category in variable.categories]
        self._codes = {
            label: code
            for label, code in zip(labels, variable.codes, strict=True)
            if label and labels.count(label) == 1
        } | {fold(code): code for code in variable.codes}
        if variable.positive is not None:
            negative = next(code for code in variable.codes if code != variable.positive)
            # Where the codes are other numbers, say 1 and 2, a stray 0 is an error and not a no.
            start = int(any(code.lstrip("-").isdigit() for code in variable.codes))
            words = dict.fromkeys(YES[start:], variable.positive) | dict.fromkeys(NO[start:], negative)
            self._codes = words | self._codes

    def __call__(self, raw: object) -> Answer | None:
        """The stored form of the value, or None where it is not coded."""
        if raw is None or (isinstance(raw, float) and math.isnan(raw)):
            return None
        text = fold(raw)
        if text in (NOT_APPLICABLE, CANNOT_CODE):
            return text
        if self.variable.type == "text":
            return self._checked(str(raw)) if text else None
        if text in _BLANK and text not in self._codes:
            return None
        if self.variable.is_numeric:
            return self._checked(parse_number(text))
        if self.variable.type == "multilabel":
            return self._checked([self._code(part) for part in self._parts(raw, text)])
        return self._code(raw)

    def _parts(self, raw: object, text: str) -> list[object]:
        if isinstance(raw, list | tuple):
            return list(raw)
        if text == NO_LABELS:
            return []
        if text in self._codes:
            return [text]
        separator = next((mark for mark in (LABEL_SEPARATOR, ";") if mark in text), ",")
        return [part for part in str(raw).split(separator) if part.strip()]

    def _code(self, raw: object) -> str:
        if (code := self._codes.get(fold(raw))) is None:
            codes = self.variable.codes
            listed = ", ".join(codes[:12]) + (", …" if len(codes) > 12 else "")
            raise InvalidValueError(f"“{raw!s:.80}” is not a category of “{self.variable.name}” ({listed}).")
        return code

    def _checked(self, value: object) -> Answer:
        try:
            return check_value(self.variable, value)
        except InputError as error:
            raise InvalidValueError(str(error)) from None


def parse_number(raw: object) -> float:
    """A number with a decimal point or an unambiguous decimal comma."""
    text = fold(raw)
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text):
        hint = " Write it with a decimal point and no thousands separator." if "," in text else ""
        raise InvalidValueError(f"“{raw!s:.80}” is not a number.{hint}")
    return float(text)
