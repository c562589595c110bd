"""A table of figures. The page and the CSV file are both made from it, so they cannot differ."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode

from assay.figures import Estimate
from assay.formatting import figure, interval, percent
from assay.reliability.results import Coefficient

# A square table with more rows than this is given as a list.
MAX_MATRIX = 25


@dataclass(frozen=True)
class Cell:
    value: str | float | Estimate | None
    style: Literal["text", "count", "figure", "percent"] = "text"
    # The fields of the UnitQuery that finds the units behind it.
    units: Mapping[str, object] | None = None
    heat: int = 0
    bad: bool = False
    tip: str = ""

    @property
    def number(self) -> str | float | None:
        return self.value.value if isinstance(self.value, Estimate) else self.value

    @property
    def estimate(self) -> Estimate | None:
        return self.value if isinstance(self.value, Estimate) else None

    @property
    def shown(self) -> str:
        number = self.number
        if isinstance(number, str) or self.value is None:
            return str(number or "")
        if self.style == "percent":
            return percent(number)
        return figure(number, 0 if self.style == "count" else 3)

    @property
    def aside(self) -> str:
        """An estimate's interval, or why it is undefined."""
        if (estimate := self.estimate) is None:
            return ""
        if self.style == "percent" and estimate.low is not None:
            return f"{percent(estimate.low)} to {percent(estimate.high)}"
        return estimate.reason or interval(estimate)

    @property
    def query(self) -> str:
        return urlencode({key: v for key, v in (self.units or {}).items() if v is not None}, doseq=True)


BLANK = Cell(None)


@dataclass(frozen=True)
class Table:
    title: str
    help: str
    # The first column names the rows.
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    is_matrix: bool = False

    @property
    def headings(self) -> list[tuple[str, bool]]:
        """Each column's title, and whether it holds numbers."""
        return [
            (title, any(row[at].style != "text" for row in self.rows))
            for at, title in enumerate(self.columns)
        ]

    def flat(self) -> Iterator[list[object]]:
        """A header and rows of plain values. An estimate spreads over five columns."""
        spread = [any(row[at].estimate for row in self.rows) for at in range(len(self.columns))]
        parts = ("low", "high", "units", "reason")
        yield [
            name
            for title, wide in zip(self.columns, spread, strict=True)
            for name in (title, *(f"{title}: {part}" for part in parts if wide))
        ]
        for row in self.rows:
            yield [
                value
                for cell, wide in zip(row, spread, strict=True)
                for value in (cell.number, *(getattr(cell.value, part, None) for part in parts if wide))
            ]


def alpha_cell(alpha: Coefficient, threshold: float, **units: object) -> Cell:
    """The further from the threshold, the stronger the tint."""
    if alpha.value is None:
        return Cell(alpha, "figure", units)
    below = alpha.value < threshold
    heat = 1 + int(abs(alpha.value - threshold) * 10)
    return Cell(alpha, "figure", units, min(heat, 5 if below else 2), below, f"n = {alpha.units:,}")


def square(
    title: str,
    help: str,
    names: tuple[str, str, str],
    labels: Sequence[str],
    cells: Mapping[tuple[int, int], Cell],
    listed: Callable[[tuple[int, int]], float | None],
) -> Table:
    """`names` are those of rows, columns and cells. In a list, `listed` ranks a cell or leaves it out."""
    if len(labels) <= MAX_MATRIX:
        places = range(len(labels))
        rows = [
            [Cell(labels[row]), *(cells.get((row, column), BLANK) for column in places)] for row in places
        ]
        return Table(title, help, [names[0], *labels], rows, is_matrix=True)
    ranked = sorted((rank, place) for place in cells if (rank := listed(place)) is not None)
    return Table(
        title, help, names, [[Cell(labels[a]), Cell(labels[b]), cells[a, b]] for _, (a, b) in ranked]
    )
