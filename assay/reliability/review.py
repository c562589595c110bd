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


def ranked_disagreements(
    codings: pd.DataFrame, variable: Variable, *, coders: Sequence[str] = (), categories: Sequence[str] = ()
) -> "pd.Series[float]":
    """By unit, the mean distance between its answers in alpha's metric, where that is above zero.

    One coder narrows them to the units that this coder answered, and two or more to the disagreements among
    just those. Each of `categories` must have been chosen by some coders of a unit and not by others.
    """
    numbered = Codings(codings)
    ratings = numbered.ratings(encode(codings, variable))
    named = numbered.coders.isin(coders)[ratings.coder]
    paired = (ratings.select(named) if len(coders) > 1 else ratings).paired()
    if not paired.varies:
        return pd.Series(index=numbered.units[:0], dtype=float)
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
    return pd.Series(distance[found], numbered.units[paired.source[found]], dtype=float)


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
    ranked = ranked_disagreements(codings, variable, coders=coders, categories=categories)
    page = ranked.iloc[offset : offset + limit]
    numbered, column = Codings(codings), encode(codings, variable)
    rows = np.flatnonzero(numbered.units.isin(page.index)[numbered.unit] & (column.value != UNCODED))
    answers: dict[str, dict[str, Answer]] = {unit: {} for unit in page.index}
    for row in rows[np.argsort(numbered.coder[rows], kind="stable")]:
        unit, coder = numbered.units[numbered.unit[row]], numbered.coders[numbered.coder[row]]
        answers[unit][coder] = column.answer(column.value[row])
    return Disagreements(
        total=len(ranked),
        units=[
            Disagreement(unit=unit, disagreement=distance, answers=answers[unit])
            for unit, distance in zip(page.index, page.tolist(), strict=True)
        ],
    )
