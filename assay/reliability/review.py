"""The units that a team should talk about, the worst disagreement first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assay.arrays import Floats, Integers, Mask
from assay.codebook import Answer, Variable
from assay.errors import InputError
from assay.reliability.agreement import pair_disagreement
from assay.reliability.breakdown import values_with
from assay.reliability.frames import UNCODED, Codings, encode
from assay.reliability.results import Disagreement, Disagreements


def ranked_disagreements(
    numbered: Codings,
    variable: Variable,
    *,
    coders: Sequence[str] = (),
    categories: Sequence[str] = (),
    among: Mask | None = None,
) -> tuple[Integers, Floats]:
    """The numbers of the disputed units, and the mean distance between their answers in alpha's metric.

    One coder narrows them to the units that this coder answered, and two or more to the disagreements among
    just those. Each of `categories` must have been chosen by some coders of a unit and not by others.
    `among` marks the units to look at.
    """
    ratings = numbered.ratings(encode(numbered.frame, variable))
    if among is not None and not among.all():
        ratings = ratings.select(np.flatnonzero(among[ratings.unit]))
    named = numbered.coders.isin(coders)[ratings.coder]
    paired = (ratings.select(named) if len(coders) > 1 else ratings).paired()
    if not paired.varies:
        return np.zeros(0, np.intp), np.zeros(0)
    metric, share = paired.scale.metric(paired.mass), paired.mass / paired.mass.sum()
    distance = pair_disagreement(paired, metric) / (share @ metric.to_pool(share))
    wanted = distance > 0
    for code in categories:
        if code not in variable.codes:
            raise InputError(f"“{code:.80}” is not a code of “{variable.name}”.")
        chosen = paired.by_unit(values_with(paired.scale, variable.codes.index(code)).astype(float))
        wanted &= (chosen > 0) & (chosen < paired.size)
    found = np.flatnonzero(wanted[: paired.units])
    if len(coders) == 1:
        found = found[np.isin(paired.source[found], ratings.unit[named])]
    found = found[np.lexsort((-paired.size[found], -distance[found].round(9)))]
    return paired.source[found], distance[found]


def worst_units(
    codings: pd.DataFrame,
    variable: Variable,
    *,
    coders: Sequence[str] = (),
    categories: Sequence[str] = (),
    limit: int = 50,
    offset: int = 0,
) -> Disagreements:
    """A page of `ranked_disagreements`, with each coder's answer."""
    numbered, column = Codings(codings), encode(codings, variable)
    units, distances = ranked_disagreements(numbered, variable, coders=coders, categories=categories)
    page = pd.Series(distances, numbered.units[units]).iloc[offset : offset + limit]
    rows = np.flatnonzero(numbered.units.isin(page.index)[numbered.unit] & (column.value != UNCODED))
    answers: dict[str, dict[str, Answer]] = {unit: {} for unit in page.index}
    for row in rows[np.argsort(numbered.coder[rows], kind="stable")]:
        unit, coder = numbered.units[numbered.unit[row]], numbered.coders[numbered.coder[row]]
        answers[unit][coder] = column.answer(column.value[row])
    return Disagreements(
        total=len(units),
        units=[
            Disagreement(unit=unit, disagreement=distance, answers=answers[unit])
            for unit, distance in zip(page.index, page.tolist(), strict=True)
        ],
    )
