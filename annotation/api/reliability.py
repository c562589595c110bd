"""Reliability figures, tables and charts."""

from django.http import HttpRequest, HttpResponse
from ninja import Router

from annotation.access import Can, enter
from annotation.api.downloads import ChartFormat, attachment, chart_response
from annotation.api.rounds import ROUND
from annotation.models import Round
from annotation.reliability.history import History, overview
from annotation.reliability.results import RoundReliability, VariableReliability
from annotation.reliability.round_tables import RoundTable, history_table, round_table
from annotation.reliability.stored import (
    current_reliability,
    current_variable,
    scored_variable,
    visible_round,
    watch,
)
from annotation.reliability.table import Table
from annotation.reliability.variable_tables import VariableTable, variable_table
from assay.tables.escaping import csv_bytes

router = Router(tags=["Reliability"])

OF_PROJECT = "/projects/{int:project_id}/reliability/"
OF_ROUND = ROUND + "reliability/"


def _round(request: HttpRequest, project_id: int, round_id: int) -> Round:
    return visible_round(enter(request, project_id, Can.RESEARCH), round_id)


def _summary(round_: Round, *, wait: bool) -> RoundReliability:
    return (None if wait else watch(round_, RoundReliability).figures) or current_reliability(round_)


def _variable(round_: Round, name: str, *, wait: bool) -> VariableReliability:
    scored_variable(round_, name)
    stored = None if wait else watch(round_, VariableReliability, name).figures
    return stored or current_variable(round_, name)


def _csv(table: Table, name: str) -> HttpResponse:
    header, *rows = table.flat()
    content = csv_bytes([str(title) for title in header], rows)
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers=attachment(name, "csv"))


@router.get(OF_PROJECT, response=History)
def get_reliability_history(request: HttpRequest, project_id: int) -> History:
    """Each variable's alpha and verdict over the rounds."""
    return overview(enter(request, project_id, Can.RESEARCH), wait=True).history


@router.get(OF_PROJECT + "table/")
def download_reliability_history(request: HttpRequest, project_id: int) -> HttpResponse:
    """The same as CSV."""
    return _csv(history_table(get_reliability_history(request, project_id)), "alpha over the rounds")


@router.get(OF_PROJECT + "chart/")
def draw_reliability_history(
    request: HttpRequest, project_id: int, format: ChartFormat = "svg", variable: str | None = None
) -> HttpResponse:
    """The same as a chart, of all variables or of one."""
    history = overview(enter(request, project_id, Can.RESEARCH), wait=format != "page").history
    from annotation.reliability.charts import history_chart

    return chart_response(history_chart(history, variable), "alpha over the rounds", format)


@router.get(OF_ROUND, response=RoundReliability)
def get_round_reliability(
    request: HttpRequest, project_id: int, round_id: int, wait: bool = True
) -> RoundReliability:
    """Alpha and a verdict for each variable, retests, coders against the researcher, drift and what to fix.

    With `wait=false`, the stored figures come at once, even if they are some codings behind.
    """
    return _summary(_round(request, project_id, round_id), wait=wait)


@router.get(OF_ROUND + "tables/{table}/")
def download_round_table(
    request: HttpRequest, project_id: int, round_id: int, table: RoundTable
) -> HttpResponse:
    """A table of all variables, as CSV."""
    round_ = _round(request, project_id, round_id)
    return _csv(round_table(current_reliability(round_), table), f"{round_.name} {table}")


@router.get(OF_ROUND + "pace-chart/")
def draw_pace(
    request: HttpRequest, project_id: int, round_id: int, format: ChartFormat = "svg"
) -> HttpResponse:
    round_ = _round(request, project_id, round_id)
    from annotation.reliability.charts import pace_chart

    return chart_response(pace_chart(_summary(round_, wait=format != "page")), f"{round_.name} pace", format)


@router.get(OF_ROUND + "variable/", response=VariableReliability)
def get_variable_reliability(
    request: HttpRequest, project_id: int, round_id: int, variable: str, wait: bool = True
) -> VariableReliability:
    """Every coefficient of one variable, by pair, coder and category, with confusion matrices and drift."""
    return _variable(_round(request, project_id, round_id), variable, wait=wait)


@router.get(OF_ROUND + "variable/tables/{table}/")
def download_variable_table(
    request: HttpRequest,
    project_id: int,
    round_id: int,
    table: VariableTable,
    variable: str,
    coder: str | None = None,
) -> HttpResponse:
    """A table of one variable, as CSV. `coder` chooses whose confusion matrix it is."""
    round_ = _round(request, project_id, round_id)
    made = variable_table(current_variable(round_, variable), scored_variable(round_, variable), table, coder)
    return _csv(made, f"{round_.name} {variable} {table}")


@router.get(OF_ROUND + "variable/drift-chart/")
def draw_drift(
    request: HttpRequest,
    project_id: int,
    round_id: int,
    variable: str,
    category: str | None = None,
    format: ChartFormat = "svg",
) -> HttpResponse:
    """Each coder's agreement with the others along their sequence or, with a category, its share."""
    round_ = _round(request, project_id, round_id)
    figures = _variable(round_, variable, wait=format != "page")
    from annotation.reliability.charts import drift_chart

    chart = drift_chart(figures, scored_variable(round_, variable), category)
    return chart_response(chart, f"{round_.name} {variable} drift", format)
