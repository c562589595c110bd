"""The model beside the coders, with the alternative annotator test.

Calderon, Reichart and Dror (2025), "The Alternative Annotator Test for LLM-as-a-Judge".
"""

import numpy as np
import pandas as pd
from scipy import special

from assay.arrays import Floats, Integers, Mask
from assay.errors import InputError
from assay.figures import DEFAULT_DRAWS, DEFAULT_SEED
from assay.gold.decide import decide_gold
from assay.scoring.design import Design, Resampler
from assay.scoring.findings import BesideCoders, CoderComparison
from assay.scoring.match import MatchedRun, Pairs, places_in, read_labels
from assay.scoring.metrics import measure
from assay.scoring.options import EPSILON
from assay.scoring.reading import Column
from assay.scoring.results import Metrics
from assay.scoring.significance import benjamini_yekutieli

MIN_CODERS = 3
MIN_UNITS = 30


def beside_coders(
    run: MatchedRun,
    name: str,
    codings: pd.DataFrame,
    *,
    epsilon: float = EPSILON["experts"],
    draws: int = DEFAULT_DRAWS,
    seed: int = DEFAULT_SEED,
) -> BesideCoders:
    """`codings` are the independent votes behind the gold set, whose own labels play no part."""
    if name not in codings:
        raise InputError(f"The codings have no answers to “{name}”.")
    votes = _Votes(run, name, codings, draws, seed)
    compared = {coder: votes.compare(number, epsilon) for number, coder in enumerate(votes.coders)}
    tested = {coder: each for coder, each in compared.items() if each.p is not None}
    winning_rate = advantage = passes = None
    conclusion = (
        f"The test needs {MIN_CODERS} coders who each share {MIN_UNITS} units with others, "
        f"and there are {len(tested)}."
    )
    if len(tested) >= MIN_CODERS:
        beaten = benjamini_yekutieli(np.array([each.p for each in tested.values()]))
        for (coder, each), outcome in zip(tested.items(), beaten, strict=True):
            compared[coder] = each.model_copy(update={"beaten": bool(outcome)})
        winning_rate, passes = beaten.mean(), bool(beaten.mean() >= 0.5)
        advantage = np.array([each.model_advantage for each in tested.values()]).mean()
        conclusion = (
            f"The model can stand in for {beaten.sum()} of {len(tested)} coders, so it "
            f"{'passes' if passes else 'does not pass'}. A model can pass while it misses a rare category."
        )
    categories = votes.model_against_all().categories
    return BesideCoders(
        coders=compared,
        epsilon=epsilon,
        winning_rate=winning_rate,
        advantage=advantage,
        passes=passes,
        conclusion=conclusion,
        recall={code: each.recall for code, each in categories.items()},
        seed=seed,
    )


class _Votes:
    """The coders' answers on the gold set's unseen units: an entry for each coding."""

    def __init__(self, run: MatchedRun, name: str, codings: pd.DataFrame, draws: int, seed: int) -> None:
        self.run, self.pairs, self.draws, self.seed = run, run.scorable(name), draws, seed
        column = read_labels(self.pairs.vocabulary, codings[name])
        unit = places_in(run.units, codings.index.get_level_values("unit"))
        kept = np.flatnonzero((unit >= 0) & self.pairs.unseen[unit] & (column.answers >= 0))
        self.codings, self.column, self.unit = codings[[name]].iloc[kept], column.take(kept), unit[kept]
        self.coder, self.coders = pd.factorize(self.codings.index.get_level_values("coder"), sort=True)

    def compare(self, coder: int, epsilon: float) -> CoderComparison:
        own = self._by_unit(np.flatnonzero(self.coder == coder))
        others = np.flatnonzero((self.coder != coder) & (own.answers[self.unit] >= 0))
        shared = np.bincount(self.unit[others], minlength=len(own.answers)) > 0
        if shared.sum() < MIN_UNITS:
            return CoderComparison(units=shared.sum())
        coder_fit = self._fit(own, others)
        model_fits = np.array([self._fit(column, others) for column in self.pairs.predicted])
        model_wins, coder_wins = (
            (model_fits >= coder_fit).mean(axis=0),
            (coder_fit >= model_fits).mean(axis=0),
        )
        reference, design = self._majority(others), self.run.design
        return CoderComparison(
            units=shared.sum(),
            units_with_majority=reference.answered.sum(),
            coder=self._measure(reference, [own]),
            model=self._measure(reference, self.pairs.predicted),
            model_advantage=design.mean(model_wins, shared)[0],
            coder_advantage=design.mean(coder_wins, shared)[0],
            p=_lead_is_below(coder_wins - model_wins, epsilon, shared, design),
        )

    def model_against_all(self) -> Metrics:
        if not len(self.unit):
            return Metrics(units=0)
        return self._measure(self._majority(np.arange(len(self.unit))), self.pairs.predicted)

    def _by_unit(self, entries: Integers) -> Column:
        rows = np.full(len(self.run.units), -1)
        rows[self.unit[entries]] = entries
        return self.column.take(rows)

    def _fit(self, answers: Column, others: Integers) -> Floats:
        """For each unit, how many of the others gave this answer, or minus the squared distance to theirs."""
        unit = self.unit[others]
        if self.pairs.variable.is_numeric:
            closeness = -((answers.numbers[unit] - self.column.numbers[others]) ** 2)
        else:
            closeness = (answers.answers[unit] == self.column.answers[others]).astype(float)
        fit = np.round(np.bincount(unit, closeness, len(answers.answers)), 12)
        return np.where(answers.answers >= 0, fit, -np.inf)

    def _majority(self, entries: Integers) -> Column:
        variable = self.pairs.variable
        labels = decide_gold(self.codings.iloc[entries], [variable]).labels[variable.name]
        return read_labels(self.pairs.vocabulary, labels).take(places_in(labels.index, self.run.units))

    def _measure(self, reference: Column, answers: list[Column]) -> Metrics:
        pairs = Pairs(self.pairs.vocabulary, reference, answers)
        resampler = Resampler(self.run.design, pairs.answers, self.draws, self.seed)
        return measure(pairs, reference.answered, resampler)


def _lead_is_below(leads: Floats, epsilon: float, among: Mask, design: Design) -> float | None:
    """The p of a one-sided t-test that the coder's mean lead is less than epsilon."""
    if (drawn := design.count_drawn(among)) < 2:
        return None
    lead, influence = design.mean(leads, among)
    error = np.sqrt(design.variance(influence, unbiased=False) * drawn / (drawn - 1))
    return float(special.stdtr(drawn - 1, (lead - epsilon) / max(error, 1e-12)))
