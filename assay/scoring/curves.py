"""Precision-recall and calibration curves for a model that gives probabilities."""

import numpy as np

from assay.arrays import Floats, Mask
from assay.figures import Estimate
from assay.scoring.design import Design, bounded, wilson
from assay.scoring.match import Pairs
from assay.scoring.results import CalibrationBin, Curves, PrecisionRecallPoint

CALIBRATION_BINS = 10
MAX_POINTS = 100


def probability_curves(pairs: Pairs, among: Mask, design: Design) -> dict[str, Curves]:
    """For each category that has probabilities. A unit's repetitions are averaged."""
    curves = {}
    for code in pairs.variable.codes:
        if code not in pairs.predicted[0].probabilities:
            continue
        given = np.array([column.probabilities[code] for column in pairs.predicted])
        counts = (~np.isnan(given)).sum(axis=0)
        if (used := among & (counts > 0)).any():
            chances = np.nansum(given, axis=0) / np.maximum(counts, 1)
            curves[code] = _curves(pairs.vocabulary.having(pairs.gold.answers, [code]), chances, used, design)
    return curves


def _curves(truth: Mask, chances: Floats, among: Mask, design: Design) -> Curves:
    bins = np.minimum((chances * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    in_bins = [among & (bins == each) for each in np.unique(bins[among])]
    brier, influence = design.mean((chances - truth) ** 2, among)
    margin = design.margin(influence, among)
    average_precision, points = _precision_recall(truth, chances, among, design)
    return Curves(
        units=among.sum(),
        average_precision=average_precision,
        brier=bounded(brier, *np.clip([brier - margin, brier + margin], 0, 1)),
        precision_recall=points,
        calibration=[
            CalibrationBin(
                probability=design.mean(chances, inside)[0],
                observed=design.share(truth, inside),
                units=inside.sum(),
            )
            for inside in in_bins
        ],
    )


def _precision_recall(
    truth: Mask, chances: Floats, among: Mask, design: Design
) -> tuple[Estimate, list[PrecisionRecallPoint]]:
    """Average precision is the mean, over the positive units, of the precision at each one's probability."""
    if not truth[among].any():
        return Estimate.undefined("The category is not in the gold set."), []
    thresholds, steps = np.unique(-chances[among], return_inverse=True)
    weights, positive = design.weights[among], truth[among]
    gained, flagged = np.bincount(steps, weights * positive), np.cumsum(np.bincount(steps, weights))
    found = np.cumsum(gained)
    precision, recall = found / flagged, found / found[-1]
    average = min(float(gained @ precision / found[-1]), 1)
    as_hit, as_flag = (np.cumsum((gained * each / flagged)[::-1])[::-1] for each in (1, precision))
    influence = np.zeros(len(truth))
    influence[among] = (positive * (precision + as_hit - average)[steps] - as_flag[steps]) / found[-1]
    variance = design.variance(influence)
    size = average * (1 - average) / variance if variance > 1e-20 else design.count_drawn(among & truth)
    # Half of the points are spaced by recall, so that a rare category's curve keeps its shape.
    half = np.linspace(0, 1, MAX_POINTS // 2)
    shown = np.union1d(np.searchsorted(recall, half), (half * (len(recall) - 1)).astype(int))
    return bounded(average, *wilson(average, size)), [
        PrecisionRecallPoint(threshold=-thresholds[step], precision=precision[step], recall=recall[step])
        for step in (shown if len(recall) > MAX_POINTS else range(len(recall)))
    ]
