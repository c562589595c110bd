"""Krippendorff's alpha, in time and memory linear in the codings."""

from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from assay.arrays import Floats
from assay.codebook import Level
from assay.errors import InputError
from assay.figures import DEFAULT_DRAWS, DEFAULT_SEED
from assay.reliability.distances import Metric, Scale, midranks, total_by
from assay.reliability.ratings import Design, Paired, Ratings
from assay.reliability.resampling import Terms, undefined
from assay.reliability.results import Coefficient


def alpha(
    values: ArrayLike,
    level: Level = "nominal",
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    seed: int = DEFAULT_SEED,
    draws: int = DEFAULT_DRAWS,
) -> Coefficient:
    """Alpha of a units x coders table of numbers, in which NaN is not coded.

    Categories are given as numbers in their order. `weights` (one over the inclusion probability) and
    `clusters` have an entry for each unit. With `draws=0` there is no interval.

    >>> round(alpha([[1, 1, 1], [1, 1, 2], [2, 2, 2]]).value, 6)
    0.6
    """
    table = np.asarray(values, dtype=float)
    if table.ndim != 2:
        raise InputError("Alpha needs a table with a row for each unit and a column for each coder.")
    entries = np.flatnonzero(~np.isnan(table))
    unit = entries // max(1, table.shape[1])
    numbers = table.ravel()[entries]
    points = np.unique(numbers)
    design = checked_design(len(table), weights, clusters, seed, draws)
    value = np.searchsorted(points, numbers)
    ratings = Ratings(unit, entries - unit * table.shape[1], value, numeric_scale(level, points), design)
    return alpha_of(ratings.paired())


def numeric_scale(level: Level, points: Floats) -> Scale:
    if level not in get_args(Level):
        raise InputError(f"“{level}” is not a level. Use {', '.join(get_args(Level))}.")
    if not np.isfinite(points).all():
        raise InputError("Alpha cannot be computed on infinite values.")
    if level == "ratio" and (points < 0).any():
        raise InputError(f"A ratio scale has no negative values, but there is {points.min():g}.")
    return Scale(level, points)


def checked_design(
    units: int, weights: ArrayLike | None, clusters: ArrayLike | None, seed: int, draws: int
) -> Design:
    for name, given in (("weight", weights), ("cluster", clusters)):
        if given is not None and np.shape(given) != (units,):
            raise InputError(f"Each of the {units:,} units needs one {name}.")
    numbers = None if weights is None else np.asarray(weights, dtype=float)
    if numbers is not None and not (np.isfinite(numbers) & (numbers > 0)).all():
        raise InputError("Each unit needs a weight above 0.")
    if numbers is not None and (numbers == numbers[:1]).all():
        numbers = None
    groups = None if clusters is None else np.unique(np.asarray(clusters), return_inverse=True)[1]
    return Design(numbers, groups, seed, draws)


def alpha_of(paired: Paired) -> Coefficient:
    return alpha_terms(paired).coefficient() if paired.varies else undefined(paired)


def alpha_terms(paired: Paired) -> Terms:
    """Alpha = 1 - Do / De, pooled over all pairable values. The values must vary."""
    total = paired.mass.sum()
    metric = paired.scale.metric(paired.mass)
    observed = metric.within(paired.unit, paired.value, paired.size) / (paired.size - 1)
    expected = chance_terms(metric, paired.mass / total)
    if (
        paired.scale.level == "ordinal"
        and not paired.scale.has_cannot_code
        and observed[: paired.units].any()
    ):
        expected -= _rank_terms(paired, float(paired.mass @ expected / (paired.weight @ observed)))
    # Chance pairs are drawn without replacement. With equal weights this is (n - 1) / n.
    correction = 1 - paired.weight**2 @ paired.size / total**2
    return Terms(paired, observed, paired.by_unit(expected) / correction)


def chance_terms(metric: Metric, share: Floats) -> Floats:
    """What each value adds to the disagreement expected by chance.

    A value is on both sides of the chance pairs, so more of it counts twice, less the mean. The terms then
    average to the expected disagreement, and follow it to first order when the shares are resampled.
    """
    distances = metric.to_pool(share)
    return 2 * distances - float(share @ distances)


def _rank_terms(paired: Paired, expected_to_observed: float) -> Floats:
    """How more of a value changes Do / De by moving the midranks, as a part of the expected terms."""
    ranks, total = midranks(paired.mass), paired.mass.sum()
    rank = ranks[paired.value]
    from_unit = paired.size[paired.unit] * rank - paired.by_unit(ranks)[paired.unit]
    pair_weight = (paired.weight / (paired.size - 1))[paired.unit]
    observed_slope = 4 * total_by(paired.value, pair_weight * from_unit, len(ranks))
    expected_slope = 4 * paired.mass * (ranks - total / 2)
    slope = observed_slope * expected_to_observed - expected_slope
    return midranks(slope[::-1])[::-1]
