"""The voting rules. Each gives every unit a winner or none; no rule breaks a tie."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Integers
from assay.codebook import Answer, Variable
from assay.gold.ballots import NO_WINNER, Ballots
from assay.gold.dawid_skene import dawid_skene
from assay.gold.rules import Method


@dataclass(frozen=True)
class Winners:
    """Unit i has the label `options[winner[i]]`, or none where that is NO_WINNER."""

    winner: Integers
    options: Sequence[Answer]


def apply_method(variable: Variable, method: Method, ballots: Ballots) -> Winners:
    if not ballots.options:
        return Winners(np.full(ballots.units, NO_WINNER), [])
    if variable.is_numeric and method in ("mean", "median"):
        return _average(ballots, method)
    if variable.type == "multilabel" and method != "plurality":
        return _label_by_label(variable.codes, _RULES[method], ballots)
    return Winners(_RULES[method](ballots), ballots.options)


def plurality(ballots: Ballots) -> Integers:
    """The option with more votes than any other."""
    pairs, counts = np.unique(ballots.unit * len(ballots.options) + ballots.choice, return_counts=True)
    unit, choice = np.divmod(pairs, len(ballots.options))
    most = np.zeros(ballots.units, dtype=np.intp)
    np.maximum.at(most, unit, counts)
    leads = counts == most[unit]
    winner = np.full(ballots.units, NO_WINNER)
    winner[unit[leads]] = choice[leads]
    return np.where(np.bincount(unit[leads], minlength=ballots.units) == 1, winner, NO_WINNER)


def majority(ballots: Ballots) -> Integers:
    """The option with more than half of the votes."""
    winner = plurality(ballots)
    return np.where(2 * ballots.support(winner) > ballots.votes, winner, NO_WINNER)


def ordinal_median(ballots: Ballots) -> Integers:
    """The middle vote. Two middle votes that differ have no category between them."""
    lower, upper = _middle_votes(ballots)
    return np.where(lower == upper, lower, NO_WINNER)


_RULES: dict[Method, Callable[[Ballots], Integers]] = {
    "majority": majority,
    "plurality": plurality,
    "median": ordinal_median,
    "dawid-skene": dawid_skene,
}


def _middle_votes(ballots: Ballots) -> tuple[Integers, Integers]:
    options, votes = len(ballots.options), ballots.votes
    ordered = np.sort(ballots.unit * options + ballots.choice) % options
    start = np.cumsum(votes) - votes
    lower, upper = (
        np.where(votes > 0, ordered.take(start + offset, mode="clip"), NO_WINNER)
        for offset in ((votes - 1) // 2, votes // 2)
    )
    return lower, upper


def _average(ballots: Ballots, method: Method) -> Winners:
    numbers = np.array(ballots.options, dtype=float)
    lower, upper = _middle_votes(ballots)
    if method == "median":
        averages = (numbers[lower] + numbers[upper]) / 2
    else:
        # Averaging the gaps to a middle vote keeps three votes of 0.1 at exactly 0.1.
        gaps = numbers[ballots.choice] - numbers[lower][ballots.unit]
        total = np.bincount(ballots.unit, weights=gaps, minlength=ballots.units)
        averages = numbers[lower] + total / np.maximum(ballots.votes, 1)
    winner, distinct = pd.factorize(np.where(ballots.votes > 0, averages, np.nan))
    return Winners(winner, distinct.tolist())


def _label_by_label(codes: list[str], rule: Callable[[Ballots], Integers], ballots: Ballots) -> Winners:
    """Each label is a yes-or-no vote of its own. One tied label leaves the whole set undecided."""
    voted = {code for chosen in ballots.options if isinstance(chosen, list) for code in chosen}
    decided = ballots.votes > 0
    winner = np.zeros(ballots.units, dtype=np.intp)
    sets: list[list[str]] = [[]]
    for code in filter(voted.__contains__, codes):
        verdict = rule(ballots.on_label(code))
        decided &= verdict != NO_WINNER
        winner, distinct = pd.factorize(2 * winner + (verdict == 1))
        sets = [[*sets[key // 2], code] if key % 2 else sets[key // 2] for key in distinct.tolist()]
    return Winners(np.where(decided, winner, NO_WINNER), sets)
