"""The planner, and the simulations below it."""

import json
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import Can
from annotation.codebooks.versions import latest_version
from annotation.models import Member, Round
from assay.errors import InputError
from assay.gold.fitness import MIN_CASES
from assay.simulation.options import Design
from assay.simulation.plans import MAX_UNITS, Study
from assay.simulation.tables import arm_notes, arm_tables, lead_note
from assay.validation import validate
from evaluation.planning.pilot import read_pilot
from evaluation.planning.planning import PlanQuestion, study_values
from evaluation.planning.requests import simulations_of
from frontend.pages import asked, paginate, project_page, show

# What the form starts from.
EXAMPLE = Study(prevalence=0.3, alpha=0.7, f1=0.8, threshold=0.7).model_dump(exclude_none=True)
_NEEDED = {"prevalence": "the prevalence", "alpha": "alpha", "f1": "F1", "threshold": "a threshold"}


def planner(request: HttpRequest, member: Member) -> HttpResponse:
    from assay.simulation.planner import plan

    project = member.project
    context: dict[str, Any] = {
        "values": EXAMPLE | request.GET.dict(),
        "variable": request.GET.get("variable"),
    }
    try:
        question = asked(request, PlanQuestion)
        if request.GET.get("category_of", question.variable) != question.variable:
            # The form still listed the categories of the variable before.
            question = question.model_copy(update={"category": None})
        if pilot := read_pilot(member, question):
            context |= {"pilot": pilot, "variable": pilot.variable}
        given = study_values(question, pilot)
        context["values"] = values = EXAMPLE | dict(given)
        context["examples"] = [title for name, title in _NEEDED.items() if name not in given]
        context["plan"] = found = plan(validate(Study, values))
        context["measured"] = found.cheapest and found.study.f1 + found.cheapest.bias
        context["query"] = urlencode(values)
        context["interval_query"] = urlencode(values | {"rule": "interval"})
        context["hard_query"] = urlencode(values | {"errors": "hard units"})
    except InputError as error:
        context["problem"] = error
    version = latest_version(project)
    return show(
        request,
        member,
        "planner/plan.html",
        corpus=project.units.count(),
        rounds=project.rounds.exclude(purpose=Round.Purpose.RETEST).order_by("-pk").only("name", "project"),
        runs=project.runs.exclude(scores=None).order_by("-pk").only("name", "project"),
        variables=[each.name for each in version.codebook.scored if each.codes] if version else [],
        risks=sorted({0.01, 0.05, 0.1, 0.2, *([context["plan"].study.risk] if "plan" in context else [])}),
        min_cases=MIN_CASES,
        max_units=MAX_UNITS,
        **context,
    )


def simulations(request: HttpRequest, member: Member) -> HttpResponse:
    listed = paginate(request, simulations_of(member))
    return show(request, member, "planner/simulations.html", page=listed, defaults=Design())


def simulation(request: HttpRequest, member: Member, simulation_id: int) -> HttpResponse:
    found = get_object_or_404(simulations_of(member), pk=simulation_id)
    context: dict[str, Any] = {"design_json": [(name, json.dumps(value)) for name, value in found.design]}
    if result := found.result:
        context["note"] = lead_note(result)
        context["arms"] = [(title, arm_tables(arm), arm_notes(arm)) for title, arm in result.arms.items()]
    return show(request, member, "planner/simulation.html", simulation=found, **context)


urlpatterns = [
    project_page("planner/", planner, Can.RESEARCH, "planner"),
    project_page("planner/simulations/", simulations, Can.RESEARCH, "simulations"),
    project_page("planner/simulations/<int:simulation_id>/", simulation, Can.RESEARCH, "simulation"),
]
