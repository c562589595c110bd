"""What a document is made of. No text here is markup: each renderer escapes all of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, count
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from assay.charts.render import Chart

_FIGURE = re.compile(r"([<>−]?[\d,.]*%?|undefined)( \[|$)")
_WIDEST_COLUMN = 60
# A table this short stays on one page.
SHORT_TABLE_ROWS = 15


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2, 3] = 1


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["body", "note", "quote", "verbatim"] = "body"


@dataclass(frozen=True)
class Table:
    """A row's first cell names it. Without a header, the table is a list of facts."""

    caption: str
    header: Sequence[str] | None
    rows: Sequence[Sequence[str]]
    note: str = ""
    # By (row, column), a background from 0 (none) to 1.
    shades: Mapping[tuple[int, int], float] = field(default_factory=dict)

    def without_empty_columns(self) -> Table:
        """For a table with a header and no shades."""
        kept = [any(cells) for cells in self.columns]
        header, *rows = (list(compress(cells, kept)) for cells in (self.header or (), *self.rows))
        return replace(self, header=header, rows=rows)

    @property
    def columns(self) -> list[tuple[str, ...]]:
        return list(zip(*self.rows, strict=True)) or [() for _ in self.header or ()]

    @property
    def is_numeric(self) -> list[bool]:
        """By column, whether it holds figures, which line up on the right."""
        return [at > 0 and all(map(_FIGURE.match, cells)) for at, cells in enumerate(self.columns)]

    @property
    def lengths(self) -> list[int]:
        """By column, about how many characters it needs. A header may wrap, and is bold."""
        header = self.header or [""] * len(self.columns)
        return [
            2
            + min(
                max(_longest("\n".join(cells).split("\n")), _longest(title.split()) * 5 // 4), _WIDEST_COLUMN
            )
            for title, cells in zip(header, self.columns, strict=True)
        ]

    @property
    def widths(self) -> list[float]:
        """Each column's share of the page. Narrow columns get more than their due, so as not to wrap."""
        claims = [length**0.8 for length in self.lengths]
        return [claim / sum(claims) for claim in claims]

    def colour(self, row: int, column: int) -> str | None:
        """As hexadecimal RGB, and light enough for black text."""
        if not (shade := self.shades.get((row, column))):
            return None
        return "".join(f"{round(255 - shade * depth):02X}" for depth in (110, 80, 15))


@dataclass(frozen=True)
class Figure:
    caption: str
    chart: Chart


Block = Heading | Paragraph | Table | Figure


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    blocks: Sequence[Block]

    def labelled(self) -> Iterator[tuple[str, Block]]:
        """Each block with its label, such as "Table 2". Text has none."""
        numbers: dict[type, Iterator[int]] = {Table: count(1), Figure: count(1)}
        for block in self.blocks:
            kind = type(block)
            yield f"{kind.__name__} {next(numbers[kind])}" if kind in numbers else "", block


def _longest(texts: Sequence[str]) -> int:
    return max(map(len, texts), default=0)
