"""Charts of a model's scores."""

from collections.abc import Mapping, Sequence

import altair as alt

from assay.charts.render import MUTED, WARN, Chart
from assay.figures import Estimate
from assay.scoring.results import Curves, Point

SIDE = 280
_UNIT = alt.Scale(domain=[0, 1])


def intervals_chart(estimates: Mapping[str, Estimate], title: str, threshold: float | None = None) -> Chart:
    """One estimate a row, each with its interval."""
    rows = [{"name": name} | estimate.model_dump() for name, estimate in estimates.items()]
    base = alt.Chart(alt.InlineData(rows)).encode(y=alt.Y("name:N", sort=None, title=None))
    x = alt.X("value:Q", title=title, scale=alt.Scale(zero=False, padding=12), axis=alt.Axis(tickCount=6))
    layers = [
        base.mark_circle(size=70, opacity=1).encode(x),
        base.mark_rule(strokeWidth=2).encode(x="low:Q", x2="high:Q"),
    ]
    if threshold is not None:
        line = alt.Chart(alt.InlineData([{"value": threshold}])).mark_rule(color=WARN, strokeDash=[4, 3])
        layers.append(line.encode(x))
    chart: Chart = alt.layer(*layers).properties(width=420, height=alt.Step(26))
    return chart


def scatter_chart(points: Sequence[Point], x_title: str, y_title: str) -> Chart:
    """A point's area is its number of units."""
    loose = alt.Scale(zero=False, padding=20)
    circles = alt.Chart(alt.InlineData([point.model_dump() for point in points]), width=SIDE, height=SIDE)
    chart: Chart = circles.mark_circle(opacity=0.6).encode(
        x=alt.X("x:Q", title=x_title, scale=loose, axis=alt.Axis(tickCount=5)),
        y=alt.Y("y:Q", title=y_title, scale=loose, axis=alt.Axis(tickCount=5)),
        size=alt.Size("units:Q", title="Units", scale=alt.Scale(range=[20, _largest_area(points)])),
    )
    return chart


def precision_recall_chart(curves: Curves) -> Chart:
    rows = [point.model_dump() for point in curves.precision_recall]
    line = alt.Chart(alt.InlineData(rows), width=SIDE, height=SIDE).mark_line(interpolate="step-before")
    chart: Chart = line.encode(
        x=alt.X("recall:Q", title="Recall", scale=_UNIT),
        y=alt.Y("precision:Q", title="Precision", scale=_UNIT),
        order=alt.Order("threshold:Q", sort="descending"),
    )
    return chart


def calibration_chart(curves: Curves) -> Chart:
    rows = [{"probability": each.probability} | each.observed.model_dump() for each in curves.calibration]
    x = alt.X("probability:Q", title="The model's probability", scale=_UNIT)
    y = alt.Y("value:Q", title="Share in the gold set", scale=_UNIT)
    perfect = alt.Chart(alt.InlineData([{"probability": end, "value": end} for end in (0, 1)]))
    bins = alt.Chart(alt.InlineData(rows))
    chart: Chart = alt.layer(
        perfect.mark_line(color=MUTED, strokeDash=[4, 3], strokeWidth=1).encode(x, y),
        bins.mark_rule().encode(x=x, y="low:Q", y2="high:Q"),
        bins.mark_circle(size=55, opacity=1).encode(x, y),
    ).properties(width=SIDE, height=SIDE)
    return chart


def _largest_area(points: Sequence[Point]) -> int:
    return min(40 * max((point.units for point in points), default=1), 1200)
