"""Cohen's kappa, in which each coder has their own shares of the categories."""

from collections.abc import Sequence

import numpy as np

from assay.arrays import Floats, Integers
from assay.reliability.agreement import pooled_terms
from assay.reliability.distances import Metric, total_by
from assay.reliability.ratings import Paired
from assay.reliability.resampling import Terms, undefined
from assay.reliability.results import Coefficient


def cohen_kappa(pair: Paired, metric: Metric) -> Coefficient:
    """Cohen (1960, 1968) for two columns. The metric gives the weights of disagreement."""
    return _terms(pair, metric).coefficient() if pair.varies else undefined(pair)


def mean_cohen_kappa(paired: Paired, pairs: Sequence[Paired], metric: Metric) -> Coefficient:
    """The mean over the pairs of coders who share a unit (Light 1971), resampled as one figure."""
    if not paired.varies:
        return undefined(paired)
    if not all(pair.varies for pair in pairs):
        return undefined(
            paired, "A pair of coders gave one and the same answer throughout, so it has no kappa."
        )
    if len(pairs) == 1:
        return cohen_kappa(pairs[0], metric)
    each = [_terms(pair, metric) for pair in pairs]
    mean_ratio = float(np.mean([terms.ratio for terms in each]))
    observed, expected = np.zeros((2, len(paired.size)))
    # Scaled so that each pair's terms sum to its own ratio, the terms of all pairs give the mean ratio.
    for terms in each:
        pair, real = terms.paired, slice(terms.paired.units)
        units = np.searchsorted(paired.source, pair.source)
        total = paired.weight[units] @ terms.expected[real]
        observed[units] += terms.observed[real] / total
        expected[units] += terms.expected[real] / total * (terms.ratio / mean_ratio if mean_ratio else 1)
    _fill_prior(paired, metric, observed, expected)
    return Terms(paired, observed, expected).coefficient()


def _terms(pair: Paired, metric: Metric) -> Terms:
    first, second = pair.columns
    first_share, second_share = (_shares(pair, column) for column in (first, second))
    to_first, to_second = metric.to_pool(first_share), metric.to_pool(second_share)
    observed = metric.within(pair.unit, pair.value, pair.size) / 2
    return Terms(pair, observed, to_second[first] + to_first[second] - float(first_share @ to_second))


def _shares(pair: Paired, column: Integers) -> Floats:
    return total_by(column, pair.weight / pair.units, pair.scale.size)


def _fill_prior(paired: Paired, metric: Metric, observed: Floats, expected: Floats) -> None:
    """The prior's units belong to no pair, so their terms come from the pooled shares."""
    pooled = pooled_terms(paired, metric)
    factor = paired.weight @ expected / (paired.weight @ pooled.expected)
    observed[paired.units :] = factor * pooled.observed[paired.units :]
    expected[paired.units :] = factor * pooled.expected[paired.units :]
