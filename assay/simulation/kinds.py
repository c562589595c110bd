"""A corpus as kinds of unit, under the planner's two accounts of where coders and model err."""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from math import cosh, exp, sinh
from statistics import NormalDist
from typing import NamedTuple

from assay.simulation.coders import coder_error, gold_error
from assay.simulation.plans import Errors

_NORMAL = NormalDist()
# A unit's clarity is cut into slices, thin near 0, where coders waver.
_SLICES = list(pairwise(0.01 * sinh(step / 20) for step in range(-150, 151)))
_STEPS = 2**22


class Kind(NamedTuple):
    share: float
    is_case: bool
    clarity: float
    coder_yes: float


class Overlap(NamedTuple):
    """The shares of units that both model and gold put in the category, and that either does."""

    both: float
    either: float


@lru_cache
def kinds_of(errors: Errors, prevalence: float, alpha: float) -> list[Kind]:
    """On hard units, the category applies where a normal clarity is above 0, which coders see with noise."""
    if errors == "independent":
        error = coder_error(alpha, prevalence)
        return [Kind(1 - prevalence, False, -1, error), Kind(prevalence, True, 1, 1 - error)]
    spread = NormalDist(_NORMAL.inv_cdf(prevalence))
    slices = [(spread.cdf(high) - spread.cdf(low), (low + high) / 2) for low, high in _SLICES]

    def seen(sharpness: float) -> list[Kind]:
        return [Kind(share, at > 0, at, _NORMAL.cdf(at * exp(sharpness))) for share, at in slices]

    return seen(_solve(lambda sharpness: _alpha(seen(sharpness)), alpha))


def accuracy(kinds: list[Kind]) -> float:
    return sum(each.share * (each.coder_yes if each.is_case else 1 - each.coder_yes) for each in kinds)


def disagreement(kinds: list[Kind]) -> float:
    """How often two coders differ."""
    return sum(each.share * 2 * each.coder_yes * (1 - each.coder_yes) for each in kinds)


@lru_cache
def overlap(errors: Errors, prevalence: float, alpha: float, f1: float, coders: int) -> Overlap:
    kinds, both, either = kinds_of(errors, prevalence, alpha), 0.0, 0.0
    for kind, model_yes in zip(kinds, _model(errors, prevalence, alpha, f1), strict=True):
        # The majority says yes as it would err if yes were the wrong answer.
        gold_yes = gold_error(kind.coder_yes, coders)
        both += kind.share * gold_yes * model_yes
        either += kind.share * (gold_yes + model_yes - gold_yes * model_yes)
    return Overlap(both, either)


@lru_cache
def _model(errors: Errors, prevalence: float, alpha: float, f1: float) -> list[float]:
    """Its chance of a yes on each kind. It misses as many units as it adds, where there is room for that."""
    kinds = kinds_of(errors, prevalence, alpha)
    # A model that is no better than guessing does not follow the clarity either.
    if errors == "independent" or f1 <= prevalence:
        hits = min(prevalence * f1, f1 / (2 - f1))
        false_alarm = min((prevalence - hits) / (1 - prevalence), 1)
        return [hits / prevalence if each.is_case else false_alarm for each in kinds]
    mean = _NORMAL.inv_cdf(prevalence)

    def says(sharpness: float) -> list[float]:
        return [_NORMAL.cdf(cosh(sharpness) * mean + sinh(sharpness) * (k.clarity - mean)) for k in kinds]

    def f1_at(sharpness: float) -> float:
        yeses = [(each.share * yes, each.is_case) for each, yes in zip(kinds, says(sharpness), strict=True)]
        return 2 * sum(yes for yes, is_hit in yeses if is_hit) / (prevalence + sum(yes for yes, _ in yeses))

    return says(_solve(f1_at, f1))


def _alpha(kinds: list[Kind]) -> float:
    yes = sum(each.share * each.coder_yes for each in kinds)
    return 1 - disagreement(kinds) / (2 * yes * (1 - yes))


def _solve(rising: Callable[[float], float], wanted: float) -> float:
    """The sharpness, from -4 to 12, at which a figure reaches the wanted value."""

    def at(step: int) -> float:
        return 16 * step / _STEPS - 4

    return at(bisect_left(range(_STEPS), wanted, key=lambda step: rising(at(step))))
