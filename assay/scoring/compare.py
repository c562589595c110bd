"""A leaderboard, with paired tests that say when two runs cannot be told apart."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from assay.arrays import Mask
from assay.errors import InputError
from assay.figures import DEFAULT_DRAWS, DEFAULT_SEED, Estimate
from assay.scoring.design import TAIL, Design, Resampler, bounded, from_draws
from assay.scoring.findings import Comparison, McNemar, PairedTest, RankedRun
from assay.scoring.match import MatchedRun, MatchedVariable
from assay.scoring.metrics import headline, leading_draws, mean_draws, measure, scale_repetitions
from assay.scoring.scales import mean_over_repetitions
from assay.scoring.significance import SIGNIFICANCE, exact_mcnemar, holm

MAX_RUNS = 50
_UNDEFINED = "The leading figure of one run is undefined on the units that both share."


@dataclass(frozen=True)
class _Test:
    units: int
    difference: Estimate
    p: float = np.nan
    discordant: tuple[int, int] | None = None


def compare_runs(
    runs: Mapping[str, MatchedRun], name: str, *, draws: int = DEFAULT_DRAWS, seed: int = DEFAULT_SEED
) -> Comparison:
    """Ranks runs that were matched to one gold set by the leading figure, and tests every pair."""
    if len(runs) > MAX_RUNS:
        raise InputError(f"At most {MAX_RUNS} runs can be compared at once, and these are {len(runs)}.")
    scored = {
        label: run.variables[name]
        for label, run in runs.items()
        if name in run.variables and not run.variables[name].problem
    }
    if any(not runs[one].units.equals(runs[other].units) for one, other in combinations(scored, 2)):
        raise InputError("Runs can be compared only on the same gold set.")
    leads = {}
    for label, pairs in scored.items():
        resampler = Resampler(runs[label].design, [pairs.scored, *pairs.answers], draws, seed)
        leads[label] = headline(pairs, pairs.scored, measure(pairs, pairs.scored, resampler))
    order = sorted(scored, key=lambda label: leads[label].rank)
    tests = _adjusted(
        {
            (first, second): _test(scored[first], scored[second], runs[first].design, draws, seed)
            for first, second in combinations(order, 2)
        }
    )
    ties = {frozenset((test.first, test.second)) for test in tests if not test.distinguishable}
    # Ranks rest on each run's own units, and a test on those that two share, so the two can disagree.
    upsets = [test for test in tests if test.distinguishable and (test.difference.value or 0) < 0]
    return Comparison(
        ranking=[
            RankedRun(
                run=label,
                units=leads[label].units,
                headline=leads[label],
                tied_with=[other for other in order if frozenset((label, other)) in ties],
                beaten_by=[test.second for test in upsets if test.first == label],
            )
            for label in order
        ],
        pairs=tests,
        not_scored=[label for label in runs if label not in scored],
        seed=seed,
    )


def _adjusted(tests: Mapping[tuple[str, str], _Test]) -> list[PairedTest]:
    exact = [exact_mcnemar(*test.discordant) if test.discordant else np.nan for test in tests.values()]
    rows = zip(tests.items(), holm([test.p for test in tests.values()]), exact, holm(exact), strict=True)
    return [
        PairedTest(
            first=first,
            second=second,
            units=test.units,
            difference=test.difference,
            p=None if np.isnan(p_holm) else test.p,
            p_holm=None if np.isnan(p_holm) else p_holm,
            distinguishable=bool(p_holm < SIGNIFICANCE),
            mcnemar=McNemar(
                only_first_right=test.discordant[0],
                only_second_right=test.discordant[1],
                p=exact_p,
                p_holm=exact_holm,
            )
            if test.discordant
            else None,
        )
        for ((first, second), test), p_holm, exact_p, exact_holm in rows
    ]


def _test(first: MatchedVariable, second: MatchedVariable, design: Design, draws: int, seed: int) -> _Test:
    shared = first.scored & second.scored
    units = int(shared.sum())
    if not units:
        return _Test(0, Estimate.undefined("The two runs have no scored unit in common."))
    if first.variable.is_numeric:
        return _test_correlations(first, second, shared, design)
    resampler = Resampler(design, [shared, *first.answers, *second.answers], draws, seed)
    # Each run has its own prior, or a handful of discordant units that all lean one way would look certain.
    one, other = (
        leading_draws(pairs.variable, mean_draws(pairs, [shared] * len(pairs.predicted), resampler, key))
        for key, pairs in enumerate((first, second))
    )
    gaps, discordant = one - other, None
    if (
        len(first.predicted) == len(second.predicted) == 1
        and not design.is_weighted
        and design.clusters is None
    ):
        right, also_right = (pairs.predicted[0].answers == pairs.gold.answers for pairs in (first, second))
        discordant = int(np.sum(shared & right & ~also_right)), int(np.sum(shared & ~right & also_right))
    spread = float(np.std(gaps[1:])) if resampler.draws > 1 else np.nan
    return _Test(units, from_draws(gaps, _UNDEFINED), _two_sided(gaps[0], spread), discordant)


def _test_correlations(
    first: MatchedVariable, second: MatchedVariable, shared: Mask, design: Design
) -> _Test:
    """On the units that both runs answered, so that neither gains by skipping the hard ones."""
    for pairs in (first, second):
        shared = shared & np.logical_or.reduce([answers >= 0 for answers in pairs.answers[1:]])
    one, other = (
        mean_over_repetitions(scale_repetitions(pairs, shared, design)).get("pearson")
        for pairs in (first, second)
    )
    if one is None or other is None:
        return _Test(int(shared.sum()), Estimate.undefined(_UNDEFINED))
    gap, margin = one.value - other.value, design.margin(one.influence - other.influence, shared)
    p = _two_sided(gap, margin / float(special.ndtri(1 - TAIL)))
    return _Test(int(shared.sum()), bounded(gap, gap - margin, gap + margin), p)


def _two_sided(gap: float, spread: float) -> float:
    """From the normal curve, since counted draws could not give the small p that Holm's method needs."""
    return float(2 * special.ndtr(-abs(round(gap, 12)) / np.maximum(spread, 1e-12)))
