"""The chart of an analogy check."""

import altair as alt

from assay.analogies.results import ModelComparison
from assay.charts.render import MUTED, SERIES, WARN, Chart

_LABELS = alt.Axis(title=None, labelLimit=220, ticks=False, domain=False, labelPadding=8)
_WIDTH = 420
# A browser's font can be wider than the one that the labels were measured in.
_PADDING = {"left": 32, "right": 24, "top": 5, "bottom": 5}


def sections_chart(found: ModelComparison) -> Chart:
    """Accuracy on the shared questions: overall with corpus sizes beside it, then by section."""
    names = [model.name for model in found.models]
    colour = alt.Color("model:N", scale=alt.Scale(domain=names, range=SERIES), legend=None)
    shapes = ["circle" if at < len(SERIES) else "cross" for at in range(len(names))]
    shape = alt.Shape("model:N", scale=alt.Scale(domain=names, range=shapes), legend=None)
    x = alt.X("value:Q", title="Accuracy", scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(tickCount=5))

    def intervals(base: alt.Chart) -> alt.LayerChart:
        points = base.mark_point(size=55, opacity=1, filled=True).encode(x, color=colour, shape=shape)
        layers: alt.LayerChart = points + base.mark_rule(strokeWidth=2).encode(
            x="low:Q", x2="high:Q", color=colour
        )
        return layers

    rows = [
        {"model": model.name, "tokens": model.tokens or 0}
        | model.accuracy.model_dump()
        | {"size": f"{model.tokens:,}" if model.tokens else "not known"}
        for model in found.models
    ]
    models = alt.Chart(alt.InlineData(rows))
    minimum = alt.Chart(alt.InlineData([{"value": found.standard.minimum}]))
    overall = (
        intervals(models.encode(y=alt.Y("model:N", sort=names, axis=_LABELS)))
        + minimum.mark_rule(color=WARN, strokeDash=[4, 3]).encode(x)
    ).properties(title=alt.Title("All sections", frame="group"), width=_WIDTH, height=alt.Step(24))
    scale = alt.Scale(domain=[0, max(model.tokens or 1 for model in found.models)])
    bars = models.encode(
        y=alt.Y("model:N", sort=names, axis=None), x=alt.X("tokens:Q", axis=None, scale=scale)
    )
    sizes = (
        bars.mark_bar(size=12).encode(color=colour)
        + bars.mark_text(align="left", dx=5, color=MUTED).encode(text="size:N")
    ).properties(title="Tokens in the corpus", width=110, height=alt.Step(24))
    shown = [section for section, shared in found.shared_by_section.items() if shared]
    by_section = alt.Chart(
        alt.InlineData(
            [
                {"model": model.name, "section": section} | model.sections[section].model_dump()
                for section in shown
                for model in found.models
            ]
        )
    ).encode(
        y=alt.Y("section:N", sort=shown, axis=_LABELS, scale=alt.Scale(paddingInner=0.4)),
        yOffset=alt.YOffset("model:N", sort=names),
    )
    height = len(shown) * (14 + 10 * len(names))
    sections = intervals(by_section).properties(
        title=alt.Title("By section", frame="group"), width=_WIDTH, height=height
    )
    chart: Chart = alt.vconcat(overall | sizes, sections, padding=_PADDING)
    return chart
