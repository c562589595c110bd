"""Scores as one long table."""

from collections.abc import Iterable, Iterator

import pandas as pd

from assay.figures import Estimate
from assay.scoring.options import CATEGORY_METRICS
from assay.scoring.results import Metrics, VariableScore
from evaluation.scores.view import ScoreView

_COLUMNS = [
    *("run", "gold_set", "part", "variable", "units_counted", "category", "metric"),
    *("value", "low", "high", "reason", "units", "missing", "invalid", "undecided", "cannot_code", "seen"),
]


def scores_table(views: Iterable[ScoreView]) -> pd.DataFrame:
    rows = [
        {
            "run": view.score.run.name,
            "gold_set": view.score.gold_set.title,
            "part": view.part,
            "variable": name,
        }
        | row
        for view in views
        for name, found in view.figures.variables.items()
        for row in _rows(found)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _rows(found: VariableScore) -> Iterator[dict[str, object]]:
    counts = found.model_dump(include={"missing", "invalid", "undecided", "cannot_code", "seen"})
    if found.problem:
        yield counts | {"reason": found.problem}
    for counted, metrics in (
        ("all", found),
        ("answered", found.answered),
        ("applicable", found.where_applicable),
    ):
        for category, metric, estimate, units in _figures(metrics) if metrics else ():
            place = {"units_counted": counted, "category": category, "metric": metric, "units": units}
            yield counts | place | estimate.model_dump()


def _figures(metrics: Metrics) -> Iterator[tuple[str | None, str, Estimate, int]]:
    for metric, estimate in metrics.overall.items():
        yield None, metric, estimate, metrics.units
    for code, category in metrics.categories.items():
        for metric in CATEGORY_METRICS:
            yield code, metric, getattr(category, metric), category.support
