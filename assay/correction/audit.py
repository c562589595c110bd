"""The correction from an audit: an expert's blind answers on a random part of the gold set."""

import numpy as np
import pandas as pd

from assay.arrays import Floats, Integers, Mask
from assay.correction.results import AuditCorrection
from assay.correction.tables import SAID, Spread, categorical, rates_of, said, summarise, tally
from assay.errors import InputError
from assay.figures import DEFAULT_DRAWS, DEFAULT_SEED
from assay.formatting import counted
from assay.scoring.design import Resampler, ratio
from assay.scoring.match import MatchedRun, MatchedVariable, places_in, read_labels
from assay.scoring.reading import MISSING, UNCODABLE, Column

MIN_AUDITED = 50
MIN_CASES = 5
# Pseudo-units each way in each group, which keep the interval honest where a group shows no errors.
PRIOR = 0.25
# What a gold label or an auditor's answer says of a category.
ABSENT, PRESENT, NEITHER = 0, 1, 2
STATES = 3

ASSUMES = (
    "This is the score against the auditor, whose own errors and leanings it takes as the truth. "
    "It assumes nothing about the coders."
)


def correct_from_audit(
    run: MatchedRun,
    name: str,
    audit: pd.DataFrame,
    *,
    labels: pd.DataFrame | None = None,
    draws: int = DEFAULT_DRAWS,
    seed: int = DEFAULT_SEED,
) -> AuditCorrection:
    """`audit` holds the auditor's answers, by unit, on a simple random sample of the gold set.

    Units are grouped by gold label and prediction, and the audited ones speak for their group. Where the
    gold set was changed after the audit, give the earlier `labels`: grouping by labels that copy the
    auditor on just the audited units would hide the errors on the others.
    """
    pairs, codes = categorical(run, name)
    gold = pairs.gold if labels is None else _on_gold_units(run, pairs, labels, name)
    given = _on_gold_units(run, pairs, audit, name)
    audited = pairs.unseen & (given.answers != MISSING)
    if (answered := int((audited & given.answered).sum())) < MIN_AUDITED:
        raise InputError(f"It takes {MIN_AUDITED} audited units with an answer, and there are {answered}.")
    resampler = Resampler(run.design, [gold.answers, given.answers, *pairs.answers[1:]], draws, seed)
    found: dict[str, Spread | str] = {}
    for key, code in enumerate(codes):
        label, verdict = (_states(pairs, column, code) for column in (gold, given))
        if (cases := int((verdict[audited] == PRESENT).sum())) < MIN_CASES:
            found[code] = f"The auditor found it in {counted(cases, 'unit')}, and it takes {MIN_CASES}."
            continue
        rates = _rates(resampler, label, verdict, said(pairs, code), pairs.unseen, audited, key)
        found[code] = Spread(rates[:, 0], rates[:, 1:], rates[:, 1:])
    overall, categories = summarise(found, pairs.variable.titles)
    declined = int((audited & (given.answers == UNCODABLE)).sum())
    return AuditCorrection(
        overall=overall,
        categories=categories,
        units=pairs.unseen.sum(),
        audited=audited.sum(),
        differing=(audited & given.answered & gold.answered & ~given.same_as(gold)).sum(),
        assumes=ASSUMES,
        notes=[f"Left out: {counted(declined, 'unit')} that the auditor could not code."] if declined else [],
        seed=seed,
    )


def _on_gold_units(run: MatchedRun, pairs: MatchedVariable, frame: pd.DataFrame, name: str) -> Column:
    if name not in frame:
        raise InputError(f"The audit has no answers to “{name}”.")
    if (repeated := frame.index.duplicated()).any():
        raise InputError(f"Unit “{frame.index[repeated][0]}” was audited twice. Keep one answer.")
    return read_labels(pairs.vocabulary, frame[name]).take(places_in(frame.index, run.units))


def _states(pairs: MatchedVariable, column: Column, code: str) -> Integers:
    return np.where(column.answered, pairs.vocabulary.having(column.answers, [code]), NEITHER)


def _rates(
    resampler: Resampler,
    label: Integers,
    verdict: Integers,
    states: Integers,
    among: Mask,
    audited: Mask,
    key: int,
) -> Floats:
    """Precision, recall and F1 x draws. Arrays in here are draws x verdict x gold label x prediction."""
    sizes = tally(resampler, label, states, among, STATES)[:, None]
    seen = tally(resampler, verdict * STATES + label, states, audited, STATES**2)
    seen = seen.reshape(-1, STATES, STATES, SAID)
    # A group without an audited unit goes by those with its gold label, or else by that label itself.
    with_label = seen[0].sum(axis=2, keepdims=True)
    stand_in = np.where(with_label.sum(axis=0) > 0, with_label, np.eye(STATES)[:, :, None])
    seen += (seen[0].sum(axis=0) == 0) * stand_in / stand_in.sum(axis=0) * 1e-9

    weights = resampler.design.weights[among]
    groups = (label * SAID + states)[:, among].ravel()
    sums = [np.bincount(groups, np.tile(weights**power, len(states)), STATES * SAID) for power in (2, 1)]
    pseudo_units = resampler.pseudo_units(PRIOR, 2 * STATES * SAID, (key,)).reshape(-1, 2, STATES, SAID)
    seen[:, :NEITHER] += pseudo_units * np.nan_to_num(ratio(*sums)).reshape(STATES, SAID)
    totals = (seen / seen.sum(axis=1, keepdims=True) * sizes).sum(axis=2)
    return rates_of(totals[:, PRESENT], totals[:, ABSENT])
