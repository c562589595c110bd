"""The interval of every coefficient: a Bayesian bootstrap of units, or of clusters, with a small prior.

Each coefficient is written as 1 - (sum of observed terms) / (sum of expected terms), with one term of
each kind for a unit. A resample then only has to reweight two numbers for each unit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assay.arrays import Floats, Integers
from assay.figures import CONFIDENCE
from assay.reliability.distances import total_by
from assay.reliability.ratings import Paired
from assay.reliability.results import Coefficient

NO_PAIRS = "No unit was coded twice."
NO_VARIATION = "There is no variation: every answer is the same, so agreement cannot be told from chance."

_GROUPS_PER_DEVIATION = 4
# A small sample understates its own spread. Like Student's t, this makes up for it: the variance of the
# resamples grows by the factor 1 + _WIDENING / units.
_WIDENING = 4


@dataclass(frozen=True)
class Terms:
    """Observed and expected disagreement for each unit of `paired`, the prior's included."""

    paired: Paired
    observed: Floats
    expected: Floats

    @cached_property
    def ratio(self) -> float:
        return float(self.paired.weight @ self.observed / (self.paired.weight @ self.expected))

    @property
    def value(self) -> float:
        return 1 - self.ratio

    @cached_property
    def draws(self) -> Floats:
        """The coefficient in each resample, in ascending order. Empty with only one unit or cluster."""
        observed, expected, mass = self._resampled_terms()
        if len(mass) - len(self.paired.prior) < 2:
            return np.empty(0)
        # Units that pull the coefficient alike share one draw, since their weights add up to a gamma.
        pull = observed - self.ratio * expected
        deviation = np.sqrt(mass @ pull**2 / mass.sum()) or 1.0
        step = np.rint(np.arcsinh(pull / deviation) * _GROUPS_PER_DEVIATION).astype(np.intp)
        group = 2 * (step - step.min()) + (expected > 1.001 * (mass @ expected) / mass.sum())
        masses = total_by(group, mass)
        used = masses > 0
        means = np.array([total_by(group, mass * terms)[used] for terms in (observed, expected)])
        design = self.paired.design
        shapes = masses[used] * mass.sum() / (mass.sum() + _WIDENING)
        weights = np.random.default_rng(design.seed).standard_gamma(shapes, (design.draws, len(shapes)))
        above, below = means / masses[used] @ weights.T
        above = np.maximum(above, 0)
        # No coefficient is below -1, which only the resamples of a handful of units could overstep.
        draws: Floats = 1 - above / np.maximum(below, np.maximum(above / max(2, self.ratio), 1e-300))
        return np.sort(draws)

    def _resampled_terms(self) -> tuple[Floats, Floats, Floats]:
        paired = self.paired
        weight = paired.weight[: paired.units]
        # The prior's units weigh as much as the unit that a random member of the corpus stands behind.
        scaled = np.append(weight, np.full(len(paired.prior), weight @ weight / weight.sum()))
        scaled /= np.abs(self.expected).max()
        observed, expected = scaled * self.observed, scaled * self.expected
        drawn = paired.source
        if paired.design.clusters is not None:
            _, first, cluster = np.unique(
                paired.design.clusters[drawn], return_index=True, return_inverse=True
            )
            cluster, drawn = np.append(cluster, len(first) + np.arange(len(paired.prior))), drawn[first]
            observed, expected = total_by(cluster, observed), total_by(cluster, expected)
        if paired.design.strata is not None:
            for terms in (observed, expected):
                terms[: len(drawn)] = _levelled(terms[: len(drawn)], paired.design.strata[drawn])
        return observed, expected, np.append(np.ones(len(drawn)), paired.prior)

    def coefficient(self) -> Coefficient:
        if not len(self.draws):
            return Coefficient(value=self.value, units=self.paired.units)
        tail = int((1 - CONFIDENCE) / 2 * (len(self.draws) - 1))
        return Coefficient(
            value=self.value,
            low=min(self.draws[tail], self.value),
            high=max(self.draws[-1 - tail], self.value),
            units=self.paired.units,
        )

    def probability_below(self, threshold: float) -> float | None:
        return float(np.mean(self.draws < threshold)) if len(self.draws) else None


def _levelled(terms: Floats, strata: Integers) -> Floats:
    """With the same mean in every stratum. Their sizes were fixed, so their differences add no spread."""
    means = total_by(strata, terms) / np.maximum(np.bincount(strata), 1)
    return terms - means[strata] + float(terms.mean())


def undefined(paired: Paired, reason: str | None = None) -> Coefficient:
    """A coefficient with no value. The default reasons are those of a chance-corrected one."""
    reason = (reason or NO_VARIATION) if paired.units else NO_PAIRS
    return Coefficient(value=None, reason=reason, units=paired.units)
