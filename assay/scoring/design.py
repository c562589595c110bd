"""The sampling design, and the two ways in which it gives a figure an interval."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from assay.arrays import Floats, Integers, Mask
from assay.errors import InputError
from assay.figures import CONFIDENCE, DEFAULT_DRAWS, DEFAULT_SEED, Estimate

TAIL = (1 - CONFIDENCE) / 2
# Fewer independent draws than this say too little about their own spread.
MIN_DRAWN = 5
MAX_BLOCKS = 1500
NO_INTERVAL = "Too few units or clusters for an interval."


def number_patterns(columns: Iterable[NDArray[Any]]) -> Integers:
    """0, 1, 2, … for each distinct combination of the columns' values, in order of appearance."""
    first, *rest = columns
    # Without a hint, pandas makes a table for as many distinct values as there are rows.
    patterns = pd.factorize(first, size_hint=64)[0]
    for column in rest:
        codes, distinct = pd.factorize(column, size_hint=64)
        patterns = pd.factorize(patterns * len(distinct) + codes, size_hint=64)[0]
    return patterns


def first_of_each(patterns: Integers) -> Integers:
    """Where each of the numbers 0, 1, 2, … first occurs."""
    first = np.full(patterns.max(initial=-1) + 1, len(patterns))
    np.minimum.at(first, patterns, np.arange(len(patterns)))
    return first


def ratio(top: Any, bottom: Any) -> Floats:
    """NaN where the bottom is zero."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))


def mean_defined(figures: Iterable[Floats]) -> Floats:
    """The mean over the repetitions in which a figure is defined."""
    stacked = np.array(list(figures))
    return ratio(np.nansum(stacked, axis=0), (~np.isnan(stacked)).sum(axis=0))


@dataclass(frozen=True)
class Design:
    """For each unit: its weight (mean 1), its stratum, and its cluster if units were not drawn singly."""

    weights: Floats
    strata: Integers
    clusters: Integers | None = None

    @classmethod
    def simple(cls, units: int) -> Self:
        return cls(np.ones(units), np.zeros(units, np.intp))

    @classmethod
    def from_frame(cls, frame: pd.DataFrame | None, units: pd.Index) -> Self:
        """From a frame indexed by unit, with any of the columns probability, stratum and cluster."""
        if frame is None:
            return cls.simple(len(units))
        frame = frame.reindex(units).dropna(axis="columns", how="all")
        weights, strata, clusters = np.ones(len(units)), np.zeros(len(units), np.intp), None
        if "probability" in frame:
            chances = frame["probability"].to_numpy(float)
            if (wrong := ~((chances > 0) & (chances <= 1))).any():
                unit = units[int(wrong.argmax())]
                raise InputError(f"Unit “{unit}” needs an inclusion probability above 0 and at most 1.")
            if not np.allclose(chances, chances[0], atol=0):
                weights = 1 / chances / np.mean(1 / chances)
        if "stratum" in frame:
            strata = pd.factorize(frame["stratum"], use_na_sentinel=False)[0]
        # Clusters of one unit each are no clusters.
        if "cluster" in frame and frame["cluster"].dropna().duplicated().any():
            named = pd.factorize(frame["cluster"])[0]
            clusters = number_patterns([np.where(named < 0, -1 - np.arange(len(units)), named)])
            if (strata[first_of_each(clusters)][clusters] != strata).any():
                # Strata cannot be resampled apart where a cluster spans them. Ignoring them is the safe side.
                strata = np.zeros_like(strata)
        return cls(weights, strata, clusters)

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @cached_property
    def drawn(self) -> Integers:
        """What was drawn independently: each unit's cluster, or the unit itself."""
        return np.arange(len(self.weights)) if self.clusters is None else self.clusters

    @cached_property
    def drawn_strata(self) -> Integers:
        """The stratum of each thing drawn. Tiny strata are pooled, with the next smallest if need be."""
        strata = self.strata[first_of_each(self.drawn)]
        sizes = np.bincount(strata)
        pooled = sizes < MIN_DRAWN
        if 0 < sizes[pooled].sum() < MIN_DRAWN:
            pooled[np.where(pooled, np.inf, sizes).argmin()] = True
        return number_patterns([np.where(pooled[strata], -1, strata)])

    def count_drawn(self, among: Mask) -> int:
        return int(np.count_nonzero(among if self.clusters is None else np.bincount(self.clusters[among])))

    def effective_size(self, among: Mask) -> float:
        """Kish's, and no more than the things drawn."""
        weights = self.weights[among]
        return min(float(weights.sum() ** 2 / (weights @ weights)), self.count_drawn(among))

    def variance(self, influence: Floats, *, unbiased: bool = True) -> float:
        """Of the total of weight x influence, from its spread between the things drawn in each stratum."""
        totals = np.bincount(self.drawn, self.weights * influence)
        strata = self.drawn_strata
        sizes = np.bincount(strata)
        squares = np.bincount(strata, (totals - (np.bincount(strata, totals) / sizes)[strata]) ** 2)
        return float(squares @ (sizes / np.maximum(sizes - 1, 1)) if unbiased else squares.sum())

    def margin(self, influence: Floats, among: Mask) -> float:
        """Half the width of a t interval, or NaN."""
        if (drawn := self.count_drawn(among)) < MIN_DRAWN:
            return np.nan
        return float(special.stdtrit(drawn - 2, 1 - TAIL) * np.sqrt(self.variance(influence)))

    def mean(self, values: NDArray[Any], among: Mask) -> tuple[float, Floats]:
        """The weighted mean among some units, and each unit's influence on it."""
        total = self.weights[among].sum()
        mean = float(self.weights[among] @ values[among] / total)
        return mean, np.where(among, values - mean, 0.0) / total

    def share(self, hits: NDArray[Any], among: Mask) -> Estimate:
        """A share with Wilson's interval at the design's effective sample size."""
        if not among.any():
            return Estimate.undefined("There are no gold units.")
        share, influence = self.mean(hits.astype(float), among)
        variance = self.variance(influence, unbiased=False)
        size = share * (1 - share) / variance if variance > 1e-20 else self.effective_size(among)
        return bounded(share, *wilson(share, size))


def wilson(share: float, size: float) -> tuple[float, float]:
    added = float(special.ndtri(1 - TAIL)) ** 2 / size
    spread = (added * max(share * (1 - share), 0) + added**2 / 4) ** 0.5
    return max((share + added / 2 - spread) / (1 + added), 0), min(
        (share + added / 2 + spread) / (1 + added), 1
    )


def bounded(value: float, low: float, high: float) -> Estimate:
    """An estimate whose interval holds its value."""
    if not np.isfinite([low, high]).all():
        return Estimate(value=value, reason=NO_INTERVAL)
    return Estimate(value=value, low=min(low, value), high=max(high, value))


def from_draws(draws: Floats, undefined: str) -> Estimate:
    """From a figure's value on the sample, followed by its resampled values."""
    if np.isnan(draws[0]):
        return Estimate.undefined(undefined)
    resampled = draws[1:][~np.isnan(draws[1:])]
    low, high = np.quantile(resampled, [TAIL, 1 - TAIL]) if len(resampled) else (np.nan, np.nan)
    return bounded(float(draws[0]), low, high)


class Resampler:
    """A Bayesian bootstrap within strata. Row 0 of all that it returns is the sample as it was drawn.

    `answers` are all the columns that will be tallied. Units alike in them share one gamma weight, so the
    cost does not grow with the sample.
    """

    def __init__(
        self,
        design: Design,
        answers: Iterable[NDArray[Any]],
        draws: int = DEFAULT_DRAWS,
        seed: int = DEFAULT_SEED,
    ) -> None:
        self.design, self.seed = design, seed
        too_few = design.clusters is not None and len(design.drawn_strata) < MIN_DRAWN
        self.draws = 0 if too_few else draws
        random = np.random.default_rng(seed)
        unit_strata = design.drawn_strata[design.drawn]
        if design.clusters is None:
            self.blocks = number_patterns([unit_strata, design.weights, *answers])
            sizes = np.bincount(self.blocks)
        else:
            self.blocks, sizes = design.clusters, np.ones(len(design.drawn_strata), np.intp)
        if len(sizes) > MAX_BLOCKS:
            self.blocks = _random_groups(design, random)
            sizes = np.ones(self.blocks.max() + 1, np.intp)
        strata = unit_strata[first_of_each(self.blocks)]
        stratum_sizes = np.bincount(strata, sizes)
        # With n - 2 as a stratum's total shape, the variance of a mean is the unbiased one.
        shapes = sizes * (np.maximum(stratum_sizes - 2, 1) / stratum_sizes)[strata]
        gammas = random.standard_gamma(shapes, (self.draws, len(sizes)))
        sums = gammas @ sparse.csr_array((np.ones(len(sizes)), (np.arange(len(sizes)), strata)))
        gammas *= (stratum_sizes / np.asarray(sums))[:, strata] / sizes
        self.multipliers = np.vstack([np.ones(len(sizes)), gammas])

    def totals(self, cells: Integers, among: Mask, features: sparse.csr_array) -> Floats:
        """Draws x features: the weighted totals, where each unit has the features of its cell."""
        by_block = sparse.csr_array(
            (self.design.weights[among], (self.blocks[among], cells)),
            shape=(self.multipliers.shape[1], features.shape[0]),
        )
        return np.asarray(self.multipliers @ (by_block @ features).toarray())

    def pseudo_units(self, mass: float, columns: int, key: tuple[int, ...]) -> Floats:
        """Draws x columns: the prior's weights. One key gives the same weights in every repetition."""
        gammas = np.random.default_rng([self.seed, 1, *key]).standard_gamma(mass, (self.draws, columns))
        return np.vstack([np.zeros(columns), gammas])


def _random_groups(design: Design, random: np.random.Generator) -> Integers:
    """Each unit's group, where the things drawn are dealt at random into about MAX_BLOCKS groups."""
    strata = design.drawn_strata
    sizes = np.bincount(strata)
    groups = np.maximum(sizes * MAX_BLOCKS // len(strata), np.minimum(sizes, 4 * MIN_DRAWN))
    order = np.argsort(strata + random.random(len(strata)))
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return np.asarray(places % groups[strata] + (np.cumsum(groups) - groups)[strata])[design.drawn]
