"""Guesses how a file of codings is laid out."""

import re
from contextlib import suppress

from assay.codebook import Codebook, fold
from assay.errors import InputError
from assay.tables import names
from assay.tables.guessing import (
    claimed,
    given_answers,
    is_prose,
    is_units_text,
    pick,
    pick_answers,
    pick_unit,
    required_unit,
    spelt,
    undecided,
)
from assay.tables.options import AnswerColumn, CodingsLayout, Shape
from assay.tables.table import EmptyTableError, Table
from assay.tables.values import Variables, listed

WIDE_MARK = "@"
_JOINTS = "_.:- " + WIDE_MARK
_UNIT_HEADING = re.compile(r"(?:u|unit|item|text|case|x)?[ _]?\d+", re.IGNORECASE)


def guess_codings(
    table: Table, layout: CodingsLayout | None = None, variables: Variables = None, *, several: bool = False
) -> CodingsLayout:
    """`several` says that the table is one of several files."""
    layout = layout or CodingsLayout()
    taken = [*claimed(table, layout, variables), *map(table.column, layout.unit or [])]
    coder = pick(table, layout.coder, names.CODER, taken)
    shape = layout.shape or _shape(table, layout, variables, coder, several)
    if shape == "transposed":
        if layout.coder is None and not coder:
            # Units have no column here, so one that is named for them can only name the rows.
            coder = table.column(layout.unit[0]) if layout.unit else _row_names(table, taken)
        return layout.model_copy(
            update={"shape": shape, "coder": coder, "variable": _only_variable(layout, variables)}
        )
    if shape == "long" and not coder:
        raise undecided(table, "the coder")
    coder = coder if shape == "long" else ""
    text = pick(table, layout.text, names.TEXT, claimed(table, layout, variables))
    round_ = pick(table, layout.round, names.ROUND, [*taken, coder])
    taken = [*taken, coder, round_]
    if shape in ("long", "per-coder"):
        unit = required_unit(table, layout.unit, taken, text)
        if not unit:
            raise undecided(table, "the unit's id")
        answers = pick_answers(table, layout, variables, [*unit, coder, round_, text], names.VALUE)
    else:
        unit = pick_unit(table, layout.unit, taken)
        if layout.unit is None and not unit:
            unit = list(filter(None, [_row_names(table, taken) or text]))
        answers = _coder_columns(table, layout, variables, shape, [*unit, round_, text])
    text = text if layout.text or is_units_text(table, unit, text) else ""
    if shape == "per-coder" and layout.sheets is None and not several:
        layout = layout.model_copy(update={"sheets": _sheets_with(table, unit)})
    guesses = {"shape": shape, "unit": unit, "coder": coder, "round": round_, "text": text}
    return layout.model_copy(update=guesses | {"answers": answers})


def _shape(table: Table, layout: CodingsLayout, variables: Variables, coder: str, several: bool) -> Shape:
    if layout.answers and all(answer.coder for answer in layout.answers):
        return "wide"
    has_unit = bool(pick_unit(table, layout.unit, [coder]) or table.find(names.TEXT))
    has_variables = any(table.lookup(variable.name) for variable in listed(variables))
    headings = [column for column in table.columns[1:] if column != coder]
    is_flat = bool(coder) or len(table.sample) <= len(headings)
    if is_flat and headings and all(map(_UNIT_HEADING.fullmatch, headings)) and not has_unit:
        return "transposed"
    if coder:
        return "long"
    if several or table.answer_columns:
        return "per-coder"
    has_answers = has_variables or table.find(names.VALUE)
    if has_unit and (has_answers or not variables) and len(_sheets_with(table, table.columns)) > 1:
        return "per-coder"
    return "long" if has_answers else "wide"


def _sheets_with(table: Table, columns: list[str]) -> list[str]:
    found = []
    for sheet in table.sheets:
        with suppress(EmptyTableError):
            other = table.sheet(sheet)
            if all(map(other.lookup, columns)) and len(other.sample):
                found.append(sheet)
    return found


def _row_names(table: Table, taken: list[str]) -> str:
    """The first column, if it names the rows: each cell differs, and most occur in no other column."""
    first, *others = table.columns
    cells = table.sample[first].str.strip()
    if first in taken or len(others) < 2 or not cells.is_unique or (cells == "").any():
        return ""
    if table.options.header and first == "column 1":
        return first
    elsewhere = {cell.strip() for cell in table.sample[others].to_numpy().ravel()}
    if table.options.header and names.bare(first) in names.KNOWN:
        return first
    is_count = len(cells) > 4 and cells.tolist() == [str(row) for row in range(1, len(cells) + 1)]
    are_words = not cells.str.fullmatch(r"[\d.,+-]+|NA").any()
    others_repeat = len(cells) >= 8 and table.sample[others].nunique().max() <= len(cells) / 2
    return first if (is_count or are_words or others_repeat) and cells.isin(elsewhere).mean() < 0.5 else ""


def _only_variable(layout: CodingsLayout, variables: Variables) -> str:
    if layout.variable:
        return spelt(layout.variable, variables)
    wanted = [
        item.name for item in (variables.scored if isinstance(variables, Codebook) else variables or [])
    ]
    if len(wanted) > 1:
        raise InputError(f"Say which variable the file holds: {names.listing(wanted)}.")
    return wanted[0] if wanted else "value"


def _coder_columns(
    table: Table, layout: CodingsLayout, variables: Variables, shape: Shape, taken: list[str]
) -> list[AnswerColumn]:
    if layout.answers is not None:
        given = given_answers(table, layout.answers, variables)
        return [answer.model_copy(update={"coder": answer.coder or answer.column}) for answer in given]
    taken = [*taken, *map(table.column, layout.ignore)]
    free = [column for column in table.columns if column not in taken and not is_prose(table.sample[column])]
    if not free:
        raise undecided(table, "each coder's answers")
    if shape == "recal":
        return _recal_pairs(free, variables)
    if not layout.variable and (
        split := [answer for column in free if (answer := _split(column, variables))]
    ):
        return split
    variable = _only_variable(layout, variables)
    free = [column for column in free if names.bare(column) not in names.REMARKS] or free
    if not any(item.categories for item in listed(variables)):
        free = _without_remarks(table, free)
    coders = free if table.options.header is not False else [f"coder {n + 1}" for n in range(len(free))]
    return [
        AnswerColumn(column=column, variable=variable, coder=coder[:200])
        for column, coder in zip(free, coders, strict=True)
    ]


def _without_remarks(table: Table, columns: list[str]) -> list[str]:
    """Beside coders who write numbers, a column without any is no coder."""
    numeric = [
        column for column in columns if table.sample[column].str.fullmatch(r"\s*[+-]?[\d.,]+\s*").any()
    ]
    words = [column for column in columns if column not in numeric]
    remarks = [column for column in words if not table.sample[column].str.strip().isin(["", "NA"]).all()]
    return [column for column in columns if column not in remarks] if len(numeric) > 1 else columns


def _split(column: str, variables: Variables) -> AnswerColumn | None:
    """“tone @ ann”, and with a codebook also tone_ann or ann.tone."""
    wanted = sorted((variable.name for variable in listed(variables)), key=len, reverse=True)
    if len(column) > 400:
        return None
    for name in wanted:
        size = len(name)
        for part, joint, coder in (
            (column[:size], column[size : size + 1], column[size + 1 :]),
            (column[-size:], column[-size - 1 : -size], column[: -size - 1]),
        ):
            if fold(part) == fold(name) and joint in _JOINTS and coder.strip(_JOINTS):
                return AnswerColumn(column=column, variable=name, coder=coder.strip(_JOINTS)[:200])
    name, _, coder = column.partition(f" {WIDE_MARK} ")
    if not wanted and name.strip() and coder.strip():
        return AnswerColumn(column=column, variable=name[:200], coder=coder[:200])
    return None


def _recal_pairs(columns: list[str], variables: Variables) -> list[AnswerColumn]:
    pairs, odd = divmod(len(columns), 2)
    wanted = [item.name for item in listed(variables)] or [f"variable {n + 1}" for n in range(pairs)]
    if odd or len(wanted) != pairs:
        raise InputError(
            f"ReCal's layout has two columns for each variable, but there are {len(columns)} columns for "
            f"{len(wanted)} variables. With three or more coders, use the wide layout."
        )
    return [
        AnswerColumn(column=column, variable=wanted[place // 2], coder=f"coder {place % 2 + 1}")
        for place, column in enumerate(columns)
    ]
