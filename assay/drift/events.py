"""A variable's answers as yes-or-no events, which is all that the scan needs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Floats, Integers, Mask
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Variable
from assay.drift.results import HIGH_VALUES
from assay.reliability.frames import distinct_cells

MAX_CATEGORIES = 20
CLOSE_QUANTILE = 0.8


@dataclass(frozen=True)
class Events:
    """For each coding, whether it counts, and whether the event happened."""

    happened: Mask
    counted: Mask

    def opposite(self) -> Events:
        return Events(self.counted & ~self.happened, self.counted)

    def rate(self, rows: Integers) -> tuple[float, int]:
        units = int(self.counted[rows].sum())
        return float(self.happened[rows].sum() / max(units, 1)), units


class Answers:
    """One variable's column. Not coded, not applicable and "cannot code" are compared with nothing."""

    def __init__(self, column: pd.Series[str], variable: Variable, unit: Integers) -> None:
        self.variable, self.unit = variable, unit
        if variable.type == "multilabel":
            cells = [frozenset(cell) if isinstance(cell, list | tuple) else cell for cell in column.tolist()]
            column = pd.Series(cells, dtype=object)
        self._index, self._distinct = distinct_cells(column)
        self._cannot_code = self._where([value == CANNOT_CODE for value in self._distinct])
        self.given = self._where([value not in (CANNOT_CODE, NOT_APPLICABLE) for value in self._distinct])
        if variable.is_numeric:
            numbers = [0 if value in (CANNOT_CODE, NOT_APPLICABLE) else value for value in self._distinct]
            self._numbers = np.array([*numbers, 0], dtype=float)[self._index]

    def _where(self, chosen: list[bool]) -> Mask:
        # The index of "not coded" is -1, which reads the appended False.
        return np.array([*chosen, False])[self._index]

    def sum_of_others(self, values: Mask | Floats) -> Floats:
        """For each coding, the sum over the other codings of its unit."""
        return np.asarray(np.bincount(self.unit, values)[self.unit] - values, dtype=float)

    def outvoted(self, among: Mask) -> Events:
        """Most of the unit's other coders answered otherwise; or a number is far from their mean."""
        others = self.sum_of_others(among)
        counted = among & (others > 0)
        if not counted.any():
            return Events(counted, counted)
        if self.variable.is_numeric:
            mean = self.sum_of_others(self._numbers * among) / np.maximum(others, 1)
            distance = np.abs(self._numbers - mean)
            rounding = 1e-9 * np.abs(self._numbers).max()
            close = np.quantile(distance[counted], CLOSE_QUANTILE) + rounding
            return Events(counted & (distance > close), counted)
        same_answer = self.unit * (len(self._distinct) + 1) + self._index + 1
        if same_answer.max() > 10 * len(same_answer):  # too sparse to count in place
            same_answer, _ = pd.factorize(same_answer)
        matches = np.bincount(same_answer, among)[same_answer] - 1
        return Events(counted & (2 * matches < others), counted)

    def shares(self) -> Iterator[tuple[str, Events]]:
        """The use of each of the most frequent categories, and of "cannot code"."""
        if not self.variable.is_numeric:
            for code in self._frequent_codes():
                chosen = [code in v if isinstance(v, frozenset) else code == v for v in self._distinct]
                yield code, Events(self._where(chosen), self.given)
        elif self.given.any():
            high = self._numbers > np.median(self._numbers[self.given])
            yield HIGH_VALUES, Events(high & self.given, self.given)
        if self._cannot_code.any():
            yield CANNOT_CODE, Events(self._cannot_code, self.given | self._cannot_code)

    def _frequent_codes(self) -> list[str]:
        if self.variable.positive is not None:
            return [self.variable.positive]
        uses = dict.fromkeys(self.variable.codes, 0)
        for value, count in zip(self._distinct, np.bincount(self._index + 1)[1:].tolist(), strict=True):
            for code in value if isinstance(value, frozenset) else [value]:
                if code in uses:
                    uses[code] += count
        frequent = set(sorted(uses, key=lambda code: -uses[code])[:MAX_CATEGORIES])
        return [code for code, count in uses.items() if count and code in frequent]
