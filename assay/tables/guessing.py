"""Fills in what a layout leaves open. Each guess comes back in the layout, where the user can correct it."""

import re
from collections.abc import Sequence

import pandas as pd

from assay.codebook import Codebook, fold
from assay.errors import InputError
from assay.tables import names
from assay.tables.keys import selected
from assay.tables.options import AnswerColumn, AnswersLayout, GoldLayout, PredictionsLayout, UnitsLayout
from assay.tables.table import Table
from assay.tables.values import Variables, listed

_ID_NAME = re.compile(r".*(?:[ _.-](?i:id)|[a-z]I[dD])")
_PROSE_LENGTH = 40
_MOST_DRAFTED_CATEGORIES = 60


def guess_units(table: Table, layout: UnitsLayout | None = None) -> UnitsLayout:
    layout = layout or UnitsLayout()
    text = pick(table, layout.text, names.TEXT)
    if layout.text is None and not text:
        text = _longest(table, pick_unit(table, layout.unit, []))
    # With the text as key where there is no id, a second file never clashes with the first.
    unit = required_unit(table, layout.unit, [text], text)
    if layout.metadata is not None:
        metadata = [table.column(name) for name in layout.metadata]
    else:
        metadata = [column for column in table.columns if column not in (*unit, text)]
        if unit and unit != [text] and table.sample.duplicated(unit).any():
            # In a file of codings, what differs between a unit's rows is somebody's answer.
            varies = table.sample.groupby(unit)[metadata].nunique().max() > 1
            metadata = [column for column in metadata if not varies[column]]
        if table.answer_columns:
            metadata = [column for column in metadata if column not in (*table.answer_columns, "coder")]
    return layout.model_copy(update={"unit": unit, "text": text, "metadata": metadata})


def guess_gold(table: Table, layout: GoldLayout | None = None, variables: Variables = None) -> GoldLayout:
    layout = layout or GoldLayout()
    taken = claimed(table, layout, variables)
    text = pick(table, layout.text, names.TEXT, taken)
    unit = required_unit(table, layout.unit, taken, text)
    answers = pick_answers(table, layout, variables, [*unit, text], names.GOLD)
    text = text if layout.text or is_units_text(table, unit, text) else ""
    return layout.model_copy(update={"unit": unit, "text": text, "answers": answers})


def guess_predictions(
    table: Table, layout: PredictionsLayout | None = None, variables: Variables = None
) -> PredictionsLayout:
    layout = layout or PredictionsLayout()
    taken = claimed(table, layout, variables)
    unit = required_unit(table, layout.unit, taken, pick(table, None, names.TEXT, taken))
    repetition = pick(table, layout.repetition, names.REPETITION, [*taken, *unit])
    answers = pick_answers(table, layout, variables, [*unit, repetition], names.PREDICTION)
    return layout.model_copy(update={"unit": unit, "repetition": repetition, "answers": answers})


def pick(table: Table, given: str | None, usual: Sequence[str], taken: Sequence[str] = ()) -> str:
    """The column that was given, else one with a usual name, else ""."""
    if given is None:
        return table.find(usual, taken) or ""
    return given and table.column(given)


def claimed(table: Table, layout: AnswersLayout, variables: Variables) -> list[str]:
    """Columns that hold answers or are ignored, and so can have no other role."""
    named = [answer.column for answer in layout.answers or []] or [item.name for item in listed(variables)]
    return [*filter(None, map(table.lookup, named)), *map(table.column, layout.ignore)]


def pick_unit(table: Table, given: list[str] | None, taken: Sequence[str]) -> list[str]:
    if given is not None:
        return [table.column(name) for name in given]
    free = [column for column in table.columns if column not in taken]
    found = table.find(names.UNIT, taken) or next(filter(_ID_NAME.fullmatch, free), None)
    return [found] if found else []


def required_unit(table: Table, given: list[str] | None, taken: Sequence[str], text: str) -> list[str]:
    unit = pick_unit(table, given, taken)
    if given is None and not unit:
        if not text:
            raise undecided(table, "the unit's id")
        return [text]
    return unit


def undecided(table: Table, what: str) -> InputError:
    return InputError(f"Say which column of {table.title} holds {what}: {names.listing(table.columns)}.")


def pick_answers(
    table: Table, layout: AnswersLayout, variables: Variables, taken: Sequence[str], usual: Sequence[str]
) -> list[AnswerColumn]:
    """A column for each variable. A codebook's variables may be absent; those asked for by name may not."""
    wanted = [variable.name for variable in listed(variables)]
    if layout.answers is not None:
        return given_answers(table, layout.answers, variables)
    taken = [*taken, *map(table.column, layout.ignore)]
    if not wanted:
        sample = selected(table, layout, table.sample)
        free = [column for column in table.columns if column not in taken]
        plain = table.find(usual, taken)
        chosen = [column for column in table.answer_columns if column in free] or (
            [plain] if plain else [column for column in free if _could_be_variable(sample[column])]
        )
        columns = {column[:200]: column for column in chosen}
    elif not isinstance(variables, Codebook):
        columns = {name: table.column(name) for name in wanted}
    else:
        found = {name: table.lookup(name) for name in wanted}
        columns = {name: column for name, column in found.items() if column and column not in taken}
        plain = table.answer_columns[0] if len(table.answer_columns) == 1 else table.find(usual, taken)
        if not columns and len(variables.scored) == 1 and plain:
            columns = {variables.scored[0].name: plain}
    if not columns:
        raise undecided(table, f"each variable ({names.listing(wanted)})" if wanted else "the answers")
    return [AnswerColumn(column=column, variable=name) for name, column in columns.items()]


def given_answers(table: Table, answers: list[AnswerColumn], variables: Variables) -> list[AnswerColumn]:
    if not answers:
        raise undecided(table, "the answers")
    return [
        answer.model_copy(
            update={"column": table.column(answer.column), "variable": spelt(answer.variable, variables)}
        )
        for answer in answers
    ]


def spelt(name: str, variables: Variables) -> str:
    """A variable's name as the codebook spells it."""
    known = {fold(variable.name): variable.name for variable in listed(variables)}
    if known and fold(name) not in known:
        raise InputError(f"There is no variable “{name}”, only {names.listing(list(known.values()))}.")
    return known.get(fold(name), name)


def is_units_text(table: Table, unit: list[str], column: str) -> bool:
    """A unit's text is the same in all its rows. A coder's comment is not, and is mostly empty."""
    if not column:
        return False
    cells = table.sample[column].str.strip()
    given = table.sample[cells != ""]
    is_steady = not unit or column in unit or given.groupby(unit)[column].nunique().eq(1).mean() > 0.5
    return bool(len(given) > len(cells) / 2 and is_steady)


def is_prose(cells: pd.Series[str]) -> bool:
    return bool(cells.str.len().mean() > _PROSE_LENGTH and cells.nunique() > len(cells) / 10)


def _could_be_variable(cells: pd.Series[str]) -> bool:
    distinct = set(map(fold, cells.unique().tolist())) - {"", "na"}
    return 0 < len(distinct) <= _MOST_DRAFTED_CATEGORIES and not is_prose(cells)


def _longest(table: Table, key: list[str]) -> str:
    free = [column for column in table.columns if column not in key]
    return max(free or key, key=lambda column: table.sample[column].str.len().mean())
