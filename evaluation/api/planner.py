from typing import Literal

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from annotation.access import Can, enter
from annotation.api.downloads import ChartFormat, chart_response
from evaluation.planning.planning import PlanQuestion, ProjectPlan, plan_study

router = Router(tags=["Planner"])
PLAN = "/projects/{int:project_id}/plan/"


@router.get(PLAN, response=ProjectPlan)
def get_plan(request: HttpRequest, project_id: int, question: Query[PlanQuestion]) -> ProjectPlan:
    """Give prevalence, alpha, f1 and threshold, or a pilot round and run. Typed values come first.

    To draw a design's sample, post its `units` as `size` to the samples endpoint.
    """
    return plan_study(enter(request, project_id, Can.RESEARCH), question)


@router.get(PLAN + "chart/")
def get_plan_chart(
    request: HttpRequest,
    project_id: int,
    question: Query[PlanQuestion],
    kind: Literal["error", "risk"],
    format: ChartFormat = "svg",
) -> HttpResponse:
    from assay.charts.simulation import plan_chart

    return chart_response(plan_chart(get_plan(request, project_id, question), kind), f"plan {kind}", format)
