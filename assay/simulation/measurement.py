"""The distribution of F1 as a random sample with imperfect labels measures it.

F1 = 2T / (T + M), where M counts the units that model or gold puts in the category and T those that both do.
M is binomial, and so is T given M.
"""

from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from assay.figures import CONFIDENCE
from assay.simulation.kinds import Overlap

# Standard deviations of each count that are summed over. The rest has a chance of about _LEAST.
_REACH = 5
_LEAST = 1e-6
# In a large sample, evenly spaced values of M stand for their neighbours: at least this many each way.
_ROWS = 32
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class Measured:
    error: float
    bias: float
    passes: float
    passes_clearly: float


def measure(shares: Overlap, *, f1: float, units: int, threshold: float) -> Measured:
    either, either_chance = _binomial(np.array([[units]]), shares.either)
    # A power of two seldom keeps step with the rounding of T at a threshold.
    stride = 1 << (max(either.size // 2 // _ROWS, 1).bit_length() - 1)
    either, either_chance = either[:, ::stride], either_chance[:, ::stride] / either_chance[:, ::stride].sum()
    both, both_chance = _binomial(either.T, shares.both / shares.either)
    either, chance = either.T, either_chance.T * both_chance
    # A sample with no case at all has no F1. It counts as a measurement of 0, which fails.
    measured = 2 * both / np.maximum(both + either, 1)
    # F1 reaches the threshold where T / M reaches this share. The bound is Wilson's, and with half an
    # error added it follows the prior in a score's own interval.
    needed, trials = threshold / (2 - threshold), either + 0.5
    is_clear = both - needed * trials > _Z * np.sqrt(trials * needed * (1 - needed))
    return Measured(
        error=float((chance * np.abs(measured - f1)).sum()),
        bias=float((chance * (measured - f1)).sum()),
        passes=float(chance[measured >= threshold].sum().clip(_LEAST, 1 - _LEAST)),
        passes_clearly=float(chance[is_clear].sum().clip(_LEAST, 1 - _LEAST)),
    )


def _binomial(trials: NDArray[np.int64], share: float) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """For a column of trials, a row each of the likely counts and of their chances."""
    share = min(max(share, 1e-12), 1 - 1e-12)
    most = int(trials.max())
    reach = int(_REACH * np.sqrt(most * share * (1 - share))) + _REACH
    wanted = np.rint(trials * share).astype(np.int64) + np.arange(-reach, reach + 1)
    counts = wanted.clip(0, trials)
    log_factorial = _log_factorials(1 << most.bit_length())
    logs = log_factorial[trials] - log_factorial[counts] - log_factorial[trials - counts]
    chances = np.exp(logs + counts * np.log(share / (1 - share)) + trials * np.log1p(-share))
    chances[counts != wanted] = 0
    return counts, chances / chances.sum(axis=1, keepdims=True)


@cache
def _log_factorials(count: int) -> NDArray[np.float64]:
    return np.concatenate([[0], np.log(np.arange(1, count)).cumsum()])
