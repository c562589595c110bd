"""From a codings frame to ratings."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from assay.arrays import Integers
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Answer, Variable
from assay.errors import InputError
from assay.figures import DEFAULT_DRAWS, DEFAULT_SEED
from assay.reliability.alpha import checked_design, numeric_scale
from assay.reliability.distances import Scale
from assay.reliability.ratings import Design, Ratings
from assay.reliability.results import LeftOut

# The states that are no value, as they stand among value numbers.
UNCODED, INAPPLICABLE, UNCODABLE = -1, -2, -3
_STATES: dict[object, int] = {NOT_APPLICABLE: INAPPLICABLE, CANNOT_CODE: UNCODABLE}


@dataclass(frozen=True)
class Column:
    """One variable, with a value number or a state for each row of the frame."""

    variable: Variable
    value: Integers
    scale: Scale

    def answer(self, value: int) -> Answer:
        """The answer or state that a number other than UNCODED stands for."""
        if value < 0:
            return NOT_APPLICABLE if value == INAPPLICABLE else CANNOT_CODE
        if self.variable.is_numeric:
            return float(self.scale.points[value])
        if self.variable.type == "multilabel":
            return [
                self.variable.categories[label].code for label in np.flatnonzero(self.scale.points[value])
            ]
        return self.variable.categories[value].code


class Codings:
    """A codings frame with its units and coders numbered in the order of their ids."""

    def __init__(
        self,
        frame: pd.DataFrame,
        weights: pd.Series | None = None,
        clusters: pd.Series | None = None,
        seed: int = DEFAULT_SEED,
    ) -> None:
        self.frame = frame
        self.unit, self.units = _numbered(frame.index, "unit")
        self.coder, self.coders = _numbered(frame.index, "coder")
        if frame.index.has_duplicates:
            row = int(np.argmax(frame.index.duplicated()))
            raise InputError(
                f"Coder “{self.coders[self.coder[row]]}” has two codings of unit "
                f"“{self.units[self.unit[row]]}”. A retest is not a second coder: keep it apart."
            )
        self.design: Design = checked_design(
            len(self.units),
            self._by_unit(weights, "weight"),
            self._by_unit(clusters, "cluster"),
            seed,
            DEFAULT_DRAWS,
        )

    @property
    def index(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([self.units[self.unit], self.coders[self.coder]])

    def _by_unit(self, given: pd.Series | None, name: str) -> pd.Series | None:
        if given is None:
            return None
        aligned = given.reindex(self.units)
        if aligned.hasnans:
            raise InputError(f"Unit “{aligned.isna().idxmax()}” has no {name}.")
        return aligned

    def ratings(self, column: Column) -> Ratings:
        everything = Ratings(self.unit, self.coder, column.value, column.scale, self.design)
        answered = column.value >= 0
        return everything if answered.all() else everything.select(answered)

    def ratings_with_cannot_code(self, column: Column) -> Ratings:
        value = np.where(column.value == UNCODABLE, column.scale.size, column.value)
        return self.ratings(replace(column, value=value, scale=replace(column.scale, has_cannot_code=True)))


def _numbered(index: pd.Index, name: str) -> tuple[Integers, pd.Index]:
    if not isinstance(index, pd.MultiIndex) or name not in index.names:
        raise InputError("Codings need an index with the levels “unit” and “coder”.")
    position = index.names.index(name)
    codes, ids = index.codes[position], index.levels[position]
    if (codes < 0).any():
        raise InputError(f"A coding has no {name}.")
    used = np.flatnonzero(np.bincount(codes, minlength=len(ids)))
    used = used[ids[used].argsort()]
    numbers = np.zeros(len(ids), dtype=np.intp)
    numbers[used] = np.arange(len(used))
    return numbers[codes], ids[used].astype(str)


def encode(frame: pd.DataFrame, variable: Variable) -> Column:
    """A variable that the frame lacks is not coded. Whoever failed its filter was not asked."""
    if not variable.is_scored:
        raise InputError(f"“{variable.name}” is free text, which has no reliability.")
    position, cells = _distinct(frame, variable.name)
    numbers, scale = _number_answers([cell for cell in cells if cell not in _STATES], variable)
    answers = iter(numbers)
    lookup = [_STATES[cell] if cell in _STATES else next(answers) for cell in cells]
    value = np.array([*lookup, UNCODED], dtype=np.intp)[position]
    if rule := variable.filter:
        position, cells = _distinct(frame, rule.variable)
        value[np.array([*(not rule.passes(cell) for cell in cells), False])[position]] = INAPPLICABLE
    return Column(variable, value, scale)


def _distinct(frame: pd.DataFrame, name: str) -> tuple[Integers, list[object]]:
    if name not in frame:
        return np.full(len(frame), -1), []
    return distinct_cells(frame[name])


def distinct_cells(cells: pd.Series) -> tuple[Integers, list[Any]]:
    """Each cell's place among the distinct ones, or -1 for a gap, and those. A list becomes a tuple."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes = cells.cat.codes.to_numpy(np.intp)
        used = np.bincount(codes + 1, minlength=len(cells.cat.categories) + 1)[1:] > 0
        renumbered = codes if used.all() else np.append(np.cumsum(used) - 1, -1)[codes]
        return np.asarray(renumbered, np.intp), cells.cat.categories[used].tolist()
    try:
        places, distinct = pd.factorize(cells)
        return places, distinct.tolist()
    except TypeError:  # lists cannot be hashed
        hashable = (tuple(cell) if isinstance(cell, list) else cell for cell in cells.to_numpy())
        places, tuples = pd.factorize(np.fromiter(hashable, dtype=object, count=len(cells)))
        return places, tuples.tolist()


def _number_answers(answers: list[object], variable: Variable) -> tuple[list[int], Scale]:
    if variable.is_numeric:
        try:
            points, numbers = np.unique(np.array(answers, dtype=float), return_inverse=True)
        except TypeError, ValueError:
            raise InputError(f"“{variable.name}” takes numbers, but holds other values.") from None
        return numbers.tolist(), numeric_scale(variable.level, points)
    positions: dict[object, int] = {code: number for number, code in enumerate(variable.codes)}

    def find(codes: Iterable[object]) -> list[int]:
        try:
            return [positions[code] for code in codes]
        except KeyError as error:
            raise InputError(f"“{error.args[0]!s:.80}” is not a code of “{variable.name}”.") from None

    if variable.type != "multilabel":
        return find(answers), Scale.of_categories(variable.level, len(positions))
    sets = [tuple(sorted(set(find(cell if isinstance(cell, tuple) else [cell])))) for cell in answers]
    rows = {labels: row for row, labels in enumerate(sorted(set(sets)))}
    marks = np.zeros((len(rows), len(positions)))
    marks[[row for labels, row in rows.items() for _ in labels], [at for labels in rows for at in labels]] = 1
    return [rows[labels] for labels in sets], Scale("masi", marks)


def left_out(value: Integers, used: int) -> LeftOut:
    return LeftOut(
        not_coded=int(np.count_nonzero(value == UNCODED)),
        not_applicable=int(np.count_nonzero(value == INAPPLICABLE)),
        cannot_code=int(np.count_nonzero(value == UNCODABLE)),
        unpaired=int(np.count_nonzero(value >= 0)) - used,
    )
