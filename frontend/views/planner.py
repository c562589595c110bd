"""The planner, and the simulations below it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import urlencode

from annotation.access import Can
from annotation.models import Member, Round
from assay.errors import InputError
from assay.gold.fitness import MIN_CASES
from assay.simulation.options import Design
from assay.simulation.plans import Study
from assay.simulation.tables import arm_notes, arm_tables, lead_note
from assay.validation import validate
from evaluation.planning.pilot import read_pilot
from evaluation.planning.planning import PlanQuestion, study_values
from evaluation.tasks.simulations import simulations_of
from frontend.pages import asked, paginate, project_page, show

# What the form starts from.
EXAMPLE = Study(prevalence=0.3, alpha=0.7, f1=0.8, threshold=0.7).model_dump(exclude_none=True)


def planner(request: HttpRequest, member: Member) -> HttpResponse:
    from assay.simulation.planner import plan

    project = member.project
    context: dict[str, Any] = {"values": EXAMPLE | request.GET.dict()}
    try:
        question = asked(request, PlanQuestion)
        context["pilot"] = pilot = read_pilot(member, question)
        given = study_values(question, pilot)
        context["values"] = values = EXAMPLE | dict(given)
        context["examples"] = [name for name in ("prevalence", "alpha", "f1", "threshold") if name not in given]
        context["plan"] = plan(validate(Study, values))
        context["query"] = urlencode(values)
        context["interval_query"] = urlencode(values | {"rule": "interval"})
    except InputError as error:
        context["problem"] = error
    version = project.codebook_versions.order_by("pk").last()
    return show(
        request,
        member,
        "planner/plan.html",
        corpus=project.units.count(),
        rounds=project.rounds.exclude(purpose=Round.Purpose.RETEST).order_by("-pk").only("name", "project"),
        runs=project.runs.exclude(scores=None).order_by("-pk").only("name", "project"),
        variables=[each for each in version.codebook.scored if each.codes] if version else [],
        risks=sorted({0.01, 0.05, 0.1, 0.2, *([context["plan"].study.risk] if "plan" in context else [])}),
        min_cases=MIN_CASES,
        **context,
    )


def simulations(request: HttpRequest, member: Member) -> HttpResponse:
    listed = paginate(request, simulations_of(member))
    return show(request, member, "planner/simulations.html", page=listed, defaults=Design())


def simulation(request: HttpRequest, member: Member, simulation_id: int) -> HttpResponse:
    found = get_object_or_404(simulations_of(member), pk=simulation_id)
    context: dict[str, Any] = {"settings": found.design.model_dump(mode="json")}
    if result := found.result:
        context["note"] = lead_note(result)
        context["arms"] = [(title, arm_tables(arm), arm_notes(arm)) for title, arm in result.arms.items()]
    return show(request, member, "planner/simulation.html", simulation=found, **context)


urlpatterns = [
    project_page("planner/", planner, Can.RESEARCH, "planner"),
    project_page("planner/simulations/", simulations, Can.RESEARCH, "simulations"),
    project_page("planner/simulations/<int:simulation_id>/", simulation, Can.RESEARCH, "simulation"),
]
