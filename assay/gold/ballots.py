"""One variable's votes as integer arrays, which is what the rules compute on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from assay.arrays import Integers
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Answer, Variable
from assay.codebook.answers import check_value

NO_WINNER = -1


@dataclass(frozen=True)
class Ballots:
    """Vote i was cast on `unit[i]` by `coder[i]` for `options[choice[i]]`. Scales have sorted options."""

    unit: Integers
    coder: Integers
    choice: Integers
    options: list[Answer]
    units: int

    @cached_property
    def votes(self) -> Integers:
        """The number of votes on each unit."""
        return np.bincount(self.unit, minlength=self.units)

    def support(self, winner: Integers) -> Integers:
        """The number of votes on each unit for its winner."""
        return np.bincount(self.unit[self.choice == winner[self.unit]], minlength=self.units)

    def on_label(self, code: str) -> Self:
        """Multi-label votes as votes for (1) and against (0) one label."""
        has_label = np.array([isinstance(chosen, list) and code in chosen for chosen in self.options])
        return replace(self, choice=has_label.astype(np.intp)[self.choice], options=["no", "yes"])


@dataclass(frozen=True)
class Poll:
    """The votes, and per unit the answers that are no vote."""

    ballots: Ballots
    cannot_code: Integers
    not_applicable: Integers


def read_poll(variable: Variable, cells: pd.Series, unit: Integers, coder: Integers, units: int) -> Poll:
    """Checks each distinct answer against the variable, and sorts the cells into votes and states."""
    if variable.type == "multilabel":
        cells = cells.astype(object).map(_hashable)
    position, distinct = pd.factorize(cells)
    spellings = distinct.tolist()

    def count(state: str) -> Integers:
        found = position == spellings.index(state) if state in spellings else slice(0)
        return np.bincount(unit[found], minlength=units)

    answers = [
        None if cell in (CANNOT_CODE, NOT_APPLICABLE) else _hashable(check_value(variable, cell))
        for cell in spellings
    ]
    place = {code: rank for rank, code in enumerate(variable.codes)}
    in_use = {answer for answer in answers if answer is not None}
    options = sorted(in_use, key=lambda answer: place.get(answer, answer))
    rank_of = {option: rank for rank, option in enumerate(options)}
    # factorize marks a cell that is not coded with -1, which picks the extra last entry.
    choice = np.array([rank_of.get(answer, -1) for answer in [*answers, None]], dtype=np.intp)[position]
    is_vote = choice >= 0
    ballots = Ballots(
        unit=unit[is_vote],
        coder=coder[is_vote],
        choice=choice[is_vote],
        options=[list(option) if isinstance(option, tuple) else option for option in options],
        units=units,
    )
    return Poll(ballots, cannot_code=count(CANNOT_CODE), not_applicable=count(NOT_APPLICABLE))


def _hashable(cell: Any) -> Any:
    return tuple(cell) if isinstance(cell, list) else cell
