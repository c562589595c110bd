"""What the readers of codings, gold and predictions share: cells, texts, repeated rows and filters."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from assay.codebook import NOT_APPLICABLE, Codebook, Variable
from assay.codebook.spec import MAX_VARIABLES
from assay.errors import InputError
from assay.tables.cells import cell_text
from assay.tables.keys import RoundedIds, keyed_chunks
from assay.tables.limits import MAX_UNITS, check_limit
from assay.tables.names import bare
from assay.tables.options import Layout, VariableHint
from assay.tables.table import Table
from assay.tables.values import CellReader, Variables, listed, resolve_variable

_SUMMARIES = ("total", "totals", "sum", "mean", "average", "summe", "totaal")

# From a row's label in a frame and a variable's name, to the table, row and column of that cell.
Locate = Callable[[int, str], tuple[Table, int, str | None]]


@dataclass(frozen=True)
class Cells:
    """Some columns of a whole table, with each row's unit."""

    table: Table
    units: pd.Series[str]
    frame: pd.DataFrame
    answers: list[str]
    texts: dict[str, str]
    notes: list[str]


def gather(
    table: Table, layout: Layout, answers: list[str], others: Sequence[str | None], text: str | None = None
) -> Cells:
    rounded = RoundedIds()
    needed = list(dict.fromkeys(filter(None, [*answers, *others])))
    ids, frames = [], []
    texts: dict[str, str] = {}
    for units, chunk in keyed_chunks(table, layout, answers):
        rounded.add(units)
        ids.append(units)
        frames.append(chunk[needed])
        if text:
            _add_texts(table, texts, units, chunk[text], text)
    all_units = pd.concat(ids)
    if len(all_units) > MAX_UNITS:
        check_limit(all_units.nunique(), MAX_UNITS, "units")
    frame, notes = pd.concat(frames), [*table.notes, *rounded.notes]
    while len(frame) > 1 and bare(all_units.iloc[-1]) in _SUMMARIES and re.search(r"\d", all_units.iloc[0]):
        notes.append(f"Row {frame.index[-1]} (“{all_units.iloc[-1]}”) is a summary and was left out.")
        all_units, frame = all_units.iloc[:-1], frame.iloc[:-1]
    return Cells(table, all_units, frame, answers, texts, notes)


def _add_texts(
    table: Table, texts: dict[str, str], units: pd.Series[str], cells: pd.Series[str], column: str
) -> None:
    for row, unit, text in zip(units.index, units.tolist(), cells.tolist(), strict=True):
        if text.strip() and (first := texts.setdefault(unit, text)) != text and first.split() != text.split():
            cause = "Each text needs its own id. To read the answers alone, choose no text column."
            raise table.error(
                row, column, f"The unit “{unit:.80}” has another text in an earlier row. {cause}"
            )


Source = tuple[Table, str, "pd.Series[str]"]


def match_sources(
    sources: dict[str, list[Source]], variables: Variables
) -> tuple[list[Variable], dict[str, list[pd.Series[Any]]]]:
    """For each variable's columns: the variable, drafted if need be, and the columns' stored values."""
    check_limit(len(sources), MAX_VARIABLES, "variables")
    wanted = {variable.name: variable for variable in listed(variables)}
    order = [name for name in wanted if name in sources] or list(sources)
    resolved = [
        resolve_variable(wanted.get(name) or VariableHint(name=name), sources[name]) for name in order
    ]
    values = {}
    for variable in resolved:
        read = CellReader(variable)
        values[variable.name] = [read(*source) for source in sources[variable.name]]
    return resolved, values


def merge_repeats(
    keys: pd.DataFrame, values: pd.DataFrame, locate: Locate, advice: str | None
) -> tuple[pd.DataFrame, pd.Series[bool]]:
    """One row for each key, under the label of its first, and which rows a later one contradicts.

    Rows may fill each other's gaps. Ones that disagree are refused with `advice`; without it the last wins.
    """
    contradicted = pd.Series(False, values.index)
    repeated = keys.duplicated(keep=False)
    if not repeated.any():
        return values, contradicted
    some = values[repeated]
    groups = keys[repeated].groupby(list(keys.columns), sort=False).ngroup()
    merged = values.copy()
    for name in values.columns:
        given = some[name].dropna()
        codes = pd.Series(pd.factorize(given)[0], given.index)
        latest = pd.Series(given.index, groups[given.index].to_numpy()).groupby(level=0).last()
        winners = groups.map(latest).dropna().astype(int)
        differs = codes != codes[winners[given.index]].to_numpy()
        if advice is not None and differs.any():
            earlier = first_label(differs)
            raise _contradiction(keys, given, locate, earlier, int(winners[earlier]), advice)
        contradicted[differs.index[differs]] = True
        merged.loc[winners.index, name] = pd.Series(given[winners].to_numpy(), winners.index, dtype=object)
    return merged[~keys.duplicated()], contradicted


def _contradiction(
    keys: pd.DataFrame, given: pd.Series[Any], locate: Locate, earlier: int, later: int, advice: str
) -> InputError:
    table, row, column = locate(later, str(given.name))
    other, other_row, _ = locate(earlier, str(given.name))
    who = f" from coder “{keys.at[later, 'coder']!s}”" if "coder" in keys else ""
    where = f"row {other_row}" + (f" of {other.title}" if other is not table else "")
    return table.error(
        row,
        column,
        f"The unit “{keys.at[later, 'unit']!s:.80}” has “{cell_text(given[later]):.80}”{who} here, "
        f"but “{cell_text(given[earlier]):.80}” in {where}. {advice}",
    )


def first_label(chosen: pd.Series[bool]) -> int:
    return int(chosen.index[chosen][0])


def repeats_note(count: int) -> list[str]:
    return [f"Rows that repeat an earlier row's answers, and were counted once: {count:,}."] * bool(count)


def apply_filters(values: pd.DataFrame, variables: Variables, locate: Locate) -> pd.DataFrame:
    """Marks what a codebook's filters did not ask, and refuses answers there."""
    if not isinstance(variables, Codebook):
        return values
    values = values.copy()
    for variable in variables.variables:
        rule = variable.filter
        if not rule or variable.name not in values or rule.variable not in values:
            continue
        places, distinct = pd.factorize(values[rule.variable])
        closed = [place for place, answer in enumerate(distinct) if not rule.passes(answer)]
        skipped = pd.Series(places, values.index).isin(closed)
        answers = values[variable.name]
        if (wrong := skipped & answers.notna() & (answers != NOT_APPLICABLE)).any():
            table, row, column = locate(first_label(wrong), variable.name)
            cause = f"“{variable.name}” is not asked after this row's answer to “{rule.variable}”."
            raise table.error(row, column, f"{cause} Empty the cell, or name its value as a missing code.")
        values.loc[skipped, variable.name] = NOT_APPLICABLE
    return values
