"""A confusion matrix laid out for a page."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from assay.scoring.results import Confusion

# A wider matrix cannot be read, so the page lists its fullest cells instead.
MOST_COLUMNS = 16
MOST_LISTED = 25


@dataclass(frozen=True)
class Cell:
    gold: str
    predicted: str
    gold_title: str
    predicted_title: str
    count: int
    # From 0 to 5, by its share of the row.
    heat: int


@dataclass(frozen=True)
class Layout:
    rows: list[list[Cell]]
    listed: list[Cell]


def lay_out(confusion: Confusion, titles: Mapping[str, str]) -> Layout:
    is_wide = len(confusion.columns) > MOST_COLUMNS
    rows = [
        [
            Cell(
                gold,
                said,
                titles.get(gold, gold),
                titles.get(said, said),
                count,
                math.ceil(5 * count / total),
            )
            for said, count in zip(confusion.columns, counts, strict=True)
            if count or not is_wide
        ]
        for gold, counts in zip(confusion.rows, confusion.counts, strict=True)
        if (total := sum(counts) or 1)
    ]
    if not is_wide:
        return Layout(rows, [])
    errors = [cell for row in rows for cell in row if cell.gold != cell.predicted]
    return Layout([], sorted(errors, key=lambda cell: -cell.count)[:MOST_LISTED])
