"""Intraclass correlations of a single coder's answer (Shrout & Fleiss 1979).

The mean squares are kept as a term for each unit, so that they can be weighted and resampled.
"""

import numpy as np

from assay.arrays import Floats
from assay.reliability.agreement import pair_disagreement
from assay.reliability.distances import Squared, total_by
from assay.reliability.ratings import Paired
from assay.reliability.resampling import Terms, undefined
from assay.reliability.results import Coefficient


def icc_one_way(paired: Paired) -> Coefficient:
    """ICC(1,1), for which each unit may have other coders, and another number of them."""
    if problem := _problem(paired):
        return problem
    codings = paired.weight @ paired.size
    coders = (codings - paired.weight @ paired.size**2 / codings) / (paired.units - 1)
    within = _within_squares(paired) / (codings - paired.units)
    return _estimate(paired, coders * within, _between_mean_square(paired) + (coders - 1) * within)


def icc_two_way(paired: Paired, *, consistency: bool) -> Coefficient:
    """ICC(2,1), or ICC(3,1), which forgives a coder who is always higher by the same amount."""
    if problem := _problem(paired):
        return problem
    units, coders = paired.units, len(paired.coders)
    if paired.codings < units * coders:
        return undefined(paired, "A two-way ICC needs every coder's answer to every unit.")
    coder = np.append(np.searchsorted(paired.coders, paired.coder), np.tile(range(coders), len(paired.prior)))
    points = paired.scale.points
    from_unit = points[paired.value] - (paired.by_unit(points) / coders)[paired.unit]
    coder_effect = total_by(coder, paired.weight[paired.unit] * from_unit) / units
    within = _within_squares(paired)
    residual = total_by(paired.unit, (from_unit - coder_effect[coder]) ** 2)
    error = residual / ((units - 1) * (coders - 1))
    shift = 0 if consistency else coders * ((within - residual) / (coders - 1) - error) / units
    between = _between_mean_square(paired)
    return _estimate(paired, coders * error + shift, between + (coders - 1) * error + shift)


def _problem(paired: Paired) -> Coefficient | None:
    if not paired.varies:
        return undefined(paired)
    return undefined(paired, "An ICC needs at least two units.") if paired.units < 2 else None


def _estimate(paired: Paired, observed: Floats, expected: Floats) -> Coefficient:
    if paired.weight @ expected <= 1e-12 * (paired.weight @ _within_squares(paired)):
        return undefined(paired, "The units do not differ from each other.")
    return Terms(paired, observed, expected).coefficient()


def _within_squares(paired: Paired) -> Floats:
    squares: Floats = pair_disagreement(paired, Squared(paired.scale.points)) * (paired.size - 1.0) / 2
    return squares


def _between_mean_square(paired: Paired) -> Floats:
    points = paired.scale.points
    centred = points - float(paired.mass @ points / paired.mass.sum())
    terms: Floats = paired.by_unit(centred) ** 2 / paired.size / (paired.units - 1)
    return terms
