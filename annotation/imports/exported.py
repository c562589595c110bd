"""Reading codings that Assay exported, so that a retest, a reference or an old revision stays one."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import pandas as pd
from django.db import connection
from django.utils import timezone

from annotation.exports.columns import DETAILS, ROUND_COLUMNS, find_own
from annotation.imports.options import CodingsOptions
from annotation.models import Assignment, Round
from assay.codebook import fold
from assay.codebook.matching import parse_number
from assay.codebook.spec import NO, YES
from assay.tables.table import Table

_LAYER = "round, kind and revision"


class Exported:
    """A table with our own columns. `columns` maps their plain names to the file's."""

    def __init__(self, table: Table, columns: dict[str, str]) -> None:
        self.table, self.columns = table, columns

    @classmethod
    def recognise(cls, table: Table, variables: Collection[str]) -> Exported | None:
        free = [column for column in table.columns if column not in variables]
        columns = find_own(("unit", "coder", "round", "kind", "text", *ROUND_COLUMNS, *DETAILS), free)
        if not {"unit", "round", "kind"} <= columns.keys():
            return None
        kinds = table.sample[columns["kind"]].unique().tolist()
        return cls(table, columns) if fold(kinds[0]) in Assignment.Kind.values else None

    def with_roles(self, options: CodingsOptions) -> CodingsOptions:
        """The options, with each of our columns in its role unless the user gave it another."""
        roles = {role: self.columns.get(role, "") for role in ("coder", "round", "text")}
        guesses = roles | {"unit": [self.columns["unit"]], "shape": "long" if roles["coder"] else "wide"}
        open_choices = {name: guess for name, guess in guesses.items() if getattr(options, name) is None}
        others = [column for name, column in self.columns.items() if name not in guesses]
        return options.model_copy(update=open_choices | {"ignore": [*options.ignore, *others]})

    def in_layers(self, options: CodingsOptions) -> tuple[Table, CodingsOptions]:
        """The reader takes one coding for each unit, coder and round, so each layer passes for a round."""
        parts = [self.columns[name] for name in ("kind", "revision") if name in self.columns]

        def read() -> Iterator[pd.DataFrame]:
            numbers: dict[tuple[str, ...], str] = {}
            for chunk in self.table.chunks():
                rounds = chunk[self.columns["round"]].str.strip().tolist()
                keys = zip(rounds, *(map(fold, chunk[part].tolist()) for part in parts), strict=True)
                layers = [numbers.setdefault(key, str(len(numbers))) for key in keys]
                yield chunk.assign(**{_LAYER: pd.Series(layers, chunk.index, dtype="str")})

        table = replace(self.table, columns=[*self.table.columns, _LAYER], read=read)
        ignored = [*options.ignore, self.columns["round"]]
        return table, options.model_copy(update={"round": _LAYER, "ignore": ignored, "repeats": "refuse"})

    def details(self) -> pd.DataFrame:
        """By row number, as the database takes them."""
        columns = {name: column for name, column in self.columns.items() if name in _READERS}
        cells = pd.concat(chunk[list(columns.values())] for chunk in self.table.chunks())
        details = pd.DataFrame({name: self._read(name, cells[column]) for name, column in columns.items()})
        flags = pd.DataFrame({"independent": True, "late": False} | dict(details.items()))
        may_count = flags["independent"].astype(bool) & ~flags["late"].astype(bool)
        details["counts"] = details.get("counts", may_count).astype(bool)
        cause = "A coding that is late or not independent cannot count."
        self.table.refuse_any(details["counts"] & ~may_count, columns.get("counts"), cause)
        return details

    def _read(self, name: str, cells: pd.Series[str]) -> pd.Series[Any]:
        read, expected = _READERS[name]
        values = {}
        for cell in cells.unique().tolist():
            try:
                values[cell] = read(cell)
            except ValueError, OverflowError:
                cause = f"“{cell:.80}” is not {expected}."
                raise self.table.error((cells == cell).idxmax(), self.columns[name], cause) from None
        return pd.Series([values[cell] for cell in cells.tolist()], cells.index, dtype=object)


def _flag(cell: str) -> bool:
    return (*NO, *YES).index(fold(cell)) >= len(NO)


def _whole(cell: str) -> int:
    if not 0 <= (number := int(fold(cell))) < 2**31:
        raise ValueError
    return number


def _seconds(cell: str) -> float | None:
    if not cell.strip():
        return None
    if not 0 <= (seconds := parse_number(cell)) < 1e9:
        raise ValueError
    return seconds


def _moment(cell: str) -> object:
    moment = datetime.fromisoformat(cell.strip())
    aware = timezone.make_aware(moment, UTC) if timezone.is_naive(moment) else moment
    return connection.ops.adapt_datetimefield_value(aware)


_READERS: dict[str, tuple[Callable[[str], object], str]] = {
    "round": (str.strip, "a name"),
    "retest_of": (str.strip, "a name"),
    "kind": (lambda cell: Assignment.Kind(fold(cell)).value, f"one of {', '.join(Assignment.Kind.values)}"),
    "purpose": (lambda cell: Round.Purpose(fold(cell)).value, f"one of {', '.join(Round.Purpose.values)}"),
    "comment": (str, "text"),
    "active_seconds": (_seconds, "a number of seconds"),
    "saved_at": (_moment, "a time such as 2025-01-31T14:30:00Z"),
    **dict.fromkeys(("position", "revision"), (_whole, "a whole number")),
    **dict.fromkeys(("flagged", "counts", "independent", "late"), (_flag, "true or false")),
}
