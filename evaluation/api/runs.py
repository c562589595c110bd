import datetime
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from annotation.access import Can, enter, refuse_if_blind, require
from annotation.api.downloads import GIVES_TABLE, table_response
from annotation.api.jobs import Accepted
from annotation.api.samples import SampleDetail
from annotation.api.uploads import receive, takes_table
from annotation.log import record
from annotation.models import Member, Sample
from assay.errors import InputError
from assay.tables import ExportFormat
from evaluation.models import Run, Score
from evaluation.runs import requests
from evaluation.runs.options import NewRun, SampleByPredictions, Scoring

router = Router(tags=["Runs"])
RUNS = "/projects/{int:project_id}/runs/"
RUN = RUNS + "{int:run_id}/"


class ScoreReference(Schema):
    id: int
    gold_set: int = Field(validation_alias="gold_set_id")
    created_at: datetime.datetime


class RunOut(Schema):
    id: int
    name: str
    model: str
    version: str
    date: datetime.date | None
    variables: list[str]
    rows: int
    repetitions: int
    uploaded_by: str = Field(validation_alias="uploaded_by.name")
    uploaded_at: datetime.datetime
    scores: list[ScoreReference] = Field(description="Oldest first.")


class RunDetail(RunOut):
    prompt: str
    parameters: dict[str, Any]
    training_units: list[str]
    saw_examples: bool
    notes: list[str]


def _runs(member: Member) -> QuerySet[Run]:
    scores = Prefetch("scores", Score.objects.defer("figure_data", "seen").order_by("pk"))
    return member.project.runs.select_related("uploaded_by").prefetch_related(scores).order_by("pk")


@router.get(RUNS, response=list[RunOut])
@paginate
def list_runs(request: HttpRequest, project_id: int) -> QuerySet[Run]:
    return _runs(enter(request, project_id, Can.MODEL)).defer("prompt", "training_units")


@router.post(RUNS, response={202: Accepted}, openapi_extra=takes_table(NewRun))
def upload_run(request: HttpRequest, project_id: int) -> dict[str, Any]:
    """Upload predictions: a row for each unit, with its id and a column for each variable.

    The job's result has `score_url`, or null while there is no gold set. Sending the same again is safe.
    """
    member = enter(request, project_id, Can.MODEL)
    upload, options = receive(request, project_id, NewRun)
    try:
        run, job = requests.upload_run(member=member, upload=upload, options=options)
    except InputError:
        upload.delete()
        raise
    return {"id": run.pk, "job": job}


@router.get(RUN, response=RunDetail)
def get_run(request: HttpRequest, project_id: int, run_id: int) -> Run:
    return get_object_or_404(_runs(enter(request, project_id, Can.MODEL)), pk=run_id)


@router.post(RUN + "scores/", response={202: Accepted})
def score_run(request: HttpRequest, project_id: int, run_id: int, scoring: Scoring) -> dict[str, Any]:
    """Score it against another gold set, or with its values mapped, without uploading it again."""
    member = enter(request, project_id, Can.MODEL)
    run = get_object_or_404(member.project.runs, pk=run_id)
    return {"id": run.pk, "job": requests.request_score(member=member, run=run, scoring=scoring)}


@router.get(RUN + "export/", openapi_extra=GIVES_TABLE)
def export_predictions(
    request: HttpRequest, project_id: int, run_id: int, format: ExportFormat = "csv"
) -> StreamingHttpResponse:
    """The values as the model wrote them. A modeller gets their own runs only."""
    from evaluation.runs.frames import read_predictions

    member = enter(request, project_id, Can.MODEL)
    run = get_object_or_404(member.project.runs, pk=run_id)
    if run.uploaded_by_id != member.pk:
        require(member, Can.SEE_ANSWERS)
    refuse_if_blind(member)
    record(member, "exported", f"Exported the predictions of “{run.name}”.")
    return table_response(read_predictions(run, with_extras=True), f"{run.name} predictions", format)


@router.post(RUN + "samples/", response={201: SampleDetail})
def draw_sample_by_predictions(
    request: HttpRequest, project_id: int, run_id: int, wanted: SampleByPredictions
) -> Sample:
    """A sample that is stratified by this run's predictions, to reach rare categories."""
    from evaluation.runs.sampling import draw_by_predictions

    member = enter(request, project_id, Can.RESEARCH)
    return draw_by_predictions(
        member=member, run=get_object_or_404(member.project.runs, pk=run_id), wanted=wanted
    )
