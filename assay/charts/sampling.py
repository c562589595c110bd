"""A sample against its corpus."""

import altair as alt

from assay.charts.render import ACCENT, SERIES, Chart
from assay.sampling.results import Comparison


def balance_chart(comparison: Comparison) -> Chart:
    rows = [
        {"group": group.group, "of": name, "share": share}
        for group in comparison.groups
        for name, share in (("Corpus", group.corpus), ("Sample", group.sample))
    ]
    colours = alt.Scale(domain=["Corpus", "Sample"], range=[SERIES[6], ACCENT])
    bars = alt.Chart(alt.InlineData(rows), width=280, height=alt.Step(10)).mark_bar()
    chart: Chart = bars.encode(
        x=alt.X("share:Q", title="Share of units", axis=alt.Axis(format="%", tickCount=5)),
        y=alt.Y("group:N", title=None, sort=None),
        yOffset="of:N",
        color=alt.Color("of:N", title=None, scale=colours, legend=alt.Legend(orient="top")),
    )
    return chart
