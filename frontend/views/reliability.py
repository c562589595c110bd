"""The reliability dashboard. Its pages ask again every second, and get 204 while nothing has changed."""

from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotation.access import Can
from annotation.models import Member, Round
from annotation.reliability.history import Overview, overview
from annotation.reliability.results import RoundReliability, VariableReliability
from annotation.reliability.round_tables import RoundTable, round_table
from annotation.reliability.stored import scored_variable, visible_round, watch
from annotation.reliability.table import alpha_cell
from annotation.reliability.variable_tables import VariableTable, variable_table
from annotation.reliability.wording import tracked_categories
from assay.codebook import Variable
from assay.drift.results import HIGH_VALUES, Alert
from assay.reliability.results import VERDICT_TITLES
from frontend.pages import project_page, show

MAX_CHARTS = 3
TABS = {
    "coders": "Between coders",
    "retest": "Within coders",
    "reference": "Against the researcher",
    "drift": "Drift",
}
_VERDICT_TONES = {"ready": "good", "not_yet": "bad", "too_few_units": ""}
_VERDICTS = {verdict: (title, _VERDICT_TONES[verdict]) for verdict, title in VERDICT_TITLES.items()}


def _unchanged(request: HttpRequest, token: str) -> HttpResponse | None:
    return HttpResponse(status=204) if request.headers.get("X-Seen") == token else None


def _show(request: HttpRequest, member: Member, template: str, **context: Any) -> HttpResponse:
    return show(request, member, f"reliability/{template}.html", verdicts=_VERDICTS, **context)


def over_rounds(request: HttpRequest, member: Member) -> HttpResponse:
    found = overview(member, wait=False)
    states = [(round_.pk, round_.name, look and look.token) for round_, look in found.rounds]
    token = sha256(repr(states).encode()).hexdigest()
    return _unchanged(request, token) or _show(request, member, "overview", token=token, **_overview(found))


def _overview(found: Overview) -> dict[str, Any]:
    history = found.history
    charted = {point.round for points in history.variables.values() for point in points}
    columns = [round_ for round_, _ in found.rounds if round_.pk in charted]
    rows = []
    for name, points in history.variables.items():
        cells = {p.round: (p, alpha_cell(p.alpha, history.threshold)) for p in points}
        # A round in which nothing was coded twice says nothing new about the variable.
        judged = next((point for point in reversed(points) if point.alpha.units), points[-1])
        rows.append((name, judged, [cells.get(round_.pk) for round_ in columns]))
    coded = [(r, look.figures) for r, look in found.rounds if look and look.figures and look.figures.codings]
    return {
        "rounds": found.rounds[::-1],
        "columns": columns,
        "rows": rows,
        "latest": coded[-1] if coded else None,
        "waiting": any(look and not look.figures for _, look in found.rounds),
    }


def embedded(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    """The part of the dashboard that stands on the round's own page."""
    try:
        round_ = visible_round(member, round_id)
    except PermissionDenied as refusal:
        return _unchanged(request, "blind") or _show(
            request, member, "embedded", token="blind", refusal=refusal
        )
    look = watch(round_, RoundReliability)
    return _unchanged(request, look.token) or _show(
        request, member, "embedded", token=look.token, round=round_, look=look, summary=look.figures
    )


def of_round(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    round_ = visible_round(member, round_id)
    tab = request.GET.get("tab", "")
    tab = tab if tab in TABS else "coders"
    shared = {"round": round_, "tab": tab, "tabs": TABS}
    if name := request.GET.get("variable"):
        variable = scored_variable(round_, name)
        own = watch(round_, VariableReliability, name)
        if unchanged := _unchanged(request, own.token):
            return unchanged
        parts = _variable_parts(request, round_, variable, own.figures, tab) if own.figures else {}
        return _show(
            request, member, "variable", token=own.token, look=own, variable=variable, **shared, **parts
        )
    look = watch(round_, RoundReliability)
    alerts = look.figures.alerts if look.figures and tab == "drift" else []
    alerted = dict.fromkeys(
        alert.variable for alert in alerts if alert.variable and alert.measure == "agreement"
    )
    # Their charts are drawn from each variable's own figures, so those must be kept current too.
    charted = {name: watch(round_, VariableReliability, name) for name in list(alerted)[:MAX_CHARTS]}
    token = look.token + "".join(own.token for own in charted.values())
    if unchanged := _unchanged(request, token):
        return unchanged
    parts = _round_parts(round_, look.figures, tab) if look.figures else {}
    parts["alerted"] = [(name, urlencode({"variable": name})) for name, own in charted.items() if own.figures]
    return _show(request, member, "round", token=token, look=look, **shared, **parts)


def _round_parts(round_: Round, summary: RoundReliability, tab: str) -> dict[str, Any]:
    names: dict[str, RoundTable] = {"coders": "agreement", "retest": "retest", "reference": "reference"}
    name = names.get(tab, "alerts")
    comparisons = {"retest": summary.intra, "reference": summary.reference}.get(tab)
    return {
        "summary": summary,
        "table": round_table(summary, name),
        "csv": reverse("api:download_round_table", args=[round_.project_id, round_.pk, name]),
        "notes": [
            f"{variable}: {note}"
            for variable, figures in (comparisons.variables if comparisons else {}).items()
            for note in figures.pooled.notes
        ],
        "alerts": _with_units(summary.alerts),
        "timed": any(any(series.seconds) for series in summary.pace.values()),
    }


def _variable_parts(
    request: HttpRequest, round_: Round, variable: Variable, figures: VariableReliability, tab: str
) -> dict[str, Any]:
    names: dict[str, list[VariableTable]] = {
        "coders": ["coefficients", "pairs", "coders", "categories", "confused"],
        "retest": ["retest", "retest-confusion"],
        "reference": ["reference", "reference-confusion"],
        "drift": [],
    }
    comparison = {"retest": figures.intra, "reference": figures.reference}.get(tab)
    coder = request.GET.get("coder") if comparison and request.GET.get("coder") in comparison.coders else None
    query = urlencode({"variable": variable.name} | ({"coder": coder} if coder else {}))
    tracked = tracked_categories(figures, variable)
    choices = [request.GET.get("category"), *(alert.category for alert in figures.alerts), *tracked]
    category = next((code for code in choices if code in tracked), None)
    return {
        "figures": figures,
        "tables": {
            name.rpartition("-")[2]: (
                variable_table(figures, variable, name, coder),
                reverse("api:download_variable_table", args=[round_.project_id, round_.pk, name])
                + f"?{query}",
            )
            for name in names[tab]
        },
        "comparison": comparison,
        "coder": coder,
        "query": query,
        "alerts": _with_units(figures.alerts),
        "tracked": tracked,
        "category": category,
        "share_query": urlencode({"variable": variable.name, "category": category}),
        "has_series": any(series.positions for series in figures.drift.values()),
    }


def _with_units(alerts: list[Alert]) -> list[tuple[Alert, str]]:
    """Each alert with the query for its units."""
    linked = []
    for alert in alerts:
        query = {"coder": alert.along, "first": alert.first, "last": alert.last, "variable": alert.variable}
        if alert.category != HIGH_VALUES:
            query["given"] = alert.category
        linked.append((alert, urlencode({key: value for key, value in query.items() if value is not None})))
    return linked


urlpatterns = [
    project_page("reliability/", over_rounds, Can.RESEARCH, "reliability"),
    project_page("reliability/<int:round_id>/", of_round, Can.RESEARCH, "round-reliability"),
    project_page("reliability/<int:round_id>/embedded/", embedded, Can.RESEARCH, "embedded-reliability"),
]
