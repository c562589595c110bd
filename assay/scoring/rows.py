"""A score as a row for each figure."""

from collections.abc import Iterator

from assay.figures import Estimate
from assay.scoring.options import CATEGORY_METRICS
from assay.scoring.results import Metrics, RunScore, VariableScore

COLUMNS = [
    *("variable", "units_counted", "category", "metric", "value", "low", "high", "reason"),
    *("units", "missing", "invalid", "undecided", "cannot_code", "seen"),
]


def figure_rows(score: RunScore) -> Iterator[dict[str, object]]:
    for name, found in score.variables.items():
        for row in _rows(found):
            yield {"variable": name} | row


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
