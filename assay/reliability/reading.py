"""Reads the files of `assay reliability` into rounds of codings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd

from assay.codebook import Category, Codebook, Variable
from assay.codebook.matching import InvalidValueError, parse_number
from assay.errors import InputError
from assay.tables import CodingsLayout, ReadOptions, VariableHint
from assay.tables.answers import gather
from assay.tables.codings import Codings, read_codings
from assay.tables.opening import open_table
from assay.tables.table import Table
from assay.tables.values import CellReader, Variables

_LONGEST_FILLED_SCALE = 21


@dataclass(frozen=True)
class Rounds:
    """Codings frames by round, the earliest first."""

    frames: dict[str, pd.DataFrame]
    variables: list[Variable]
    weights: pd.Series | None
    clusters: pd.Series | None
    notes: list[str]

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With other names for the variables."""
        return replace(
            self,
            frames={round_: frame.rename(columns=names) for round_, frame in self.frames.items()},
            variables=[
                each.model_copy(update={"name": names.get(each.name, each.name)}) for each in self.variables
            ],
        )


def read_rounds(
    sources: Sequence[Path | Table],
    options: ReadOptions,
    layout: CodingsLayout,
    wanted: Codebook | Sequence[VariableHint],
    *,
    probability: str | None = None,
    cluster: str | None = None,
) -> Rounds:
    """A second file is a later round in the same layout. `probability` and `cluster` name columns."""
    if layout.shape == "transposed" and (probability or cluster):
        raise InputError("A transposed file has no place for a unit's probability or cluster.")
    tables = [_open(each, options, layout) if isinstance(each, Path) else each for each in sources]
    layout = layout.model_copy(update={"ignore": [*layout.ignore, *filter(None, [probability, cluster])]})
    variables: Variables = wanted
    hints = [] if isinstance(wanted, Codebook) else wanted
    if hints and len(tables) > 1:
        # A category may occur in only one of the files.
        variables = read_codings(tables, layout.model_copy(update={"repeats": "correction"}), hints).variables
    files = [_read(table, layout, variables) for table in tables]
    frames = {}
    for number, file in enumerate(files, 1):
        for round_ in sorted(file.rounds, key=lambda round_: _round_order(round_.name)):
            name = f"file {number} {round_.name}".strip() if len(files) > 1 else round_.name
            frames[name or "first"] = round_.frame
            if len(round_.retest):
                frames[f"{name} retest".strip()] = round_.retest
    notes = [note for file in files for note in file.notes]
    guessed = {hint.name for hint in hints if not hint.categories}
    found = [_with_gaps_filled(each, notes) if each.name in guessed else each for each in files[0].variables]
    layouts = [file.layout for file in files]
    return Rounds(
        _same_coder_spelling(frames),
        [variable for variable in found if variable.is_scored],
        1 / _per_unit(tables, layouts, probability, numeric=True) if probability else None,
        _per_unit(tables, layouts, cluster, numeric=False) if cluster else None,
        list(dict.fromkeys(notes)),
    )


def _open(path: Path, options: ReadOptions, layout: CodingsLayout) -> Table:
    table = open_table(path, options)
    if options.header is not None or table.options.header is not False:
        return table
    if layout.shape == "long" or layout.unit or layout.coder:
        return open_table(path, options.model_copy(update={"header": True}))
    if not table.sample.iloc[0].is_unique:
        raise InputError(f"The first row of {table.title} holds answers, not names. Add --no-header.")
    table = open_table(path, options.model_copy(update={"header": True}))
    table.notes.append("The first row was read as names. If it holds answers, add --no-header.")
    return table


def _read(table: Table, layout: CodingsLayout, variables: Variables) -> Codings:
    try:
        return read_codings(table, layout, variables)
    except InputError as error:
        raise InputError(
            str(error).replace("correction, say so.", "correction, use --repeats or --round.")
        ) from None


def _round_order(name: str) -> float:
    """Numbered rounds go by their number. Others keep the order of the file."""
    try:
        return parse_number(name)
    except InvalidValueError:
        return math.inf


def _with_gaps_filled(variable: Variable, notes: list[str]) -> Variable:
    """Weighted kappa needs the points of a scale that nobody chose, such as 3 and 4 in 1, 2, 5."""
    if variable.type != "ordinal" or not all(code.removeprefix("-").isdecimal() for code in variable.codes):
        return variable
    used = {int(category.code): category for category in variable.categories}
    step = math.gcd(*(point - min(used) for point in used)) or 1
    points = range(min(used), max(used) + 1, step)
    if not len(variable.codes) == len(used) < points.index(max(used)) + 1 <= _LONGEST_FILLED_SCALE:
        return variable
    unused = ", ".join(str(point) for point in points if point not in used)
    notes.append(f"“{variable.name}” was given the unused points {unused}. To change that, use --categories.")
    categories = [used.get(point) or Category(code=str(point)) for point in points]
    return variable.model_copy(update={"categories": categories})


def _same_coder_spelling(frames: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    first: dict[str, str] = {}
    respelt = {}
    for name, frame in frames.items():
        coders = {coder: first.setdefault(coder.casefold(), coder) for coder in frame.index.unique("coder")}
        changed = {coder: kept for coder, kept in coders.items() if coder != kept}
        respelt[name] = frame.rename(index=changed, level="coder") if changed else frame
    return respelt


def _per_unit(tables: list[Table], layouts: list[CodingsLayout], name: str, *, numeric: bool) -> pd.Series:
    """A column that describes the unit, and so is the same in all its rows."""
    known = pd.Series(dtype=object)
    for table, layout in zip(tables, layouts, strict=True):
        column = table.column(name)
        cells = gather(table, layout, [answer.column for answer in layout.answers or []], [column])
        values: pd.Series = cells.frame[column].str.strip()
        table.refuse_any(values == "", column, "The cell is empty.")
        if numeric:
            numbers = CellReader(Variable(name=column, type="ratio"))(table, column, values)
            values = pd.to_numeric(numbers, errors="coerce")
            cause = "An inclusion probability is above 0 and at most 1."
            table.refuse_any(~values.between(0, 1, inclusive="right"), column, cause)
        known = pd.concat([known, values.set_axis(cells.units)])
        known = known[~known.index.duplicated()]
        cause = "An earlier row gives the unit another value."
        table.refuse_any(values != cells.units.map(known), column, cause)
    return known
