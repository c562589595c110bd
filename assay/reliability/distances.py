"""How far apart two values are at each level of measurement, without a values x values table.

Alpha needs two sums of distances: between the values of each unit, and from each value to all values.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assay.arrays import Floats, Integers
from assay.codebook import Level

_BLOCK = 500_000  # cells of a table that are held at once


def total_by(group: Integers, amounts: Floats, groups: int = 0) -> Floats:
    return np.asarray(np.bincount(group, amounts, groups), dtype=np.float64)


def tally(unit: Integers, value: Integers) -> tuple[Integers, Integers, Integers]:
    """Each distinct (unit, value) with its count, sorted by unit and then by value."""
    width = int(value.max(initial=0)) + 1
    keys = unit * width + value
    if keys.max(initial=0) < 4 * len(keys):
        counts = np.bincount(keys)
        keys = np.flatnonzero(counts > 0)
        counts = counts[keys]
    else:
        keys, counts = np.unique(keys, return_counts=True)
    unit = keys // width
    return unit, keys - unit * width, counts


def pairs_within(unit: Integers) -> Iterator[tuple[Integers, Integers]]:
    """The positions i < j of all pairs of equal entries in a sorted array, in batches no longer than it."""
    padded = np.append(unit, -1)
    first, gap = np.arange(len(unit)), 0
    while len(first):
        gap += 1
        first = first[padded[first + gap] == unit[first]]
        yield first, first + gap


class Metric(ABC):
    @abstractmethod
    def within(self, unit: Integers, value: Integers, size: Integers) -> Floats:
        """For each unit, the sum of distances over ordered pairs of its `size` values."""

    @abstractmethod
    def to_pool(self, share: Floats) -> Floats:
        """For each value, its mean distance to a pool that holds the values in these shares."""


class Nominal(Metric):
    def within(self, unit: Integers, value: Integers, size: Integers) -> Floats:
        unit, _, count = tally(unit, value)
        return size**2 - total_by(unit, np.square(count, dtype=float), len(size))

    def to_pool(self, share: Floats) -> Floats:
        return 1 - share


@dataclass(frozen=True)
class Squared(Metric):
    points: Floats

    def within(self, unit: Integers, value: Integers, size: Integers) -> Floats:
        # Measured from one of the unit's own values, so that agreement gives exactly 0.
        points = self.points[value]
        origin = np.zeros(len(size))
        origin[unit] = points
        points -= origin[unit]
        return 2 * (size * total_by(unit, points**2, len(size)) - total_by(unit, points, len(size)) ** 2)

    def to_pool(self, share: Floats) -> Floats:
        squares: Floats = (self.points - share @ self.points) ** 2
        return squares + float(share @ squares)


@dataclass(frozen=True)
class Pairwise(Metric):
    """A metric with no shortcut inside a unit, where its few distinct values are compared directly."""

    points: Floats

    @abstractmethod
    def between(self, first: Integers, second: Integers) -> Floats:
        """The distances between values that differ."""

    def within(self, unit: Integers, value: Integers, size: Integers) -> Floats:
        unit, value, count = tally(unit, value)
        sums = np.zeros(len(unit))
        for first, second in pairs_within(unit):
            sums[first] += self.between(value[first], value[second]) * count[second]
        return 2 * total_by(unit, sums * count, len(size))


class Absolute(Pairwise):
    """The distance of linearly weighted kappa. The points ascend."""

    def between(self, first: Integers, second: Integers) -> Floats:
        return np.abs(self.points[first] - self.points[second])

    def to_pool(self, share: Floats) -> Floats:
        centred = self.points - float(share @ self.points)
        return centred * (2 * np.cumsum(share) - 1) - 2 * np.cumsum(share * centred)


class Costly(Pairwise):
    """A metric whose distances to the pool are worked out only for the values in it. The rest get 0."""

    @abstractmethod
    def among(self, points: Floats, share: Floats) -> Floats: ...

    def to_pool(self, share: Floats) -> Floats:
        distances = np.zeros(len(share))
        distances[share > 0] = self.among(self.points[share > 0], share[share > 0])
        return distances


class Ratio(Costly):
    def between(self, first: Integers, second: Integers) -> Floats:
        one, other = self.points[first], self.points[second]
        return ((one - other) / (one + other)) ** 2

    def among(self, points: Floats, share: Floats) -> Floats:
        """((a - b) / (a + b))² is the integral of (ta - tb)² exp(-ta) exp(-tb) over log t.

        At each t the sum over b needs only a mean and a variance, and the trapezoid rule is good to
        twelve digits. So the work is linear in the distinct values, not quadratic.
        """
        step = 0.25
        with np.errstate(divide="ignore"):
            logs = np.log(points)
        finite = logs[points > 0]
        nodes = np.arange(-finite.max() - 15, -finite.min() + 4, step)
        distances = np.zeros(len(share))
        rows = max(1, _BLOCK // len(share))
        for start in range(0, len(nodes), rows):
            scaled = np.exp(np.minimum(nodes[start : start + rows, None] + logs, 5))
            decay = np.exp(-scaled)
            mass = decay @ share
            squares = decay * (scaled - ((decay * scaled) @ share / mass)[:, None]) ** 2
            distances += mass @ squares + (squares @ share) @ decay
        return step * distances


class Masi(Costly):
    """Passonneau's distance between sets. Each row of `points` marks the labels of one set."""

    def between(self, first: Integers, second: Integers) -> Floats:
        packed = np.packbits(self.points > 0, axis=1)
        common = np.bitwise_count(packed[first] & packed[second]).sum(axis=1, dtype=float)
        sizes = self.points.sum(axis=1)
        return _masi(common, sizes[first], sizes[second])

    def among(self, points: Floats, share: Floats) -> Floats:
        sizes = points.sum(axis=1)
        own = np.column_stack([points, sizes]).astype(np.float32)
        distances = np.zeros(len(share))
        common = np.arange(int(sizes.max()) + 1.0)
        # Against the sets of one size, the distance depends only on a set's own size and the overlap.
        # One matrix product gives own size x width + overlap, which is its place in a table.
        for size in np.unique(sizes):
            pool = np.flatnonzero(sizes == size)
            table = _masi(common[None, :], common[:, None], size).ravel()
            labels = np.column_stack([points[pool], np.full(len(pool), len(common))]).astype(np.float32)
            rows = max(1, _BLOCK // len(pool))
            for start in range(0, len(share), rows):
                cells = (own[start : start + rows] @ labels.T).astype(np.intp)
                distances[start : start + rows] += table.take(cells) @ share[pool]
        return distances


def _masi(common: Floats, first: Floats, second: Floats) -> Floats:
    union = first + second - common
    monotonicity = np.where(common == np.minimum(first, second), 2 / 3, 1 / 3)
    return np.where(common == union, 0, 1 - monotonicity * common / np.maximum(union, 1))


@dataclass(frozen=True)
class WithCannotCode(Metric):
    """Adds a last value that disagrees with every answer, other “cannot code” answers included.

    It is as far from them as two different values are on average, which for nominal data is 1.
    """

    answers: Metric
    mass: Floats

    @property
    def distance(self) -> float:
        share = self.mass[:-1] / self.mass[:-1].sum()
        return float(share @ self.answers.to_pool(share) / (1 - share @ share))

    def within(self, unit: Integers, value: Integers, size: Integers) -> Floats:
        answered = value < len(self.mass) - 1
        count = np.bincount(unit[answered], minlength=len(size))
        other_pairs = size * (size - 1) - count * (count - 1)
        return self.answers.within(unit[answered], value[answered], count) + self.distance * other_pairs

    def to_pool(self, share: Floats) -> Floats:
        rate, distance = share[-1], self.distance
        answered = (1 - rate) * self.answers.to_pool(share[:-1] / (1 - rate)) + rate * distance
        return np.append(answered, distance * (1 - 1 / self.mass.sum()))


@dataclass(frozen=True)
class Scale:
    """What the value numbers 0, 1, 2... stand for: ascending points, or for MASI rows of label marks."""

    level: Level | Literal["masi"]
    points: Floats
    has_cannot_code: bool = False

    @classmethod
    def of_categories(cls, level: Level, count: int) -> Scale:
        return cls(level, np.arange(count, dtype=float))

    @property
    def size(self) -> int:
        return len(self.points) + self.has_cannot_code

    def metric(self, mass: Floats) -> Metric:
        """Alpha's metric, given how often each value occurs."""
        if self.has_cannot_code:
            return WithCannotCode(Scale(self.level, self.points).metric(mass[:-1]), mass)
        if self.level == "nominal":
            return Nominal()
        if self.level == "ordinal":
            return Squared(midranks(mass))
        if self.level == "interval":
            return Squared(self.points)
        return Ratio(self.points) if self.level == "ratio" else Masi(self.points)


def midranks(mass: Floats) -> Floats:
    return np.cumsum(mass) - mass / 2
