"""Where the disagreement is: in which pairs of coders, which coder and which categories."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from assay.arrays import Integers, Mask
from assay.codebook import Variable
from assay.reliability.alpha import alpha_of
from assay.reliability.distances import Scale, pairs_within, tally, total_by
from assay.reliability.frames import UNCODABLE, Codings, Column
from assay.reliability.ratings import Paired, Ratings
from assay.reliability.resampling import undefined
from assay.reliability.results import CategoryFigures, CoderFigures, CoderPair, ConfusedPair
from assay.reliability.verdict import cases

# Pairs grow with the square of the coders, and nobody can read the heat map of a crowd.
MAX_CODERS_COMPARED = 40
MOST_CONFUSED = 10


def busiest_coders(paired: Paired) -> Integers:
    busiest = np.argsort(-np.bincount(paired.coder)[paired.coders], kind="stable")[:MAX_CODERS_COMPARED]
    return np.sort(paired.coders[busiest])


def split_into_pairs(ratings: Ratings, coders: Integers) -> dict[tuple[int, int], Paired]:
    """The answers of each two coders to the units that they share, if there are any."""
    table = np.full((len(coders), ratings.unit.max(initial=0) + 1), -1)
    chosen = ratings.select(np.isin(ratings.coder, coders))
    table[np.searchsorted(coders, chosen.coder), chosen.unit] = chosen.value
    coded = table >= 0
    pairs = {}
    for one, other in combinations(range(len(coders)), 2):
        shared = np.flatnonzero(coded[one] & coded[other])
        if len(shared):
            pair = Ratings.of_two(
                table[one, shared], table[other, shared], ratings.scale, ratings.design, shared
            )
            pairs[coders[one], coders[other]] = pair.paired()
    return pairs


def coder_pairs(codings: Codings, pairs: dict[tuple[int, int], Paired]) -> list[CoderPair]:
    return [
        CoderPair(
            first=codings.coders[first],
            second=codings.coders[second],
            alpha=alpha_of(pair),
            agreement=float(np.average(np.equal(*pair.columns), weights=pair.weight)),
        )
        for (first, second), pair in pairs.items()
    ]


def by_coder(codings: Codings, column: Column, paired: Paired) -> dict[str, CoderFigures]:
    ratings = codings.ratings(column)
    refused = np.bincount(codings.coder[column.value == UNCODABLE], minlength=len(codings.coders))
    asked = refused + np.bincount(ratings.coder, minlength=len(codings.coders))
    compared = busiest_coders(paired)
    skipped = undefined(paired, f"Only the {MAX_CODERS_COMPARED} busiest coders are left out in turn.")
    idle = undefined(paired, "This coder shares no unit with another.")
    figures = {}
    for coder in np.flatnonzero(asked).tolist():
        without = skipped if coder in paired.coders else idle
        if coder in compared:
            without = alpha_of(ratings.select(ratings.coder != coder).paired())
        figures[codings.coders[coder]] = CoderFigures(
            codings=asked[coder],
            cannot_code=refused[coder],
            cannot_code_rate=refused[coder] / asked[coder],
            alpha_without=without,
        )
    return figures


def values_with(scale: Scale, category: int) -> Mask:
    """Which values of the scale are this category or, for sets of labels, hold it."""
    marks = scale.points[:, category] if scale.level == "masi" else scale.points == category
    return marks.astype(bool)


def by_category(ratings: Ratings, paired: Paired, variable: Variable) -> dict[str, CategoryFigures]:
    figures = {}
    binary = Scale.of_categories("nominal", 2)
    counted = cases(paired)
    for category, code in enumerate(variable.codes):
        marks = values_with(ratings.scale, category)
        count = int(paired.counts[marks].sum())
        alpha = undefined(paired, "Nobody chose this category for a unit that was coded twice.")
        if count:
            alpha = alpha_of(
                replace(ratings, value=marks.astype(np.intp)[ratings.value], scale=binary).paired()
            )
        share = paired.mass[marks].sum() / paired.mass.sum() if count else 0.0
        figures[code] = CategoryFigures(codings=count, share=share, cases=counted[category], alpha=alpha)
    return figures


def most_confused(paired: Paired, variable: Variable) -> list[ConfusedPair]:
    """The largest cells off the diagonal of the coincidence matrix."""
    if variable.is_numeric or variable.type == "multilabel" or not paired.varies:
        return []
    unit, value, count = tally(*paired.real)
    first, second = np.concatenate(list(pairs_within(unit)), axis=1)
    cells, cell, units = np.unique(
        value[first] * paired.scale.size + value[second], return_inverse=True, return_counts=True
    )
    mass = total_by(cell, count[first] * count[second] * (paired.weight / (paired.size - 1))[unit[first]])
    codes = variable.codes
    return [
        ConfusedPair(
            first=codes[cells[at] // len(codes)],
            second=codes[cells[at] % len(codes)],
            units=units[at],
            share=mass[at] / mass.sum(),
        )
        for at in np.argsort(-mass, kind="stable")[:MOST_CONFUSED]
    ]
