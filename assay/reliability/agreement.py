"""Agreement coefficients that pool all coders: percent, Holsti, Fleiss, Scott and Gwet.

Each unit counts once, however many coders it has.
"""

import numpy as np

from assay.arrays import Floats
from assay.reliability.alpha import chance_terms
from assay.reliability.distances import Metric, Nominal, Squared
from assay.reliability.ratings import Paired
from assay.reliability.resampling import Terms, undefined
from assay.reliability.results import Coefficient


def pair_disagreement(paired: Paired, metric: Metric) -> Floats:
    """For each unit, the mean distance between two of its answers."""
    pairs: Floats = paired.size * (paired.size - 1.0)
    return metric.within(paired.unit, paired.value, paired.size) / pairs


def holsti(paired: Paired) -> Coefficient:
    """The share of pairs of answers to a unit that are the same."""
    return _uncorrected(paired, pair_disagreement(paired, Nominal()))


def percent_agreement(paired: Paired) -> Coefficient:
    """The share of units on which all coders agree."""
    return _uncorrected(paired, np.sign(pair_disagreement(paired, Nominal())))


def _uncorrected(paired: Paired, observed: Floats) -> Coefficient:
    return (
        Terms(paired, observed, np.ones(len(observed))).coefficient() if paired.units else undefined(paired)
    )


def fleiss_kappa(paired: Paired) -> Coefficient:
    """Fleiss (1971): chance agreement is the sum of the squared shares of the categories."""
    return pooled_terms(paired, Nominal()).coefficient() if paired.varies else undefined(paired)


def pooled_terms(paired: Paired, metric: Metric) -> Terms:
    return Terms(paired, pair_disagreement(paired, metric), _chance_disagreement(paired, metric))


def scott_pi(paired: Paired) -> Coefficient:
    """Scott (1955), which is Fleiss' kappa for two answers a unit."""
    if paired.codings > 2 * paired.units:
        return undefined(paired, "Scott's pi is for two coders. Fleiss' kappa extends it to more.")
    return fleiss_kappa(paired)


def gwet(paired: Paired, *, quadratic: bool = False) -> Coefficient:
    """Gwet's AC1, or AC2 with quadratic weights, over all the categories of the codebook."""
    count = paired.scale.size
    if not paired.units or count < 2:
        return undefined(paired, "Gwet's coefficients need at least two categories.")
    metric = Squared(np.linspace(0, 1, count)) if quadratic else Nominal()
    mean_weight = 1 - metric.to_pool(np.full(count, 1 / count)).mean()
    chance_agreement = mean_weight * count / (count - 1) * _chance_disagreement(paired, Nominal())
    return Terms(paired, pair_disagreement(paired, metric), 1 - chance_agreement).coefficient()


def _chance_disagreement(paired: Paired, metric: Metric) -> Floats:
    mass = paired.by_value(paired.weight / paired.size)
    means: Floats = paired.by_unit(chance_terms(metric, mass / mass.sum())) / paired.size
    return means
