"""From cells to the codebook's values, and from cells to a variable where there is no codebook."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from assay.codebook import (
    CANNOT_CODE,
    NOT_APPLICABLE,
    Codebook,
    InvalidValueError,
    ValueMatcher,
    Variable,
    fold,
)
from assay.codebook.matching import LABEL_SEPARATOR, NO_LABELS, parse_number
from assay.codebook.spec import MAX_CATEGORIES
from assay.errors import InputError
from assay.tables.cells import cell_text
from assay.tables.names import listing
from assay.tables.options import VariableHint
from assay.tables.table import Table

Wanted = Variable | VariableHint
Variables = Codebook | Sequence[Wanted] | None

# What pandas, Excel and SPSS write for a gap. A codebook with such a category overrules them.
_GAPS = frozenset(("", "na", "nan", "<na>", "#n/a", "#null!", "."))
_LIKE_GAPS = ("n/a", "n.a.", "null", "missing", "?", "-9", "-99", "-999")
_SHEET_ERRORS = ("#div/0!", "#ref!", "#value!", "#name?", "#num!")


def listed(variables: Variables) -> list[Wanted]:
    return list(variables.variables if isinstance(variables, Codebook) else variables or [])


class CellReader:
    """Reads one variable's cells, each distinct spelling once."""

    def __init__(self, variable: Variable) -> None:
        self._match = ValueMatcher(variable)
        self._labels = {category.code: fold(category.label) for category in variable.categories}
        spellings = [*variable.codes, *variable.titles.values()]
        self._gaps = set() if variable.type == "text" else _GAPS - set(map(fold, spellings))

    def __call__(self, table: Table, column: str, cells: pd.Series[str]) -> pd.Series[Any]:
        missing = self._gaps | set(map(fold, table.options.missing))
        labels = table.value_labels.get(column, {})
        places, distinct = pd.factorize(cells)
        values = np.full(len(distinct), None, dtype=object)
        has_commas = self._match.variable.is_numeric and any(map(_has_decimal_comma, distinct.tolist()))
        for place, cell in enumerate(distinct.tolist()):
            if fold(cell) not in missing:
                try:
                    values[place] = self._value(_with_point(cell) if has_commas else cell, labels.get(cell))
                except InvalidValueError as error:
                    raise table.error((cells == cell).idxmax(), column, error) from None
        return pd.Series(values[places], cells.index, dtype=object)

    def _value(self, cell: str, label: str | None) -> object:
        variable = self._match.variable
        if label and not variable.is_numeric and fold(label) != self._labels.get(cell):
            # The label goes first: the file's 1 need not be the codebook's 1.
            with suppress(InvalidValueError):
                if (code := self._match(label)) is not None:
                    return tuple(code) if isinstance(code, list) else code
        if not variable.is_numeric and _code(cell) in self._labels and fold(cell) not in self._labels:
            cell = _code(cell)
        value = self._match(cell)
        return tuple(value) if isinstance(value, list) else value


def _has_decimal_comma(cell: str) -> bool:
    with suppress(InvalidValueError):
        return "," in cell and math.isfinite(parse_number(cell))
    return False


def _with_point(cell: str) -> str:
    """A number from a column that has decimal commas, where 1,234 is a fraction and 1.234 may not be."""
    if re.fullmatch(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}", cell.strip()):
        raise InvalidValueError(
            f"“{cell}” is ambiguous in a column with decimal commas. Write it without a thousands separator."
        )
    return cell.replace(",", ".") if re.fullmatch(r"[+-]?[0-9]+,[0-9]+", cell.strip()) else cell


def draft_notes(resolved: Sequence[Variable], variables: Variables) -> list[str]:
    """Points out drafted categories that look like gaps."""
    fixed = {variable.name for variable in listed(variables) if variable.categories}
    return [
        f"“{code}” was read as a category of “{variable.name}”. "
        "If it means not coded, name it as a missing code."
        for variable in resolved
        for code in variable.codes
        if variable.name not in fixed and fold(code) in _LIKE_GAPS
    ]


def resolve_variable(wanted: Wanted, sources: Iterable[tuple[Table, str, pd.Series[str]]]) -> Variable:
    """The variable itself, or one that is drafted from the cells of these columns."""
    if isinstance(wanted, Variable):
        return wanted
    if wanted.level in ("interval", "ratio"):
        return Variable(name=wanted.name, type=wanted.level)
    found: dict[str, str] = {}
    labels: dict[str, str] = {}
    for table, column, cells in sources:
        labels |= table.value_labels.get(column, {})
        no_category = _GAPS | {NOT_APPLICABLE, CANNOT_CODE, *_SHEET_ERRORS, *map(fold, table.options.missing)}
        for cell in cells.unique().tolist():
            if fold(cell) not in no_category:
                found.setdefault(fold(cell), cell.strip())
    is_set = wanted.level == "nominal" and any(LABEL_SEPARATOR in key or key == NO_LABELS for key in found)
    if is_set := is_set and not any(LABEL_SEPARATOR in code for code in wanted.categories):
        parts = [part.strip() for cell in found.values() for part in cell.split(LABEL_SEPARATOR)]
        found = {fold(part): part for part in reversed(parts) if fold(part) not in ("", NO_LABELS)}
    codes = wanted.categories or _ordered(wanted, found)
    return _variable(wanted, "multilabel" if is_set else wanted.level, codes, labels)


def _ordered(hint: VariableHint, found: Mapping[str, str]) -> list[str]:
    if not found:
        raise InputError(f"“{hint.name}” has no values: all its cells are empty or missing.")
    if len(found) > MAX_CATEGORIES:
        raise InputError(
            f"“{hint.name}” has {len(found):,} different values, and the limit is {MAX_CATEGORIES:,} "
            "categories. If it is a scale, give it the level interval or ratio."
        )
    try:
        numbers = {key: parse_number(cell) for key, cell in found.items()}
    except InvalidValueError:
        codes = [found[key] for key in sorted(found)]
        if hint.level == "ordinal":
            raise InputError(
                f"“{hint.name}” is ordinal, but its values are not all numbers ({listing(codes, 12)}). "
                "List its categories in order, or name the values that mean not coded."
            ) from None
        return codes
    return sorted({_code(found[key]) for key in numbers}, key=lambda code: (parse_number(code), code))


def _code(cell: str) -> str:
    """0,5 and 0.5 are one category. 1.1 and 1.10 stay two, as in a numbered list of topics."""
    text = fold(cell).replace(",", ".")
    return cell_text(float(text)) if re.fullmatch(r"-?[0-9](\.[0-9]+)?e[+-][0-9]{2}", text) else text


def _variable(hint: VariableHint, kind: str, codes: list[str], labels: Mapping[str, str]) -> Variable:
    categories = [{"code": code, "label": labels.get(code, "")[:500]} for code in codes]
    try:
        return Variable.model_validate({"name": hint.name, "type": kind, "categories": categories})
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"The values of “{hint.name}” cannot be categories: {cause}") from None
