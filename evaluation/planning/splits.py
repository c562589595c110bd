"""How the votes behind a gold set split on each category, and what that says of its labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assay.codebook import CANNOT_CODE
from assay.reliability.frames import distinct_cells
from assay.scoring.match import places_in
from assay.simulation.gap import MIN_PAIRED_UNITS, Labels, Split, assess_labels
from evaluation.gold.frames import read_gold_design, read_labels, read_votes
from evaluation.gold.options import Part
from evaluation.models import GoldSet


def assess_gold_set(gold_set: GoldSet, part: Part) -> dict[str, dict[str, Labels]]:
    labels, chances = read_labels(gold_set, part), read_gold_design(gold_set, part)["probability"].to_numpy()
    weights = 1 / chances if gold_set.sampling == "weighted" else np.ones(len(chances))
    # Tie-breaks are asked for on hard units only, so they say nothing of how often coders differ.
    votes = read_votes(gold_set, part, tie_breaks=False)
    unit = places_in(labels.index, votes.index.get_level_values("unit"))
    return {
        each.name: _assess(each.codes, _Cells(labels[each.name]), _Cells(votes[each.name]), unit, weights)
        for each in gold_set.variables
    }


class _Cells:
    def __init__(self, cells: pd.Series) -> None:
        self._places, self._answers = distinct_cells(cells)
        self.given = self._where([answer != CANNOT_CODE for answer in self._answers])

    def having(self, code: str) -> NDArray[np.bool_]:
        return self._where([code in a if isinstance(a, tuple) else code == a for a in self._answers])

    def _where(self, chosen: list[bool]) -> NDArray[np.bool_]:
        return np.array([*chosen, False])[self._places]


def _assess(
    codes: Sequence[str], labels: _Cells, votes: _Cells, unit: NDArray[np.intp], weights: NDArray[np.float64]
) -> dict[str, Labels]:
    cast, decided = np.bincount(unit[votes.given], minlength=len(weights)), weights * labels.given
    if np.count_nonzero(cast > 1) < MIN_PAIRED_UNITS or not decided.any():
        return {}
    width, found = int(cast.max()) + 1, {}
    for code in codes:
        split = np.bincount(unit[votes.having(code)], minlength=len(weights)) * width + cast
        share = float(weights[labels.having(code)].sum() / decided.sum())
        found[code] = assess_labels(share, _totals(split, width, weights), _totals(split, width, decided))
    return found


def _totals(split: NDArray[np.intp], width: int, weights: NDArray[np.float64]) -> dict[Split, float]:
    """The weight of the units with each split, which is numbered as yes * width + votes."""
    totals = np.bincount(split, weights).tolist()
    return {divmod(number, width): total for number, total in enumerate(totals) if total}
