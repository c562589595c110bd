"""Correlations and errors for scales. Each comes with every unit's influence on it, for the interval."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Floats, Integers, Mask
from assay.codebook import Variable
from assay.figures import Estimate
from assay.scoring.design import Design, bounded, number_patterns
from assay.scoring.options import ERROR_METRICS
from assay.scoring.reading import Column, plain_numbers
from assay.scoring.results import Point

CORRELATIONS = ("pearson", "spearman", "kendall")
MAX_POINTS = 400
PLOT_BINS = 30


@dataclass(frozen=True)
class Linearised:
    value: float
    influence: Floats


def positions(variable: Variable, column: Column) -> Floats:
    """Ordinal categories stand at their codes if those are numbers in order, and else at 1, 2, 3, …"""
    if variable.is_numeric:
        return column.numbers
    points = plain_numbers(np.array(variable.codes))
    if not ((np.diff(points) > 0).all() or (np.diff(points) < 0).all()) or np.isnan(points).any():
        points = np.arange(1.0, len(points) + 1)
    numbers: Floats = np.append(points, np.nan)[np.maximum(column.answers, -1)]
    return numbers


def scale_figures(x: Floats, y: Floats, among: Mask, design: Design) -> dict[str, Linearised]:
    """Those that are defined, on the units where both are numbers."""
    among = among & ~np.isnan(x) & ~np.isnan(y)
    if not among.any():
        return {}
    x, y, total = x[among], y[among], design.weights[among].sum()
    shares = design.weights[among] / total
    gaps = np.abs(x - y)
    mae, rmse = float(shares @ gaps), float(np.sqrt(shares @ gaps**2))
    found = {"mae": (mae, gaps - mae), "rmse": (rmse, (gaps**2 - rmse**2) / (2 * rmse or 1))}
    if np.ptp(x) > 0 and np.ptp(y) > 0:
        x_ranks, y_ranks = (np.unique(values, return_inverse=True)[1] for values in (x, y))
        found["pearson"] = _pearson(x, y, shares)
        found["spearman"] = _spearman(x_ranks, y_ranks, shares)
        found["kendall"] = _kendall(x_ranks, y_ranks, shares)
    figures = {}
    for name, (value, local) in found.items():
        figures[name] = Linearised(value, np.zeros(len(among)))
        figures[name].influence[among] = local / total
    return figures


def mean_over_repetitions(repetitions: list[dict[str, Linearised]]) -> dict[str, Linearised]:
    means = {}
    for name in (*CORRELATIONS, *ERROR_METRICS):
        if defined := [figures[name] for figures in repetitions if name in figures]:
            influence = np.mean([each.influence for each in defined], axis=0)
            means[name] = Linearised(float(np.mean([each.value for each in defined])), influence)
    return means


def scale_estimates(figures: dict[str, Linearised], among: Mask, design: Design) -> dict[str, Estimate]:
    """Intervals on Fisher's z for correlations, and on the logarithm for errors."""
    reason = "One of the two does not vary." if figures else "No unit has both numbers."
    estimates = dict.fromkeys((*CORRELATIONS, *ERROR_METRICS), Estimate.undefined(reason))
    for name, figure in figures.items():
        value, reach = figure.value, design.margin(figure.influence, among) * np.array([-1, 1])
        if value == 0 if name in ERROR_METRICS else abs(value) > 1 - 1e-12:
            estimates[name] = Estimate(value=value, reason="A perfect fit has no spread to give an interval.")
        elif name in ERROR_METRICS:
            estimates[name] = bounded(value, *(value * np.exp(reach / value)))
        else:
            estimates[name] = bounded(value, *np.tanh(np.arctanh(value) + reach / (1 - value**2)))
    return estimates


def _standardised(values: Floats, shares: Floats) -> tuple[Floats, float]:
    centred = values - shares @ values
    deviation = float(np.sqrt(shares @ centred**2))
    return centred / deviation, deviation


def _pearson(x: Floats, y: Floats, shares: Floats) -> tuple[float, Floats]:
    x, y = _standardised(x, shares)[0], _standardised(y, shares)[0]
    value = float(np.clip(shares @ (x * y), -1, 1))
    return value, x * y - value * (x**2 + y**2) / 2


def _below(ranks: Integers, weights: Floats) -> Floats:
    """The weight of the units ranked lower than each, with half of those tied with it."""
    totals = np.bincount(ranks, weights)
    return np.asarray(np.cumsum(totals) - totals / 2)[ranks]


def _spearman(x: Integers, y: Integers, shares: Floats) -> tuple[float, Floats]:
    """Pearson on midranks. A unit also has influence by moving the ranks of the others."""
    (u, u_deviation), (v, v_deviation) = (_standardised(_below(ranks, shares), shares) for ranks in (x, y))
    value, influence = _pearson(u, v, shares)
    influence -= _below(x, shares * (v - value * u)) / u_deviation
    influence -= _below(y, shares * (u - value * v)) / v_deviation
    return value, influence - shares @ influence


def _kendall(x: Integers, y: Integers, shares: Floats) -> tuple[float, Floats]:
    """Tau-b, from each unit's concordant less discordant weight."""
    x_ties, y_ties, both_ties = (np.bincount(each, shares)[each] for each in (x, y, number_patterns([x, y])))
    order = np.argsort(x * (y.max() + 1) + y)
    earlier = np.empty(len(x))
    earlier[order] = _earlier_lower_less_higher(y[order], shares[order])
    concordance = 2 * earlier - (2 * _below(y, shares) - 1) - (x_ties - both_ties)
    x_untied, y_untied = 1 - shares @ x_ties, 1 - shares @ y_ties
    scale = np.sqrt(x_untied * y_untied)
    value = float(np.clip(shares @ concordance / scale, -1, 1))
    return value, 2 * concordance / scale - value * ((1 - x_ties) / x_untied + (1 - y_ties) / y_untied)


def _earlier_lower_less_higher(ranks: Integers, weights: Floats) -> Floats:
    """For each item, the weight of earlier items with a lower rank less that of those with a higher one.

    Two ranks are compared at the highest bit where they differ, so this takes one pass for each bit.
    """
    sums, origin = np.zeros(len(ranks)), np.arange(len(ranks))
    for bit in reversed(range(int(ranks.max()).bit_length())):
        high = (ranks >> bit & 1).astype(bool)
        starts = np.flatnonzero(np.diff(ranks >> (bit + 1), prepend=-1))
        lengths = np.diff(starts, append=len(ranks))
        for side, sign in ((high, -1), (~high, 1)):
            own = weights * side
            running = np.cumsum(own) - own
            sums += sign * (running - np.repeat(running[starts], lengths)) * ~side
        order = np.argsort(high, kind="stable")
        ranks, weights, sums, origin = ranks[order], weights[order], sums[order], origin[order]
    result = np.empty(len(ranks))
    result[origin] = sums
    return result


def plot_points(x: Floats, y: Floats) -> list[Point]:
    """Each distinct pair or, where there are many, the centre of the pairs in each cell of a grid."""
    both = ~np.isnan(x) & ~np.isnan(y)
    x, y = x[both], y[both]
    cells = number_patterns([x, y])
    if cells.max(initial=0) >= MAX_POINTS:
        cells = number_patterns([pd.cut(values, PLOT_BINS, labels=False) for values in (x, y)])
    counts = np.bincount(cells)
    centres = zip(np.bincount(cells, x) / counts, np.bincount(cells, y) / counts, counts, strict=True)
    return [Point(x=float(f"{x:.10g}"), y=float(f"{y:.10g}"), units=units) for x, y, units in centres]
