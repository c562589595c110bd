"""Krippendorff's alpha between a model and gold, by the engine that serves the coders."""

from collections.abc import Sequence

import numpy as np

from assay.figures import Estimate
from assay.reliability import ratings
from assay.reliability.alpha import alpha_of
from assay.reliability.distances import Scale
from assay.scoring.categories import classes
from assay.scoring.design import Integers, Mask, Resampler, bounded
from assay.scoring.match import Pairs
from assay.scoring.reading import INAPPLICABLE, Column


def model_alpha(pairs: Pairs, masks: Sequence[Mask], resampler: Resampler) -> Estimate:
    """The mean over repetitions, of the value and of each bound.

    No answer disagrees with every answer. Agreeing that a variable is not applicable does not count.
    """
    design, found = resampler.design, []
    for column, among in zip(pairs.predicted, masks, strict=True):
        rows = np.flatnonzero(
            among & ((pairs.gold.answers != INAPPLICABLE) | (column.answers != INAPPLICABLE))
        )
        scale, values = _on_scale(pairs, pairs.gold.take(rows), column.take(rows))
        sampling = ratings.Design(
            design.weights[rows] if design.is_weighted else None,
            None if design.clusters is None else design.clusters[rows],
            resampler.seed,
            resampler.draws,
        )
        found.append(alpha_of(ratings.Ratings.of_two(values[0], values[1], scale, sampling).paired()))
    defined = [(each.value, each.low, each.high) for each in found if each.value is not None]
    if not defined:
        return Estimate.undefined("There is no variation between the answers that could be compared.")
    return bounded(*np.array(defined, dtype=float).mean(axis=0))


def _on_scale(pairs: Pairs, gold: Column, predicted: Column) -> tuple[Scale, Integers]:
    variable, values = pairs.variable, np.array([gold.answers, predicted.answers])
    given = values >= 0
    if variable.is_numeric:
        points, values[given] = np.unique(
            np.array([gold.numbers, predicted.numbers])[given], return_inverse=True
        )
    elif variable.type == "multilabel":
        sets, values[given] = np.unique(values[given], return_inverse=True)
        points = classes(pairs.vocabulary)[sets].toarray()
    else:
        points = np.arange(len(variable.codes), dtype=float)
    level = "masi" if variable.type == "multilabel" else variable.level
    return Scale(level, points, has_cannot_code=not given.all()), np.where(given, values, len(points))
