"""Alpha over the rounds, and a measure along each coder's sequence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

import altair as alt

from assay.charts.render import ACCENT, BAD, GOOD, MUTED, WARN, Chart
from assay.drift.results import Series
from assay.figures import Estimate

AIM = 0.9
COLUMNS = 3


@dataclass(frozen=True)
class RoundAlpha:
    round: int
    alpha: Estimate
    # The codebook's version, where it changed the variable.
    new_version: int | None = None


@dataclass(frozen=True)
class Track:
    """One coder's line. `marked` are stretches of their sequence, as first and last unit."""

    positions: Sequence[int]
    own: Series
    others: Series | None = None
    marked: Sequence[tuple[int, int]] = ()


def alpha_over_rounds(
    variables: Mapping[str, Sequence[RoundAlpha]], rounds: Mapping[int, str], threshold: float
) -> Chart:
    """A panel for each variable. `rounds` gives the name of each round's number."""
    rows: list[dict[str, Any]] = [
        {"panel": name, "round": p.round, "version": p.new_version, "change": p.round - 0.5}
        | p.alpha.model_dump(include={"value", "low", "high"})
        for name, points in variables.items()
        for p in points
    ]
    lowest = min([0, *(row[key] for row in rows for key in ("value", "low") if row[key] is not None)])
    numbers = list(rounds) or [1]
    x_scale = alt.Scale(domain=[min(numbers) - 0.5, max(numbers) + 0.5], nice=False)
    x = alt.X("round:Q", scale=x_scale, title=None, axis=alt.Axis(values=numbers, format="d", grid=False))
    y_scale = alt.Scale(domain=[max(lowest, -1), 1], clamp=True)
    levels = sorted(level for level in {-1, -0.5, 0, threshold, AIM} if level >= lowest)
    ticks = alt.Axis(values=levels, format=".2~f", grid=False, labelOverlap=False)
    y = alt.Y("value:Q", scale=y_scale, title=None, axis=ticks)
    base = alt.Chart()
    defined = base.transform_filter("isValid(datum.value)")
    changed = base.transform_filter("isValid(datum.version)").encode(x=alt.X("change:Q"))
    below = alt.when(alt.datum.value < threshold).then(alt.value(BAD)).otherwise(alt.value(ACCENT))
    layers = [
        defined.mark_line(strokeWidth=1.5, opacity=0.5).encode(x, y),
        *(
            base.mark_rule(color=colour, strokeDash=[4, 3]).encode(y=alt.datum(level))
            for level, colour in ((AIM, GOOD), (threshold, WARN))
        ),
        changed.mark_rule(color=MUTED, strokeDash=[1, 3]),
        changed.transform_calculate(label="'v' + datum.version")
        .mark_text(color=MUTED, align="left", dx=3, dy=-7, fontSize=11)
        .encode(text="label:N", y=alt.value("height")),
        defined.mark_rule(strokeWidth=2).encode(x=x, y="low:Q", y2="high:Q", color=below),
        defined.mark_circle(size=55, opacity=1).encode(x, y, color=below),
    ]
    key = "Rounds: " + ", ".join(f"{number} = {name}" for number, name in rounds.items()) + "."
    legend = (
        f"Dashed lines: {threshold:g} and {AIM:g}. Dotted lines: a codebook version changed the variable."
    )
    title = "Krippendorff's alpha over the rounds, with 95% intervals"
    return _panels(layers, rows, list(variables), title, [key, legend])


def along_sequences(tracks: Mapping[str, Track], title: str, note: str, *, is_share: bool) -> Chart:
    """A panel for each coder."""
    rows: list[dict[str, Any]] = []
    for coder, track in tracks.items():
        others = track.others or [None] * len(track.own)
        points = zip(track.positions, track.own, others, strict=True)
        rows += [{"panel": coder, "position": at, "own": own, "others": other} for at, own, other in points]
        rows += [{"panel": coder, "position": first, "last": last} for first, last in track.marked]
    x = alt.X(
        "position:Q",
        title=None,
        scale=alt.Scale(zero=True, nice=False),
        axis=alt.Axis(grid=False, tickCount=4),
    )
    y_axis = alt.Axis(format=".0%" if is_share else "~r", tickCount=4)
    y = alt.Y("own:Q", title=None, axis=y_axis, scale=alt.Scale(zero=not is_share))
    line = alt.Chart().transform_filter("!isValid(datum.last)")
    layers = [
        line.mark_line(strokeWidth=2, point=alt.OverlayMarkDef(size=8)).encode(x, y),
        line.mark_line(color=MUTED, strokeWidth=1.5, strokeDash=[3, 2]).encode(x=x, y="others:Q"),
        alt.Chart()
        .transform_filter("isValid(datum.last)")
        .mark_rect(color=BAD, opacity=0.13)
        .encode(x=x, x2="last:Q"),
    ]
    return _panels(
        layers, rows, list(tracks), title, [f"By the number of units that the coder has coded. {note}"]
    )


def _panels(
    layers: Sequence[alt.Chart], rows: list[dict[str, Any]], order: list[str], title: str, notes: list[str]
) -> Chart:
    columns = 2 if len(order) == 4 else min(max(len(order), 1), COLUMNS)
    header = alt.Header(labelAnchor="start", labelFontWeight=600, labelLimit=240, labelPadding=6)
    subtitle = [line for note in notes for line in wrap(note, 130)]
    chart: Chart = (
        alt.layer(*layers, data=alt.InlineData(values=rows))
        .properties(width=750 // columns, height=170 if columns == 1 else 120)
        .facet(alt.Facet("panel:N", sort=order, title=None, header=header), columns=columns, spacing=22)
        .resolve_axis(x="independent", y="independent")
        .properties(title=alt.Title(title, subtitle=subtitle, subtitleColor=MUTED, offset=14, limit=860))
    )
    return chart
