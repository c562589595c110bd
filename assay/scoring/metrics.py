"""All figures of a variable on some of its units, with intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assay.arrays import Floats, Mask
from assay.codebook import Variable
from assay.figures import Estimate
from assay.scoring.agreement import agreement
from assay.scoring.categories import Draws, category_draws, classes, places
from assay.scoring.design import Design, Resampler, from_draws, mean_defined
from assay.scoring.match import Pairs
from assay.scoring.options import CATEGORY_METRICS, Metric
from assay.scoring.results import METRIC_TITLES, CategoryScore, Headline, Metrics
from assay.scoring.scales import Linearised, mean_over_repetitions, positions, scale_estimates, scale_figures

_NO_CATEGORY = "No category occurs in the gold units."
_UNDEFINED = {
    "precision": "The model never gave this answer.",
    "recall": "No gold unit is in this category.",
    "f1": "Neither the gold set nor the model has this category.",
    "micro_precision": "The model gave no category.",
    "mcc": "Gold or model gives one answer throughout.",
}


def leading(variable: Variable) -> tuple[Metric, str | None]:
    """The metric that a score leads with, and its category."""
    if variable.is_numeric:
        return "pearson", None
    return ("f1", variable.positive) if variable.type == "binary" else ("macro_f1", None)


def headline(pairs: Pairs, among: Mask, metrics: Metrics) -> Headline:
    """From the `metrics` that were measured `among` these units."""
    variable = pairs.variable
    metric, category = leading(variable)
    title = METRIC_TITLES[metric] + (f" of “{variable.titles[category]}”" if category else "")
    estimate = metrics.figure(metric, category) or Estimate.undefined("No unit was answered.")
    units, skipped = metrics.units, 0.0
    if variable.is_numeric:
        asked = among & (pairs.gold.answers >= 0)
        paired = np.mean([np.sum(asked & (column.answers >= 0)) for column in pairs.predicted])
        units, skipped = round(paired), 1 - paired / asked.sum() if asked.any() else 0.0
    elif variable.type != "binary":
        # No answer is a miss for the gold category, and these units have none.
        bare = among & ~pairs.vocabulary.having(pairs.gold.answers, variable.codes)
        skipped = np.mean([np.sum(bare & ~column.answered) for column in pairs.predicted]) / among.sum()
    return Headline(
        metric=metric, category=category, title=title, estimate=estimate, units=units, skipped=skipped
    )


def leading_draws(variable: Variable, figures: Draws) -> Floats:
    metric, category = leading(variable)
    return figures[metric] if category is None else figures[metric][:, variable.codes.index(category)]


def mean_draws(pairs: Pairs, masks: Sequence[Mask], resampler: Resampler, key: int = 0) -> Draws:
    """Each repetition is scored on its mask under the same draws, so units are resampled and not rows."""
    each = [
        category_draws(pairs.vocabulary, pairs.gold.answers, column.answers, among, resampler, key)
        for column, among in zip(pairs.predicted, masks, strict=True)
        if among.any()
    ]
    return each[0] if len(each) == 1 else {name: mean_defined(one[name] for one in each) for name in each[0]}


def scale_repetitions(pairs: Pairs, among: Mask, design: Design) -> list[dict[str, Linearised]]:
    gold = positions(pairs.variable, pairs.gold)
    return [
        scale_figures(gold, positions(pairs.variable, column), among, design) for column in pairs.predicted
    ]


def measure(pairs: Pairs, among: Mask, resampler: Resampler, *, answered_only: bool = False) -> Metrics:
    """The resampler must have been given the pairs' answers and whatever else `among` depends on."""
    variable = pairs.variable
    masks = [among & column.answered if answered_only else among for column in pairs.predicted]
    used = np.logical_or.reduce(masks)
    figures: dict[str, Any] = {}
    if not used.any():
        return Metrics(units=0)
    if not variable.is_numeric:
        figures |= _category_estimates(pairs, used, mean_draws(pairs, masks, resampler))
    if variable.level != "nominal":
        paired = np.logical_or.reduce([column.answers >= 0 for column in pairs.predicted])
        means = mean_over_repetitions(scale_repetitions(pairs, among, resampler.design))
        figures |= scale_estimates(means, among & paired & (pairs.gold.answers >= 0), resampler.design)
    return Metrics(units=used.sum(), **agreement(pairs, masks, resampler), **figures)


def _category_estimates(pairs: Pairs, used: Mask, draws: Draws) -> dict[str, Any]:
    members = classes(pairs.vocabulary)
    in_gold = places(pairs.vocabulary, pairs.gold.answers[used])
    support = np.bincount(in_gold, minlength=members.shape[0]) @ members
    categories = {
        code: CategoryScore(
            support=support[column],
            **{name: from_draws(draws[name][:, column], _UNDEFINED[name]) for name in CATEGORY_METRICS},
        )
        for column, code in enumerate(pairs.variable.codes)
    }
    return {"categories": categories} | {
        name: from_draws(values, _UNDEFINED.get(name, _NO_CATEGORY))
        for name, values in draws.items()
        if name not in CATEGORY_METRICS
    }
