"""Reads codings, in any layout, into the library's frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from assay.codebook import Codebook, Variable, fold
from assay.errors import InputError
from assay.tables.answers import (
    Cells,
    Locate,
    Source,
    apply_filters,
    gather,
    match_sources,
    merge_repeats,
    repeats_note,
)
from assay.tables.keys import is_blank
from assay.tables.limits import MAX_ID_LENGTH
from assay.tables.names import listing
from assay.tables.options import CodingsLayout
from assay.tables.shapes import guess_codings
from assay.tables.table import Table
from assay.tables.values import Variables

_KEY = ["round", "unit", "coder"]
_ADVICE = (
    "If the later one is a retest or a correction, say so. Otherwise remove one, or extend the unit's key."
)


@dataclass(frozen=True)
class RoundCodings:
    """`retest` holds second answers, and `corrected` the answers that a correction in `frame` replaced."""

    name: str
    frame: pd.DataFrame
    rows: "pd.Series[int]"
    retest: pd.DataFrame
    corrected: pd.DataFrame


@dataclass(frozen=True)
class Codings:
    """A file without a round column has one round, called ""."""

    rounds: list[RoundCodings]
    variables: list[Variable]
    layout: CodingsLayout
    texts: dict[str, str]
    notes: list[str]

    @property
    def frame(self) -> pd.DataFrame:
        if len(self.rounds) > 1:
            found = listing([round_.name for round_ in self.rounds], 12)
            raise InputError(f"The file holds several rounds ({found}). Choose the rows of one.")
        return self.rounds[0].frame

    @property
    def codebook(self) -> Codebook:
        """A draft, with the variables that were read."""
        return Codebook(variables=[item.model_copy(update={"filter": None}) for item in self.variables])


@dataclass
class _Block:
    """Rows that are each one coding. A wide file has a block for each coder, a long one is one block."""

    table: Table
    keys: pd.DataFrame
    columns: dict[str, str]
    cells: pd.DataFrame


def read_codings(
    tables: Table | Sequence[Table], layout: CodingsLayout | None = None, variables: Variables = None
) -> Codings:
    """Several tables are read as one. Without a coder column, each is a coder, named by its file or sheet."""
    parts = [tables] if isinstance(tables, Table) else list(tables)
    given = layout or CodingsLayout()
    layout = guess_codings(parts[0], given, variables, several=len(parts) > 1)
    notes = [note for table in parts for note in table.sheet_notes]
    if layout.shape == "per-coder" and len(parts) == 1 and layout.sheets:
        left = [sheet for sheet in parts[0].sheets if sheet not in layout.sheets]
        notes = [f"Sheets that were not read: {listing(left)}."] * bool(left)
        parts = list(map(parts[0].sheet, layout.sheets))
    blocks: list[_Block] = []
    texts: dict[str, str] = {}
    names = _coder_names(parts) if layout.shape == "per-coder" else [""] * len(parts)
    for table, name in zip(parts, names, strict=True):
        # Each table spells its own columns.
        own = guess_codings(table, given.model_copy(update={"shape": layout.shape}), variables, several=True)
        cells = _gather(table, own)
        blocks += _transposed(cells, own) if own.shape == "transposed" else _blocks(cells, own, name)
        texts = cells.texts | texts
        notes += cells.notes
    resolved, keys, values = _stacked(blocks, variables)
    notes += _unify_coders(keys)
    rounds = _rounds(keys, values, blocks, layout, variables, notes)
    return Codings(rounds, resolved, layout, texts, list(dict.fromkeys(notes)))


def _gather(table: Table, layout: CodingsLayout) -> Cells:
    if layout.shape == "transposed":
        ignored = list(map(table.column, layout.ignore))
        columns = [column for column in table.columns if column not in (*ignored, layout.coder)]
        return gather(table, layout.model_copy(update={"unit": []}), columns, [layout.coder])
    answers = [answer.column for answer in layout.answers or []]
    return gather(table, layout, answers, [layout.coder, layout.round], layout.text)


def _names(cells: Cells, column: str, what: str) -> "pd.Series[str]":
    found = cells.frame[column].str.strip()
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
            return [name[-MAX_ID_LENGTH:] for name in names]
    raise InputError(f"Each coder's file needs its own name, but they are called {listing(files)}.")


def _blocks(cells: Cells, layout: CodingsLayout, own_name: str) -> Iterator[_Block]:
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
        yield _Block(table, keys, columns, cells.frame)


def _transposed(cells: Cells, layout: CodingsLayout) -> Iterator[_Block]:
    coders = _names(cells, layout.coder, "The coder") if layout.coder else "coder " + cells.units
    for place, column in enumerate(cells.answers, 1):
        unit = str(place) if cells.table.options.header is False else column
        keys = pd.DataFrame({"round": "", "unit": unit, "coder": coders})
        yield _Block(cells.table, keys, {layout.variable or "value": column}, cells.frame)


def _stacked(blocks: list[_Block], variables: Variables) -> tuple[list[Variable], pd.DataFrame, pd.DataFrame]:
    """The keys and the values of all blocks' rows that hold an answer."""
    sources: dict[str, list[Source]] = {}
    spellings: dict[str, str] = {}
    for block in blocks:
        block.columns = {
            spellings.setdefault(fold(name), name): column for name, column in block.columns.items()
        }
        for name, column in block.columns.items():
            sources.setdefault(name, []).append((block.table, column, block.cells[column]))
    if not sources:
        raise InputError("The file has no column of answers.")
    resolved, matched = match_sources(sources, variables)
    waiting = {name: iter(found) for name, found in matched.items()}
    all_keys, all_values = [], []
    for place, block in enumerate(blocks):
        gap = pd.Series([None] * len(block.keys), block.keys.index, dtype=object)
        values = pd.DataFrame(
            {name: next(waiting[name]) if name in block.columns else gap for name in waiting}
        )
        answered = values.notna().any(axis="columns")
        all_keys.append(block.keys.assign(block=place, row=block.keys.index)[answered])
        all_values.append(values[answered])
    keys = pd.concat(all_keys, ignore_index=True)
    if keys.empty:
        raise InputError(f"{blocks[0].table.title} holds no answers: all its values are empty or missing.")
    return resolved, keys, pd.concat(all_values, ignore_index=True)


def _unify_coders(keys: pd.DataFrame) -> list[str]:
    """Ann and ann are one coder, who would otherwise seem to agree with herself."""
    first: dict[str, str] = {}
    spellings = {name: first.setdefault(name.casefold(), name) for name in keys["coder"].unique().tolist()}
    changed = {name: kept for name, kept in spellings.items() if name != kept}
    if changed:
        keys["coder"] = keys["coder"].map(spellings).astype("str")
    return [f"The coder “{name}” was read as “{kept}”." for name, kept in changed.items()]


def _rounds(
    keys: pd.DataFrame,
    values: pd.DataFrame,
    blocks: list[_Block],
    layout: CodingsLayout,
    variables: Variables,
    notes: list[str],
) -> list[RoundCodings]:
    locate = _locator(keys, blocks)
    retest = corrected = values.iloc[:0]
    if layout.repeats == "retest":
        # An identical second answer is a retest too: dropping it would lower intra-coder agreement.
        turn = keys.groupby(_KEY, sort=False).cumcount()
        if (turn > 1).any():
            table, row, _ = locate(int((turn > 1).idxmax()), "")
            raise table.error(row, None, "This is the coder's third answer to the unit. Add a round column.")
        first, retest = values[turn == 0], apply_filters(values[turn == 1], variables, locate)
    else:
        advice = _ADVICE if layout.repeats == "refuse" else None
        first, contradicted = merge_repeats(keys[_KEY], values, locate, advice)
        corrected = values[contradicted]
        notes += repeats_note(len(values) - len(first) - len(corrected))
        notes += [f"Rows that a later row corrects: {len(corrected):,}."] * bool(len(corrected))
    first = apply_filters(first, variables, locate)

    def of_round(name: str, part: pd.DataFrame) -> pd.DataFrame:
        own = keys.loc[part.index]
        within = own["round"] == name
        return part[within].set_axis(pd.MultiIndex.from_frame(own.loc[within, ["unit", "coder"]]))

    rows = keys.loc[first.index, ["row"]]
    return [
        RoundCodings(
            name,
            of_round(name, first),
            of_round(name, rows)["row"],
            of_round(name, retest),
            of_round(name, corrected),
        )
        for name in keys["round"].unique().tolist()
    ]


def _locator(keys: pd.DataFrame, blocks: list[_Block]) -> Locate:
    def locate(label: int, name: str) -> tuple[Table, int, str | None]:
        block = blocks[keys["block"].iloc[label]]
        return block.table, int(keys["row"].iloc[label]), block.columns.get(name)

    return locate
