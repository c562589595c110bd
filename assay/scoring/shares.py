"""Each category's share of the corpus, corrected for the model's errors by PPI++.

Angelopoulos, Duchi and Zrnic (2023), "PPI++: Efficient Prediction-Powered Inference".
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from assay.arrays import Floats, Mask
from assay.errors import InputError
from assay.figures import DEFAULT_DRAWS, DEFAULT_SEED, Estimate
from assay.formatting import percent
from assay.scoring.categories import JEFFREYS
from assay.scoring.design import (
    MIN_DRAWN,
    TAIL,
    Design,
    Resampler,
    bounded,
    first_of_each,
    from_draws,
    number_patterns,
    ratio,
)
from assay.scoring.findings import CorpusShares, Share, Shares
from assay.scoring.groups import number_groups
from assay.scoring.match import MatchedRun

# A run that skips more of the corpus may have skipped it selectively, and then cannot stand for it.
MIN_COVERAGE = 0.99
# In standard errors: how far the gold units' rate of answers may lie from the corpus's.
MAX_MISMATCH = 3


@dataclass(frozen=True)
class Predicted:
    """The model's answers (1 for the category, else 0) on all units of the corpus, gold ones included."""

    units: int
    total: float
    squares: float


def corpus_shares(
    run: MatchedRun,
    name: str,
    groups: pd.Series | None = None,
    *,
    probability_sample: bool = True,
    draws: int = DEFAULT_DRAWS,
    seed: int = DEFAULT_SEED,
) -> CorpusShares:
    """The shares that the coders would find if they coded everything. `groups` is indexed by unit."""
    pairs = run.scorable(name)
    if pairs.variable.is_numeric:
        raise InputError(f"“{name}” is a scale, so it has no categories to take shares of.")
    units = run.population
    numbers, names = (np.full(len(units), -1), []) if groups is None else number_groups(groups, units)
    rows = run.rows_of(units)
    columns = [pairs.rows.take(each) for each in rows]
    answers = [column.answers for column in columns]
    in_gold = slice(len(run.units))

    def totals(values: Floats | Mask) -> Floats:
        """Over the corpus, and then over each group."""
        return np.append(values.sum(), np.bincount(numbers + 1, values, len(names) + 1)[1:])

    resampler = Resampler(run.design, [pairs.scored, numbers[in_gold], *pairs.answers], draws, seed)
    sizes, covered = totals(np.ones(len(units))), totals((rows >= 0).mean(axis=0))
    masks = [pairs.scored, *(pairs.scored & (numbers[in_gold] == number) for number in range(len(names)))]
    is_complete = covered >= MIN_COVERAGE * sizes
    answered = np.mean([column.answered for column in columns], axis=0)
    counted, is_alike = totals(answered), np.ones(len(masks), bool)
    drawn = [np.ones(len(run.units), bool), *(numbers[in_gold] == number for number in range(len(names)))]
    # A blank can pass for "not applicable", so the answers that name a category are checked too.
    for given in (answered, np.mean([each >= 0 for each in answers], axis=0)):
        rates = zip(drawn, ratio(totals(given), sizes), strict=True)
        is_alike &= [_is_typical(given[in_gold], among, run.design, rate) for among, rate in rates]
    found: list[dict[str, Share]] = [{} for _ in masks]
    for code in pairs.variable.codes:
        truth = pairs.vocabulary.having(pairs.gold.answers, [code])
        model = np.mean([pairs.vocabulary.having(each, [code]) for each in answers], axis=0)
        sums, squares = totals(model), totals(model**2)
        for part, among in enumerate(masks):
            is_usable = is_complete[part] and is_alike[part]
            corpus = Predicted(int(sizes[part]), sums[part], squares[part]) if is_usable else None
            share = corrected_share(truth, model[in_gold], among, resampler, corpus)
            update: dict[str, object] = {"raw": float(sums[part] / counted[part]) if counted[part] else None}
            if not probability_sample:
                reason = Estimate.undefined("The gold set is not a probability sample of the corpus.")
                update |= dict.fromkeys(("gold", "corrected", "corrected_normal"), reason)
            found[part][code] = share.model_copy(update=update)
    whole, *parts = (
        Shares(units=int(size), gold_units=among.sum(), categories=categories)
        for size, among, categories in zip(sizes, masks, found, strict=True)
    )
    notes = list(_unused_model(covered[0] / sizes[0], is_complete, is_alike))
    if unanswered := round(covered[0] - counted[0]):
        notes.append(f"Raw shares leave out {unanswered:,} units whose prediction is blank or invalid.")
    if left_out := np.count_nonzero(~pairs.scored):
        notes.append(f"{left_out:,} undecided, uncodable or seen gold units are taken to be like the others.")
    return CorpusShares(
        **dict(whole),
        groups=dict(zip(names, parts, strict=True)),
        without_group=0 if groups is None else np.count_nonzero(numbers < 0),
        notes=notes,
        seed=seed,
    )


def _unused_model(coverage: float, is_complete: Mask, is_alike: Mask) -> Iterator[str]:
    """Why the model plays no part in the corrected share of the corpus, or of some groups."""
    if not is_complete.all():
        yield (
            f"The run has predictions for {percent(coverage, 1)} of the corpus. Where it covers less "
            f"than {percent(MIN_COVERAGE)}, the corrected share comes from the gold units alone."
        )
    if (is_complete & ~is_alike).any():
        where = "a group" if is_alike[0] else "the corpus"
        yield (
            f"The run answers the gold units at another rate than the rest of {where}, so they cannot "
            "show how it errs there. The corrected share then comes from the gold units alone."
        )


def _is_typical(given: Floats, among: Mask, design: Design, rate: float) -> bool:
    """Whether a random sample could show this rate. A run that is blank outside gold fails this."""
    if not among.any():
        return True
    found = design.mean(given, among)[0]
    variance = max(found * (1 - found), rate * (1 - rate), 1e-12) / design.effective_size(among)
    return bool((found - rate) ** 2 <= MAX_MISMATCH**2 * variance)


def corrected_share(
    truth: Mask, model: Floats, among: Mask, resampler: Resampler, corpus: Predicted | None
) -> Share:
    """Lambda x the model's share of the uncoded units, plus the mean of gold - lambda x model."""
    design = resampler.design
    gold = design.share(truth, among)
    raw = corpus.total / corpus.units if corpus else None
    if design.count_drawn(among) < MIN_DRAWN:
        too_few = Estimate.undefined(f"A corrected share needs at least {MIN_DRAWN} gold units or clusters.")
        return Share(raw=raw, gold=gold, corrected=too_few, corrected_normal=too_few, model_weight=0)
    weight, uncoded_mean, uncoded_variance = _tune(truth, model, among, design, corpus)
    rectifier, influence = design.mean(truth - weight * model, among)
    value = weight * uncoded_mean + rectifier
    variance = design.variance(influence, unbiased=False) + weight**2 * uncoded_variance
    margin = float(special.ndtri(1 - TAIL) * np.sqrt(variance))
    share = float(np.clip(value, 0, 1))
    uncoded = np.random.default_rng(resampler.seed).normal(
        uncoded_mean, uncoded_variance**0.5, resampler.draws + 1
    )
    uncoded[0] = uncoded_mean
    draws = np.clip(weight * uncoded + _rectifier_draws(truth, model, weight, among, resampler), 0, 1)
    return Share(
        raw=raw,
        gold=gold,
        corrected=from_draws(draws, "There are no gold units."),
        corrected_normal=bounded(share, max(value - margin, 0), min(value + margin, 1)),
        model_weight=weight,
    )


def _rectifier_draws(truth: Mask, model: Floats, weight: float, among: Mask, resampler: Resampler) -> Floats:
    """Errors too rare to be in the sample would add no spread, so each of the four cells gets half a unit."""
    residuals = (truth - weight * model)[among]
    cells = number_patterns([residuals])
    distinct = residuals[first_of_each(cells)]
    totals = resampler.totals(
        cells, among, sparse.csr_array(np.column_stack([distinct, np.ones(len(distinct))]))
    )
    for said in (0, 1):
        if len(alike := resampler.design.weights[among & (np.round(model) == said)]):
            units = resampler.pseudo_units(JEFFREYS, 2, (said,)) * (alike @ alike) / alike.sum()
            totals += units @ [[-weight * said, 1], [1 - weight * said, 1]]
    return ratio(totals[:, 0], totals[:, 1])


def _tune(
    truth: Mask, model: Floats, among: Mask, design: Design, corpus: Predicted | None
) -> tuple[float, float, float]:
    """Lambda, the model's mean on the uncoded units, and that mean's variance."""
    coded = int(among.sum())
    if corpus is None or corpus.units <= coded:
        return 0, 0, 0
    uncoded = corpus.units - coded
    variance = (corpus.squares - corpus.total**2 / corpus.units) / (corpus.units - 1)
    if variance < 1e-12:
        return 0, 0, 0
    model_mean = design.mean(model, among)[0]
    covariance = design.mean(truth * (model - model_mean), among)[0]
    # Through the weighted mean, since the units that an enriched sample leaves over are unlike the corpus.
    mean = (corpus.total - coded * model_mean) / uncoded
    squares = (corpus.squares - coded * design.mean(model**2, among)[0]) / uncoded
    weight = float(np.clip(covariance / (variance * corpus.units / uncoded), 0, 1))
    return weight, mean, max(squares - mean**2, 0) / uncoded
