"""One variable's answers as flat arrays of numbers, which is what every coefficient is computed from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from assay.arrays import Floats, Integers, Mask
from assay.figures import DEFAULT_DRAWS, DEFAULT_SEED
from assay.reliability.distances import Scale, total_by

# The prior, in units. benchmarks/alpha_coverage.py measures what it does to the intervals.
PRIOR_AGREEING = 0.75
PRIOR_DISAGREEING = 0.5
PRIOR_VALUES = 5


@dataclass(frozen=True)
class Design:
    """How units were sampled and how to resample them. The arrays are indexed by unit number."""

    weights: Floats | None = None
    clusters: Integers | None = None
    seed: int = DEFAULT_SEED
    draws: int = DEFAULT_DRAWS
    # No cluster spans two of them.
    strata: Integers | None = None


@dataclass(frozen=True)
class Ratings:
    """An entry for each answer: the numbers of its unit, its coder and its value on the scale."""

    unit: Integers
    coder: Integers
    value: Integers
    scale: Scale
    design: Design

    @classmethod
    def of_two(
        cls, first: Integers, second: Integers, scale: Scale, design: Design, units: Integers | None = None
    ) -> Self:
        """Two columns of values, with a row for each unit or else for each of `units`, which ascend."""
        units = np.arange(len(first)) if units is None else units
        return cls(np.tile(units, 2), np.repeat([0, 1], len(units)), np.append(first, second), scale, design)

    def select(self, entries: Mask | Integers) -> Self:
        return replace(self, unit=self.unit[entries], coder=self.coder[entries], value=self.value[entries])

    def paired(self) -> Paired:
        return Paired(self)


class Paired:
    """The units with at least two answers, renumbered from 0 and followed by the prior's units.

    The prior's units have weight 0, so they change no estimate. They count only in resampling, where they
    stand for the agreements and disagreements that a small sample may happen to lack.
    """

    def __init__(self, ratings: Ratings) -> None:
        counts = np.bincount(ratings.unit)
        pairable = counts > 1
        if not pairable.all():
            ratings = ratings.select(pairable[ratings.unit])
            ratings = replace(ratings, unit=(np.cumsum(pairable) - 1)[ratings.unit])
        self.source = np.flatnonzero(pairable)
        self.scale, self.design = ratings.scale, ratings.design
        self.units, self.codings = len(self.source), len(ratings.unit)
        self.coder = ratings.coder
        self.counts = np.bincount(ratings.value, minlength=self.scale.size)

        coders = round(self.codings / self.units) if self.units else 2
        prior_values, self.prior = _prior(self.counts, self.scale, coders)
        prior_units = np.repeat(self.units + np.arange(len(self.prior)), coders)
        self.unit = np.append(ratings.unit, prior_units)
        self.value = np.append(ratings.value, prior_values)
        self.size = np.append(counts[pairable], np.full(len(self.prior), coders))
        self.weight = np.append(self._unit_weights(), np.zeros(len(self.prior)))

    def _unit_weights(self) -> Floats:
        if self.design.weights is None or not self.units:
            return np.ones(self.units)
        weights = self.design.weights[self.source]
        return weights / float(weights.mean())

    @property
    def real(self) -> tuple[Integers, Integers]:
        """The unit and value of each answer, without the prior's."""
        return self.unit[: self.codings], self.value[: self.codings]

    @property
    def columns(self) -> tuple[Integers, Integers]:
        """The two columns of `Ratings.of_two`, each followed by the prior's."""
        real, prior = self.value[: self.codings].reshape(2, -1), self.value[self.codings :].reshape(-1, 2)
        return np.append(real[0], prior[:, 0]), np.append(real[1], prior[:, 1])

    @property
    def varies(self) -> bool:
        return int(np.count_nonzero(self.counts[: len(self.scale.points)])) > 1

    @cached_property
    def coders(self) -> Integers:
        return np.flatnonzero(np.bincount(self.coder))

    @cached_property
    def mass(self) -> Floats:
        """How often each value occurs, weighted."""
        return self.counts.astype(float) if self.design.weights is None else self.by_value(self.weight)

    def by_value(self, per_unit: Floats) -> Floats:
        unit, value = self.real
        return total_by(value, per_unit[unit], self.scale.size)

    def by_unit(self, per_value: Floats) -> Floats:
        return total_by(self.unit, per_value[self.value], len(self.size))


def _prior(counts: Integers, scale: Scale, coders: int) -> tuple[Integers, Floats]:
    """The values (units x coders) and masses of units in which all agree, or all but the last coder."""
    seen = np.flatnonzero(counts)
    if len(seen) < 2:
        seen = np.array([0, max(1, seen.sum())])
    elif scale.level in ("nominal", "masi"):
        seen = seen[np.argsort(counts[seen], kind="stable")]
    count = min(len(seen), PRIOR_VALUES)
    anchors = seen[np.arange(count) * (len(seen) - 1) // (count - 1)]
    values = np.repeat(anchors, count * coders).reshape(-1, coders)
    values[:, -1] = np.tile(anchors, count)
    agreeing = values[:, 0] == values[:, -1]
    return values, np.where(agreeing, PRIOR_AGREEING / count, PRIOR_DISAGREEING / (count * (count - 1)))
