"""The charts of a simulation and of a plan."""

from typing import Any, Literal

import altair as alt

from assay.charts.render import INK, MUTED, SERIES, Chart
from assay.simulation.options import FACTOR_TITLES
from assay.simulation.plans import Plan
from assay.simulation.results import GROUP_TITLES, ChartKind, Simulated, SimulationResult

_PAPER = "Song et al."
_LEGEND = alt.Legend(orient="top", columnPadding=20)


def simulation_chart(result: SimulationResult, kind: ChartKind) -> Chart:
    return {"error": _error_chart, "variance": _variance_chart, "decisions": _decisions_chart}[kind](result)


def _error_chart(result: SimulationResult) -> Chart:
    rows = []
    for title, arm in result.arms.items():
        for name, group in arm.groups.items():
            for factor, levels in group.factors.items():
                if name == "all" or (len(levels) == 1 and factor != "alpha"):
                    continue
                for level, found in levels.items():
                    row = {"arm": title, "row": f"{FACTOR_TITLES[factor]} {level}"}
                    rows.append(row | {"series": GROUP_TITLES[name]} | _ends(found.error))
                    if found.published:
                        rows.append(row | {"series": _PAPER, "value": found.published})
    return _dots(rows, "Mean absolute gap to true F1", ".2f")


def _variance_chart(result: SimulationResult) -> Chart:
    rows = [
        {"arm": title, "row": FACTOR_TITLES.get(factor, factor.title()), "series": GROUP_TITLES[name]}
        | _ends(share)
        for title, arm in result.arms.items()
        for name, group in arm.groups.items()
        for factor, share in group.variance_shares.items()
    ]
    rows.sort(key=lambda row: row["row"] not in FACTOR_TITLES.values())
    return _dots(rows, "Share of the variance between cells", "%")


def _decisions_chart(result: SimulationResult) -> Chart:
    rows = [
        {"arm": title, "row": f"Threshold {threshold}, alpha {alpha}", "series": kind}
        | _ends(rates[threshold])
        for title, arm in result.arms.items()
        for threshold in map(str, result.design.thresholds)
        for alpha, found in arm.groups[result.leading].factors["alpha"].items()
        for kind, rates in (("False pass", found.false_pass), ("False fail", found.false_fail))
    ]
    return _dots(rows, f"Share of studies with {result.leading} coding", "%")


def _ends(found: Simulated) -> dict[str, Any]:
    return found.model_dump(include={"value", "low", "high"})


def _dots(rows: list[dict[str, Any]], title: str, number_format: str) -> Chart:
    """A panel for each arm, with a dot and its Monte Carlo interval for each row and series."""
    series = list(dict.fromkeys(row["series"] for row in rows))
    palette = iter(SERIES)
    colours = alt.Scale(domain=series, range=[INK if name == _PAPER else next(palette) for name in series])
    order = list(dict.fromkeys(row["row"] for row in rows))
    base = alt.Chart(width=300, height=alt.Step(9)).encode(
        y=alt.Y("row:N", title=None, scale=alt.Scale(domain=order), axis=alt.Axis(grid=True)),
        yOffset=alt.YOffset("series:N", scale=alt.Scale(domain=series)),
        color=alt.Color("series:N", title=None, scale=colours, legend=_LEGEND),
    )
    axis = alt.Axis(format=number_format, tickCount=5)
    dots = base.mark_circle(size=45, opacity=1).encode(x=alt.X("value:Q", title=title, axis=axis))
    intervals = base.mark_rule().encode(x=alt.X("low:Q", title=title), x2="high:Q")
    column = alt.Column("arm:N", title=None, sort="descending")
    chart: Chart = alt.layer(intervals, dots, data=alt.InlineData(rows)).facet(column=column)
    # A browser's font can be wider than the one that the labels were measured in.
    return chart.properties(padding={"left": 24, "top": 5, "right": 5, "bottom": 5})


def plan_chart(plan: Plan, kind: Literal["error", "risk"]) -> Chart:
    # A third coder who only settles ties gives the same labels as three coders, so they share a line.
    names = {1: "1", 2: "2 or 3", 5: "5"}
    rows = [
        {"units": each.units, "coders": names[each.coders], "value": getattr(each, kind)}
        for each in plan.options
        if each.coders in names
    ]
    sizes = sorted({each.units for each in plan.options})
    title, number_format = (
        ("Risk of a wrong decision", "%") if kind == "risk" else ("Expected F1 error", ".3f")
    )
    lines = alt.Chart(alt.InlineData(rows), width=340, height=200).mark_line(point=True)
    chart = lines.encode(
        x=alt.X(
            "units:Q",
            title="Units",
            scale=alt.Scale(type="log", nice=False),
            axis=alt.Axis(values=sizes, labelFlush=False),
        ),
        y=alt.Y("value:Q", title=title, axis=alt.Axis(format=number_format, tickCount=5)),
        color=alt.Color("coders:N", title="Coders per unit", legend=_LEGEND),
    )
    limit = alt.Chart(alt.InlineData([{"value": plan.study.risk}])).mark_rule(color=MUTED, strokeDash=[4, 4])
    drawn: Chart = chart + limit.encode(y="value:Q") if kind == "risk" else chart
    return drawn
