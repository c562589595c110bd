"""Kappa and alpha between a model and gold, by the engine that serves the coders."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assay.arrays import Floats, Integers, Mask
from assay.figures import Estimate
from assay.reliability import ratings
from assay.reliability.alpha import alpha_of
from assay.reliability.cohen import cohen_kappa
from assay.reliability.distances import Nominal, Scale
from assay.scoring.categories import classes, counted_as, places
from assay.scoring.design import Resampler, bounded
from assay.scoring.match import Pairs
from assay.scoring.reading import INAPPLICABLE, Column


def agreement(pairs: Pairs, masks: Sequence[Mask], resampler: Resampler) -> dict[str, Estimate]:
    """No answer disagrees with every answer. Agreeing that a variable is not applicable does not count."""
    design, gold = resampler.design, pairs.gold.answers
    alphas: list[Estimate] = []
    kappas: list[Estimate] = []
    for column, among in zip(pairs.predicted, masks, strict=True):
        rows = np.flatnonzero(among & ((gold != INAPPLICABLE) | (column.answers != INAPPLICABLE)))
        counted = replace(column, answers=counted_as(pairs.vocabulary, gold, column.answers))
        scale, values = _on_scale(pairs, pairs.gold.take(rows), counted.take(rows))
        sampling = ratings.Design(
            design.weights[rows] if design.is_weighted else None,
            None if design.clusters is None else design.clusters[rows],
            resampler.seed,
            resampler.draws,
            design.drawn_strata[design.drawn[rows]] if design.strata.any() else None,
        )
        alphas.append(alpha_of(ratings.Ratings.of_two(values[0], values[1], scale, sampling).paired()))
        if pairs.variable.type in ("binary", "nominal", "ordinal"):
            truth, given = (places(pairs.vocabulary, each[rows]) for each in (gold, counted.answers))
            scale = Scale.of_categories("nominal", len(pairs.variable.codes) + 2)
            kappas.append(
                cohen_kappa(ratings.Ratings.of_two(truth, given, scale, sampling).paired(), Nominal())
            )
    return {name: _mean(found) for name, found in (("alpha", alphas), ("kappa", kappas)) if found}


def _mean(repetitions: list[Estimate]) -> Estimate:
    """Of the values and of each bound, which makes the interval a little too wide."""
    defined = [(each.value, each.low, each.high) for each in repetitions if each.value is not None]
    if not defined:
        return Estimate.undefined("There is no variation between the answers that could be compared.")
    return bounded(*np.array(defined, dtype=float).mean(axis=0))


def _on_scale(pairs: Pairs, gold: Column, predicted: Column) -> tuple[Scale, Integers]:
    variable, values = pairs.variable, np.array([gold.answers, predicted.answers])
    given = values >= 0
    points: Floats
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
