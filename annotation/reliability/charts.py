"""Stored figures as charts."""

from collections.abc import Callable, Mapping, Sequence

from annotation.reliability.history import History
from annotation.reliability.results import RoundReliability, VariableReliability
from annotation.reliability.wording import tracked_categories
from assay.charts.reliability import RoundAlpha, Track, along_sequences, alpha_over_rounds
from assay.charts.render import Chart
from assay.codebook import Variable
from assay.drift.results import Alert, CoderSeries, Series
from assay.errors import InputError

MAX_PANELS = 24


def history_chart(history: History, variable: str | None) -> Chart:
    variables = {name: points for name, points in history.variables.items() if variable in (None, name)}
    names = {point.round: point.name for points in history.variables.values() for point in points}
    number = {round_id: at for at, round_id in enumerate(sorted(names), start=1)}
    return alpha_over_rounds(
        {
            name: [RoundAlpha(number[p.round], p.alpha, p.change and p.codebook_version) for p in points]
            for name, points in variables.items()
        },
        {at: names[round_id] for round_id, at in number.items()},
        history.threshold,
    )


def pace_chart(summary: RoundReliability) -> Chart:
    alerts = [alert for alert in summary.alerts if alert.measure == "pace"]
    return _chart(
        summary.pace, alerts, "Median seconds for a unit", lambda s: (s.seconds, None), is_share=False
    )


def drift_chart(figures: VariableReliability, variable: Variable, category: str | None) -> Chart:
    """Agreement with the others or, with a category, its share."""
    name = variable.name
    alerts = [alert for alert in figures.alerts if alert.category == category]
    if category is None:
        title = f"Agreement with the others on “{name}”"
        return _chart(figures.drift, alerts, title, lambda s: (s.variables[name].agreement, None))
    if category not in tracked_categories(figures, variable):
        raise InputError(
            f"Drift does not follow “{category:.80}”: it is unused, rare or no category of “{name}”."
        )

    def shares(series: CoderSeries) -> tuple[Series, Series]:
        share = series.variables[name].shares[category]
        return share.own, share.others

    title = f"Share of “{tracked_categories(figures, variable)[category]}” in “{name}”"
    return _chart(figures.drift, alerts, title, shares, note="Dashed: the others, on the same units. ")


def _chart(
    coders: Mapping[str, CoderSeries],
    alerts: Sequence[Alert],
    title: str,
    lines: Callable[[CoderSeries], tuple[Series, Series | None]],
    *,
    is_share: bool = True,
    note: str = "",
) -> Chart:
    alerted = {alert.along for alert in alerts}
    drawn = [coder for coder, series in coders.items() if series.positions]
    shown = sorted(drawn, key=lambda coder: (coder not in alerted, -coders[coder].units))[:MAX_PANELS]
    if len(shown) < len(drawn):
        note += f"Shows {len(shown)} of {len(drawn)} coders. "
    tracks = {
        coder: Track(
            coders[coder].positions,
            *lines(coders[coder]),
            marked=[(alert.first, alert.last) for alert in alerts if alert.along == coder],
        )
        for coder in sorted(shown)
    }
    return along_sequences(tracks, title, note + ("Shaded: an alert." if alerts else ""), is_share=is_share)
