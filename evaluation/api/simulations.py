from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from annotation.access import Can, enter
from annotation.api.downloads import ChartFormat, chart_response
from annotation.api.jobs import Accepted, JobOut
from assay.errors import InputError
from assay.simulation.options import Design, Effort
from assay.simulation.results import ChartKind, SimulationResult
from assay_jobs.models import Status
from evaluation.models import Simulation
from evaluation.planning.requests import request_simulation, simulations_of

router = Router(tags=["Planner"])
SIMULATIONS = "/projects/{int:project_id}/simulations/"
SIMULATION = SIMULATIONS + "{int:simulation_id}/"


class SimulationOut(Schema):
    id: int
    design: Design
    status: Status
    job: JobOut | None = Field(description="Cancelling it stops the simulation on all workers.")
    created_at: datetime


class SimulationDetail(SimulationOut):
    result: SimulationResult | None


@router.get(SIMULATIONS, response=list[SimulationOut])
@paginate
def list_simulations(request: HttpRequest, project_id: int) -> QuerySet[Simulation]:
    return simulations_of(enter(request, project_id, Can.RESEARCH))


@router.post(SIMULATIONS, response={202: Accepted})
def start_simulation(request: HttpRequest, project_id: int, design: Design) -> dict[str, Any]:
    """The same design again gives the same simulation, and resumes it if it was cancelled."""
    simulation = request_simulation(member=enter(request, project_id, Can.RESEARCH), design=design)
    return {"id": simulation.pk, "job": simulation.job}


@router.post(SIMULATIONS + "paper/", response={202: Accepted})
def replicate_paper(request: HttpRequest, project_id: int, effort: Effort) -> dict[str, Any]:
    """The whole design of Song et al. (2020)."""
    member = enter(request, project_id, Can.RESEARCH)
    simulation = request_simulation(member=member, design=Design.of_paper(effort.runs, effort.seed))
    return {"id": simulation.pk, "job": simulation.job}


@router.get(SIMULATION, response=SimulationDetail)
def get_simulation(request: HttpRequest, project_id: int, simulation_id: int) -> Simulation:
    return get_object_or_404(simulations_of(enter(request, project_id, Can.RESEARCH)), pk=simulation_id)


@router.get(SIMULATION + "chart/")
def get_simulation_chart(
    request: HttpRequest, project_id: int, simulation_id: int, kind: ChartKind, format: ChartFormat = "svg"
) -> HttpResponse:
    from assay.charts.simulation import simulation_chart

    if not (result := get_simulation(request, project_id, simulation_id).result):
        raise InputError("The simulation has no result yet.")
    return chart_response(simulation_chart(result, kind), f"simulation {simulation_id} {kind}", format)
