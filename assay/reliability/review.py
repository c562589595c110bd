"""The units that a team should talk about, the worst disagreement first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assay.codebook import Answer, Variable
from assay.errors import InputError
from assay.reliability.agreement import pair_disagreement
from assay.reliability.breakdown import values_with
from assay.reliability.frames import UNCODED, Codings, encode
from assay.reliability.results import Disagreement, Disagreements


def worst_units(
    codings: pd.DataFrame,
    variable: Variable,
    *,
    coders: Sequence[str] = (),
    categories: Sequence[str] = (),
    limit: int = 50,
    offset: int = 0,
) -> Disagreements:
    """Units by the mean distance between their answers, in alpha's metric.

    One coder narrows them to the units that this coder answered, and two or more to the disagreements among
    just those. Each of `categories` must have been chosen by some coders of a unit and not by others.
    """
    numbered = Codings(codings)
    column = encode(codings, variable)
    ratings = numbered.ratings(column)
    named = numbered.coders.isin(coders)[ratings.coder]
    paired = (ratings.select(named) if len(coders) > 1 else ratings).paired()
    if not paired.varies:
        return Disagreements(total=0, units=[])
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
    page = found[np.lexsort((-paired.size[found], -distance[found].round(9)))][offset : offset + limit]

    rows = np.flatnonzero(np.isin(numbered.unit, paired.source[page]) & (column.value != UNCODED))
    answers: dict[int, dict[str, Answer]] = {unit: {} for unit in paired.source[page]}
    for row in rows[np.argsort(numbered.coder[rows], kind="stable")]:
        answers[numbered.unit[row]][numbered.coders[numbered.coder[row]]] = column.answer(column.value[row])
    return Disagreements(
        total=len(found),
        units=[
            Disagreement(unit=numbered.units[unit], disagreement=distance[at], answers=answers[unit])
            for at, unit in zip(page, paired.source[page], strict=True)
        ],
    )
