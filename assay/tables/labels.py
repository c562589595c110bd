"""Reads gold and predictions: one row for each unit."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from assay.codebook import Codebook, Variable, fold
from assay.errors import InputError
from assay.tables.answers import Locate, apply_filters, gather, match_sources, merge_repeats, repeats_note
from assay.tables.guessing import guess_gold, guess_predictions, is_prose
from assay.tables.names import listing
from assay.tables.options import AnswerColumn, AnswersLayout, GoldLayout, PredictionsLayout
from assay.tables.probabilities import Spread, as_objects, find_probabilities
from assay.tables.table import Table
from assay.tables.values import Variables, draft_notes, listed


@dataclass(frozen=True)
class Gold:
    frame: pd.DataFrame
    variables: list[Variable]
    layout: GoldLayout
    rows: pd.Series[int]
    texts: dict[str, str]
    notes: list[str]


@dataclass(frozen=True)
class Predictions:
    """Values as the model wrote them, and None where it wrote nothing. A lone repetition is called ""."""

    repetitions: dict[str, pd.DataFrame]
    extras: dict[str, pd.DataFrame]
    layout: PredictionsLayout
    notes: list[str]

    @property
    def frame(self) -> pd.DataFrame:
        if len(self.repetitions) > 1:
            found = listing(list(self.repetitions), 12)
            raise InputError(f"The column “{self.layout.repetition}” has several repetitions: {found}.")
        return next(iter(self.repetitions.values()))


def read_gold(table: Table, layout: GoldLayout | None = None, variables: Variables = None) -> Gold:
    layout = guess_gold(table, layout, variables)
    columns = _columns(layout)
    cells = gather(table, layout, list(columns.values()), [], layout.text)
    sources = {name: [(table, column, cells.frame[column])] for name, column in columns.items()}
    resolved, matched = match_sources(sources, variables)
    values = pd.DataFrame({name: found[0] for name, found in matched.items()}).reset_index(drop=True)
    keys = pd.DataFrame({"unit": cells.units.array})
    locate = _locator(table, cells.frame.index, columns)
    merged, _ = merge_repeats(keys, values, locate, "Gold has one label for each unit.")
    index = pd.Index(keys["unit"][merged.index], name="unit")
    frame = apply_filters(merged, variables, locate).set_axis(index)
    cells.notes.extend(draft_notes(resolved, variables))
    rows = pd.Series(cells.frame.index[merged.index], index)
    return Gold(
        frame,
        resolved,
        layout,
        rows,
        cells.texts,
        cells.notes + table.sheet_notes + repeats_note(len(values) - len(frame)),
    )


def read_predictions(
    table: Table, layout: PredictionsLayout | None = None, variables: Variables = None
) -> Predictions:
    layout, spreads = _with_probabilities(table, layout or PredictionsLayout(), variables)
    layout = guess_predictions(table, layout, variables)
    columns = _columns(layout)
    read = [*columns.values(), *(column for spread in spreads.values() for column in spread.values())]
    taken = {*(layout.unit or []), layout.repetition, *read, *map(table.column, layout.ignore)}
    others = [
        column for column in table.columns if column not in taken and not is_prose(table.sample[column])
    ]
    cells = gather(table, layout, read, [layout.repetition, *others])
    for variable, spread in spreads.items():
        cells.frame[columns[variable]] = as_objects(cells.frame, spread)
        cells.notes.append(
            f"“{variable}” was read from the probabilities in {listing(list(spread.values()), 12)}."
        )
    values = pd.DataFrame(
        {name: _raw(table, column, cells.frame[column]) for name, column in columns.items()}
    )
    keys = pd.DataFrame({"unit": cells.units.array, "repetition": ""})
    if layout.repetition:
        keys["repetition"] = cells.frame[layout.repetition].str.strip().replace("NA", "").array
    advice = "If the file holds several runs, name its repetition column, or choose the rows of one run."
    merged, _ = merge_repeats(keys, values, _locator(table, cells.frame.index, columns), advice)
    repetitions, extras = {}, {}
    for name, rows in keys.loc[merged.index].groupby("repetition", sort=False):
        index = pd.Index(rows["unit"], name="unit")
        repetitions[str(name)] = merged.loc[rows.index].set_axis(index)
        extras[str(name)] = cells.frame[others].iloc[rows.index].set_axis(index)
    return Predictions(
        repetitions, extras, layout, cells.notes + table.sheet_notes + repeats_note(len(values) - len(merged))
    )


def _with_probabilities(
    table: Table, layout: PredictionsLayout, variables: Variables
) -> tuple[PredictionsLayout, dict[str, Spread]]:
    """The first column of a variable's probabilities stands for all of them in the layout."""
    known = [variable for variable in listed(variables) if isinstance(variable, Variable)]
    if layout.answers is not None or not (spreads := find_probabilities(table, known, layout.ignore)):
        return layout, {}
    ignored = list(map(table.column, layout.ignore))
    # A codebook's variables may be absent. Those asked for by name may not.
    find = table.lookup if isinstance(variables, Codebook) else table.column
    answers = [
        AnswerColumn(column=column, variable=name)
        for name in (variable.name for variable in known)
        if (column := next(iter(spreads[name].values())) if name in spreads else find(name))
        and column not in ignored
    ]
    # So that a category called "no" is not taken for the id.
    ignored += [column for spread in spreads.values() for column in spread.values()]
    return layout.model_copy(update={"answers": answers, "ignore": ignored}), spreads


def _raw(table: Table, column: str, cells: pd.Series[str]) -> pd.Series[Any]:
    missing = {"", *map(fold, table.options.missing)}
    labels = table.value_labels.get(column, {})
    places, distinct = pd.factorize(cells)
    kept = [None if fold(cell) in missing else labels.get(cell, cell) for cell in distinct.tolist()]
    return pd.Series(kept, dtype=object).take(places).reset_index(drop=True)


def _columns(layout: AnswersLayout) -> dict[str, str]:
    columns: dict[str, str] = {}
    for answer in layout.answers or []:
        if columns.setdefault(answer.variable, answer.column) != answer.column:
            raise InputError(f"“{answer.variable}” is given two columns. Choose one.")
    return columns


def _locator(table: Table, rows: pd.Index, columns: dict[str, str]) -> Locate:
    return lambda label, name: (table, int(rows[label]), columns[name])
