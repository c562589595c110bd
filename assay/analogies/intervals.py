"""Intervals for means over questions that share word pairs.

A question joins two pairs, and a pair that a model has not learnt spoils every question that it is in. So
a question lies in two clusters at once, and the variance comes from leaving out one pair at a time.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from assay.analogies.questions import Question, word_key
from assay.arrays import Floats, Integers
from assay.figures import Estimate
from assay.scoring.design import MIN_DRAWN, TAIL, bounded, ratio, wilson

TOO_FEW = f"An interval needs at least {MIN_DRAWN} separate word pairs, none of them in every question."
# Pairs that all behave alike do not prove that the next one will. This much of a contrary pair is added.
_PRIOR = 0.25


def number_pairs(questions: Sequence[Question]) -> Integers:
    """Questions x 2: a number for each pair, whichever way round and in whichever section it stands.

    Pairs around one word, such as the cities of a state, fail together with its vector, and get one number.
    """
    keys = {word: word_key(word, False) for word in {word for each in questions for word in each.words}}
    halves = [(keys[each.words[at]], keys[each.words[at + 1]]) for each in questions for at in (0, 2)]
    partners: dict[str, set[str]] = defaultdict(set)
    for one, other in halves:
        partners[one].add(other)
        partners[other].add(one)
    # The most shared words claim their partners. Following links further would merge a large set into one.
    centres: dict[str, int] = {}
    for number, word in enumerate(sorted(partners, key=lambda word: (-len(partners[word]), word))):
        if word not in centres:
            for each in (word, *partners[word]):
                centres.setdefault(each, number)
    busier = (max(half, key=lambda word: (len(partners[word]), -centres[word])) for half in halves)
    return np.array([centres[word] for word in busier]).reshape(-1, 2)


@dataclass(frozen=True)
class Spread:
    variance: float
    freedom: float


def seed_spread(by_seed: Floats) -> list[Spread]:
    """How uncertain a model's mean over its seeds is. Takes seeds x questions."""
    seeds = len(by_seed)
    return [Spread(by_seed.mean(axis=1).var(ddof=1) / seeds, seeds - 1)] if seeds > 1 and by_seed.size else []


class PairDesign:
    def __init__(self, pairs: Integers) -> None:
        self.questions = len(pairs)
        distinct, inverse = np.unique(pairs, return_inverse=True)
        self.word_pairs = len(distinct)
        self._low, self._high = np.sort(inverse.reshape(-1, 2), axis=1).T
        # "a b c d" and "c d a b" are one meeting of two pairs.
        self._meeting = np.unique(self._low * self.word_pairs + self._high, return_inverse=True)[1]
        self._sizes = self._by_pair(np.ones(self.questions))
        self._has_interval = self.word_pairs >= MIN_DRAWN and self._sizes.max() < self.questions
        # Fewer than there are, where some pairs are in many more questions than others.
        self._effective = float(ratio(self._sizes.sum() ** 2, self._sizes @ self._sizes))

    def share(self, hits: Floats, seeds: Sequence[Spread] = (), undefined: str = "No question.") -> Estimate:
        """Wilson's interval, at the number of independent questions that would be as precise."""
        if not self.questions:
            return Estimate.undefined(undefined)
        share = float(hits.mean())
        if not self._has_interval:
            return Estimate(value=share, reason=TOO_FEW)
        spread = self._spread(hits, seeds)
        size = min((share * (1 - share) + _PRIOR * 2 / self._effective) / spread.variance, self.questions)
        widening = special.stdtrit(spread.freedom, TAIL) / special.ndtri(TAIL)
        return bounded(share, *wilson(share, size / widening**2))

    def difference(self, one: Floats, other: Floats, seeds: Sequence[Spread] = ()) -> tuple[Estimate, float]:
        """The mean of paired differences with a t interval, and the two-sided p, or NaN."""
        gaps = one - other
        if not self.questions:
            return Estimate.undefined("The models have no question in common."), np.nan
        gap = float(gaps.mean())
        if not self._has_interval:
            return Estimate(value=gap, reason=TOO_FEW), np.nan
        spread = self._spread(gaps, seeds)
        error = spread.variance**0.5
        reach = float(special.stdtrit(spread.freedom, 1 - TAIL)) * error
        p = float(2 * special.stdtr(spread.freedom, -abs(gap) / error))
        # A gap can come from a few pairs that one model fails, and a set that drew too few of them looks
        # precise. So the far end is at least Wilson's for the share of the better model's hits that is lost.
        best = float(max(one.mean(), other.mean()))
        far = best * float(wilson(abs(gap) / best, self._effective / 2)[1]) if best else 0
        low, high = gap - reach, gap + reach
        low, high = min(low, -far) if gap <= 0 else low, max(high, far) if gap >= 0 else high
        return bounded(gap, max(low, -1), min(high, 1)), p

    def _by_pair(self, values: Floats) -> Floats:
        second = np.where(self._high == self._low, 0, values)
        return np.asarray(
            np.bincount(self._low, values, self.word_pairs) + np.bincount(self._high, second, self.word_pairs)
        )

    def _spread(self, values: Floats, seeds: Sequence[Spread]) -> Spread:
        residuals = values - values.mean()
        shifts = self._by_pair(residuals) / (self.questions - self._sizes)
        meetings = np.bincount(self._meeting, residuals) / self.questions
        # A meeting of two pairs is in the shifts of both, so its own noise was counted twice.
        twice = np.bincount(self._meeting, residuals * (self._low != self._high)) / self.questions
        variance = (
            max(shifts @ shifts - twice @ twice, meetings @ meetings) + _PRIOR * (2 / self._effective) ** 2
        )
        parts = [Spread(float(variance), self._effective - 1), *seeds]
        total = sum(part.variance for part in parts)
        # Welch and Satterthwaite's degrees of freedom.
        return Spread(total, total**2 / sum(part.variance**2 / part.freedom for part in parts))
