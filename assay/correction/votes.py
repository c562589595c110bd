"""The correction from the coders' votes."""

import numpy as np
import pandas as pd
from scipy import special

from assay.arrays import Integers, Mask
from assay.correction.coder_models import MODELS
from assay.correction.fitting import Fit, VoteTable, fit
from assay.correction.results import ModelFit, VoteCorrection
from assay.correction.tables import GAP, Spread, categorical, said, summarise, tally
from assay.errors import InputError
from assay.figures import DEFAULT_SEED
from assay.formatting import counted
from assay.scoring.design import Resampler, number_patterns
from assay.scoring.match import MatchedRun, MatchedVariable, places_in, read_labels
from assay.scoring.reading import UNCODABLE

DRAWS = 400
MAX_VOTES = 10
MIN_OVERLAP = 100
MIN_CASES = 15
MIN_ALPHA = 0.3
# A model stays plausible until its deviance is this far above the best: a test at 1% for one parameter.
REJECTED = 6.63
# The best model is given up when it fails a test at this level and misses by this deviance a unit.
MISFIT_P, MISFIT_SIZE = 0.001, 0.03

ASSUMES = (
    "Coders err independently of each other and of the model, except that all are less sure near the edge "
    "of a category. If other kinds of unit confuse coders and model alike, the correction is too high. "
    "A bias that the coders share cannot show in their votes: only an audit finds it."
)


def correct_from_votes(
    run: MatchedRun, name: str, codings: pd.DataFrame, *, draws: int = DRAWS, seed: int = DEFAULT_SEED
) -> VoteCorrection:
    """`codings` are the independent votes behind the gold set, without those asked for to break a tie.

    Undecided units count too, and adjudicated labels play no part.
    """
    pairs, codes = categorical(run, name)
    if name not in codings:
        raise InputError(f"The codings have no answers to “{name}”.")
    random = np.random.default_rng(seed)
    ballots, notes = _ballots(run, pairs, codings[name], random)
    votes = (ballots != UNCODABLE).sum(axis=1)
    if (overlap := int((votes >= 2).sum())) < MIN_OVERLAP:
        raise InputError(f"It takes {MIN_OVERLAP} units with two or more votes, and there are {overlap}.")
    patterns = number_patterns([*np.sort(ballots).T, *pairs.answers[1:]])
    resampler = Resampler(run.design, [patterns], draws, seed)
    single = pairs.variable.type not in ("binary", "multilabel")
    choices = max(len(np.setdiff1d(ballots, [UNCODABLE])), 2) if single else 2
    depth = 3 if (votes >= 3).sum() >= MIN_OVERLAP else 2

    found: dict[str, Spread | str] = {}
    fits = {}
    for code in codes:
        yes = pairs.vocabulary.having(ballots, [code]).sum(axis=1)
        if reason := _too_little(votes, yes):
            found[code] = reason
            continue
        table = _table(resampler, votes, yes, said(pairs, code), choices)
        fitted = {key: fit(each, table, random) for key, each in MODELS.items() if each.votes_needed <= depth}
        if _all_miss(fitted, table):
            found[code] = "No model of the coders' errors fits these votes."
        else:
            found[code], fits[code] = _average(fitted, table.counts[0].sum())
    overall, categories = summarise(found, pairs.variable.titles)
    return VoteCorrection(
        overall=overall,
        categories=categories,
        units=np.count_nonzero(votes),
        units_with_two_votes=overlap,
        is_range=depth == 2,
        fits=fits,
        assumes=ASSUMES,
        notes=notes,
        seed=seed,
    )


def _ballots(
    run: MatchedRun, pairs: MatchedVariable, given: pd.Series, random: np.random.Generator
) -> tuple[Integers, list[str]]:
    """Units x votes, filled up with UNCODABLE, and notes on what was left out."""
    column = read_labels(pairs.vocabulary, given)
    unit = places_in(run.units, given.index.get_level_values("unit"))
    usable = (unit >= 0) & (pairs.unseen & (pairs.gold.answers != UNCODABLE))[unit]
    kept = random.permutation(np.flatnonzero(usable & column.answered))
    turn = pd.Series(kept).groupby(unit[kept]).cumcount().to_numpy()
    taken = turn < MAX_VOTES
    ballots = np.full((len(run.units), min(turn.max(initial=0) + 1, MAX_VOTES)), UNCODABLE)
    ballots[unit[kept[taken]], turn[taken]] = column.answers[kept[taken]]

    notes = []
    if undecided := int(((ballots[:, 0] != UNCODABLE) & ~pairs.gold.answered).sum()):
        notes.append(
            f"It includes {counted(undecided, 'undecided unit')} that the observed score leaves out."
        )
    if declined := int((usable & (column.answers == UNCODABLE)).sum()):
        notes.append(f"Left out: {counted(declined, 'answer')} of “cannot code”.")
    if not taken.all():
        notes.append(f"Where a unit has more than {MAX_VOTES} votes, {MAX_VOTES} were drawn at random.")
    return ballots, notes


def _too_little(votes: Integers, yes: Integers) -> str | None:
    """Why the votes on a category cannot support a correction."""
    no, paired = votes - yes, votes >= 2
    if min((yes >= 2).sum(), (no >= 2).sum()) < MIN_CASES:
        return f"It takes {MIN_CASES} units where two coders agree on yes, and as many on no."
    total_yes, total_no = yes[paired].sum(), no[paired].sum()
    clashes = (yes * no)[paired] @ (1 / (votes[paired] - 1))
    if (alpha := 1 - (total_yes + total_no - 1) * clashes / (total_yes * total_no)) < MIN_ALPHA:
        return f"The coders agree too little on it: alpha is {alpha:.2f}, and it takes {MIN_ALPHA:.2f}."
    return None


def _table(resampler: Resampler, votes: Integers, yes: Integers, states: Integers, choices: int) -> VoteTable:
    among: Mask = votes > 0
    sizes = np.unique(votes[among])
    first_row = np.zeros(MAX_VOTES + 1, np.intp)
    first_row[sizes] = np.cumsum(sizes + 1) - (sizes + 1)
    row_votes = np.repeat(sizes, sizes + 1)
    counts = tally(resampler, first_row[votes] + yes, states, among, len(row_votes))
    counts *= among.sum() / counts[0].sum()
    design = resampler.design
    if resampler.draws and (design.is_weighted or design.clusters is not None):
        # Weights and clusters make a sample worth fewer units, and so its verdict between models weaker.
        simple = (counts[0] * (1 - counts[0] / among.sum())).sum()
        counts /= max(counts[1:].var(axis=0).sum() / simple, 1)
    return VoteTable(row_votes, np.arange(len(row_votes)) - first_row[row_votes], counts, choices)


def _all_miss(fitted: dict[str, Fit], table: VoteTable) -> bool:
    best = min(fitted.values(), key=lambda each: each.deviance)
    possible = table.group_sizes > 0
    groups = possible[table.yes == 0][:, [0, GAP]].sum()
    freedom = max(int(possible.sum() - groups - best.parameters), 1)
    is_large = best.deviance > MISFIT_SIZE * table.counts[0].sum()
    return bool(is_large and special.chdtrc(freedom, best.deviance) < MISFIT_P)


def _average(fitted: dict[str, Fit], units: float) -> tuple[Spread, dict[str, ModelFit]]:
    """Weights by BIC give the value. The bounds span every model that the votes do not reject."""
    deviances = np.array([each.deviance for each in fitted.values()])
    parameters = np.array([each.parameters for each in fitted.values()])
    weights = special.softmax(-(deviances + np.log(units) * parameters) / 2)
    plausible = deviances < deviances.min() + REJECTED
    rates = np.array([each.rates for each in fitted.values()])
    drawn = rates[plausible, :, 1:]
    return Spread(weights @ rates[:, :, 0], drawn.min(axis=0), drawn.max(axis=0)), {
        key: ModelFit(weight=weights[place], f1=rates[place, 2, 0], plausible=bool(plausible[place]))
        for place, key in enumerate(fitted)
    }
