"""What both corrections share: one category against the rest, counted under the sampling design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from assay.arrays import Floats, Integers, Mask
from assay.correction.results import Rates
from assay.errors import InputError
from assay.figures import Estimate
from assay.scoring.categories import Margins
from assay.scoring.design import TAIL, Resampler, bounded
from assay.scoring.match import MatchedRun, MatchedVariable

# What the model said of a category. A gap is its own state only in a binary variable, where it is
# wrong whatever the truth. Elsewhere it is a no.
NO, YES, GAP = 0, 1, 2
SAID = 3
MAX_CATEGORIES = 200


def categorical(run: MatchedRun, name: str) -> tuple[MatchedVariable, list[str]]:
    """The variable, and the categories that its leading figure rests on."""
    pairs = run.scorable(name)
    variable = pairs.variable
    if not variable.codes:
        raise InputError(f"“{name}” has no categories, so it has no F1 to correct.")
    if variable.positive is not None:
        return pairs, [variable.positive]
    answers = np.unique(pairs.gold.answers[pairs.scored])
    codes = [code for code in variable.codes if pairs.vocabulary.having(answers, [code]).any()]
    if not 0 < len(codes) <= MAX_CATEGORIES:
        raise InputError(f"A correction needs 1 to {MAX_CATEGORIES} categories that occur in the gold set.")
    return pairs, codes


def said(pairs: MatchedVariable, code: str) -> Integers:
    """Repetitions x units: NO, YES or GAP."""
    states = np.array([pairs.vocabulary.having(each.answers, [code]) for each in pairs.predicted], np.intp)
    if pairs.variable.positive is not None:
        states[~np.array([each.answered for each in pairs.predicted])] = GAP
    return states


def tally(resampler: Resampler, rows: Integers, states: Integers, among: Mask, size: int) -> Floats:
    """Draws x rows x SAID: weighted counts, in which a unit is shared out between its repetitions."""
    cells = (rows * SAID + states)[:, among]
    units = np.arange(cells.shape[1])
    shares = sparse.csr_array(
        (np.full(cells.size, 1 / len(cells)), (np.tile(units, len(cells)), cells.ravel())),
        shape=(len(units), size * SAID),
    )
    return resampler.totals(units, among, shares).reshape(-1, size, SAID)


def rates_of(present: Floats, absent: Floats) -> Floats:
    """Precision, recall and F1, from the counts by what the model said of units with and without it."""
    margins = Margins(
        present[..., YES], absent[..., YES] + absent[..., GAP], present[..., NO] + present[..., GAP]
    )
    return np.array(list(margins.rates().values()))


@dataclass(frozen=True)
class Spread:
    """Precision, recall and F1, with the draws that give their lower and their upper bounds."""

    values: Floats
    lower: Floats
    upper: Floats

    def rates(self) -> Rates:
        precision, recall, f1 = map(_estimate, self.values, self.lower, self.upper, strict=True)
        return Rates(precision=precision, recall=recall, f1=f1)


def _estimate(value: float, lower: Floats, upper: Floats) -> Estimate:
    if np.isnan(value):
        return Estimate.undefined("The model never gives this category.")
    if not len(lower):
        return bounded(value, np.nan, np.nan)
    return bounded(value, float(np.nanquantile(lower, TAIL)), float(np.nanquantile(upper, 1 - TAIL)))


def summarise(found: Mapping[str, Spread | str], titles: Mapping[str, str]) -> tuple[Rates, dict[str, Rates]]:
    """The overall figures and each category's. A category that has none gives its reason instead."""
    categories = {
        code: Rates.undefined(each) if isinstance(each, str) else each.rates() for code, each in found.items()
    }
    if len(categories) == 1:
        return next(iter(categories.values())), categories
    if lacking := [f"“{titles[code]}”" for code, each in found.items() if isinstance(each, str)]:
        listed = ", ".join(lacking[:3]) + (f" and {len(lacking) - 3} more" if len(lacking) > 3 else "")
        return Rates.undefined(f"The average needs every category, and has none for {listed}."), categories
    return _macro([each for each in found.values() if isinstance(each, Spread)]).rates(), categories


def _macro(spreads: Sequence[Spread]) -> Spread:
    """As in the observed score, a category that is never predicted has a precision of 0 here."""
    parts = zip(*((each.values, each.lower, each.upper) for each in spreads), strict=True)
    return Spread(*(np.nan_to_num(part).mean(axis=0) for part in parts))
