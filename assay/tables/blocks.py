"""Cuts files of codings, whatever their shape, into blocks whose rows are each one coding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from unicodedata import normalize

import pandas as pd

from assay.errors import InputError
from assay.tables.answers import (
    Cells,
    gather,
)
from assay.tables.keys import is_blank
from assay.tables.limits import MAX_ID_LENGTH
from assay.tables.names import listing
from assay.tables.options import CodingsLayout
from assay.tables.shapes import guess_codings
from assay.tables.table import Table
from assay.tables.values import Variables


@dataclass
class Block:
    """A wide file has a block for each coder, a long one is one block."""

    table: Table
    keys: pd.DataFrame
    columns: dict[str, str]
    cells: pd.DataFrame


def read_blocks(
    tables: Table | Sequence[Table], layout: CodingsLayout | None, variables: Variables
) -> tuple[CodingsLayout, list[Block], dict[str, str], list[str]]:
    """The layout with its guesses, the blocks, the units' texts, and notes."""
    parts = [tables] if isinstance(tables, Table) else list(tables)
    given = layout or CodingsLayout()
    layout = guess_codings(parts[0], given, variables, several=len(parts) > 1)
    notes = [note for table in parts for note in table.sheet_notes]
    if layout.shape == "per-coder" and len(parts) == 1 and layout.sheets:
        left = [sheet for sheet in parts[0].sheets if sheet not in layout.sheets]
        notes = [f"Sheets that were not read: {listing(left)}."] * bool(left)
        parts = list(map(parts[0].sheet, layout.sheets))
    blocks: list[Block] = []
    texts: dict[str, str] = {}
    names = _coder_names(parts) if layout.shape == "per-coder" else [""] * len(parts)
    for table, name in zip(parts, names, strict=True):
        # Each table spells its own columns.
        own = guess_codings(table, given.model_copy(update={"shape": layout.shape}), variables, several=True)
        cells = _gather(table, own)
        blocks += _transposed(cells, own) if own.shape == "transposed" else _blocks(cells, own, name)
        texts = cells.texts | texts
        notes += cells.notes + _unread_note(table, own) * (given.answers is None)
    return layout, blocks, texts, notes


def _unread_note(table: Table, layout: CodingsLayout) -> list[str]:
    """In a wide file, a column that is left out could have been a coder."""
    used = {*(layout.unit or []), layout.text, layout.round, *map(table.column, layout.ignore)}
    used |= {answer.column for answer in layout.answers or []}
    left = [column for column in table.columns if column not in used]
    return [f"Columns that were not read as coders: {listing(left)}."] * bool(left and layout.shape == "wide")


def _gather(table: Table, layout: CodingsLayout) -> Cells:
    if layout.shape == "transposed":
        ignored = list(map(table.column, layout.ignore))
        columns = [column for column in table.columns if column not in (*ignored, layout.coder)]
        return gather(table, layout.model_copy(update={"unit": []}), columns, [layout.coder])
    answers = [answer.column for answer in layout.answers or []]
    return gather(table, layout, answers, [layout.coder, layout.round], layout.text)


def _names(cells: Cells, column: str, what: str) -> pd.Series[str]:
    # macOS stores ö as two characters, which would make a second coder of the same name.
    found = cells.frame[column].str.strip().str.normalize("NFC")
    # A row without answers, such as a unit that nobody has coded, needs no coder.
    unnamed = cells.frame.loc[found == "", cells.answers]
    cells.table.refuse_any(~is_blank(unnamed), column, f"{what} is empty.")
    cells.table.refuse_any(
        found.str.len() > MAX_ID_LENGTH, column, f"{what} is over {MAX_ID_LENGTH} characters."
    )
    labels = cells.table.value_labels.get(column, {})
    return found.replace(labels) if len(set(labels.values())) == len(labels) > 0 else found


def _coder_names(tables: list[Table]) -> list[str]:
    """What tells the tables apart: the file, the sheet, or the path in a zip."""
    sheets = [table.options.sheet or "" for table in tables]
    files = [
        sheet if table.options.format == "zip" else table.name
        for table, sheet in zip(tables, sheets, strict=True)
    ]
    for names in ([PurePath(file).stem for file in files], sheets, files):
        if all(names) and len({name.casefold() for name in names}) == len(tables):
            return [normalize("NFC", name)[-MAX_ID_LENGTH:] for name in names]
    raise InputError(f"Each coder's file needs its own name, but they are called {listing(files)}.")


def _blocks(cells: Cells, layout: CodingsLayout, own_name: str) -> Iterator[Block]:
    table = cells.table
    coders = _names(cells, layout.coder, "The coder") if layout.coder else own_name
    rounds = _names(cells, layout.round, "The round") if layout.round else ""
    grouped: dict[tuple[str | None, str | None], dict[str, str]] = {}
    for answer in layout.answers or []:
        columns = grouped.setdefault((answer.coder, answer.round), {})
        if columns.setdefault(answer.variable, answer.column) != answer.column:
            raise InputError(f"“{answer.variable}” is given two columns. Give each its coder or its round.")
    for (coder, round_), columns in grouped.items():
        keys = pd.DataFrame({"round": round_ or rounds, "unit": cells.units, "coder": coder or coders})
        yield Block(table, keys, columns, cells.frame)


def _transposed(cells: Cells, layout: CodingsLayout) -> Iterator[Block]:
    coders = _names(cells, layout.coder, "The coder") if layout.coder else "coder " + cells.units
    count = len(cells.answers)
    units = (
        [str(place + 1) for place in range(count)] if cells.table.options.header is False else cells.answers
    )
    index = pd.MultiIndex.from_product([cells.frame.index, cells.answers])
    keys = pd.DataFrame(
        {"round": "", "unit": units * len(coders), "coder": coders.repeat(count).array}, index
    )
    stacked = pd.DataFrame({"": cells.frame[cells.answers].to_numpy().ravel()}, index, dtype="str")
    yield Block(cells.table, keys, {layout.variable or "value": ""}, stacked)
