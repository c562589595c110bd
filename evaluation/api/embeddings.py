"""For researchers only: a model that is trained on a group gives hidden metadata away."""

from datetime import datetime
from typing import Any, Literal

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate

from annotation.access import Can, enter
from annotation.api.downloads import SELF_CONTAINED, ChartFormat, attachment, chart_response, file_name
from annotation.api.jobs import JobOut
from annotation.api.uploads import receive, takes_file
from annotation.models import Member
from assay.analogies.misses import Miss
from assay.analogies.options import Training
from assay.analogies.questions import MAX_BYTES
from assay.analogies.results import ModelComparison, Outcome
from assay.errors import InputError
from assay.formatting import counted
from assay_jobs.queue import enqueue
from assay_jobs.registry import Call
from evaluation.api.reports import FILES
from evaluation.embeddings import storing
from evaluation.embeddings.checking import chosen
from evaluation.embeddings.misses import misses
from evaluation.embeddings.options import MissChoice, NewAnalogySet, NewCheck, NewTraining, NewVectors
from evaluation.embeddings.training import check_training
from evaluation.models import AnalogyCheck, AnalogySet, Embedding
from evaluation.tasks.embeddings import check_analogies, store_vectors, train_vectors

router = Router(tags=["Embeddings"])
EMBEDDINGS = "/projects/{int:project_id}/embeddings/"
SETS = "/projects/{int:project_id}/analogy-sets/"
CHECKS = "/projects/{int:project_id}/analogy-checks/"
CHECK = CHECKS + "{int:check_id}/"


class Underway(Schema):
    """Ask `job.url` until its status is done or failed. Its result names what was made."""

    job: JobOut


class EmbeddingOut(Schema):
    id: int
    name: str
    words: int
    dimensions: int
    tokens: int | None
    origin: str
    training: Training | None
    created_at: datetime


class AnalogySetOut(Schema):
    id: int
    name: str
    questions: int = Field(validation_alias="size")
    created_at: datetime


class AnalogyCheckOut(Schema):
    id: int
    name: str
    analogy_set: int = Field(validation_alias="analogy_set_id")
    outcome: Outcome
    created_at: datetime


class AnalogyCheckDetail(AnalogyCheckOut):
    figures: ModelComparison


def _start(member: Member, call: Call, title: str) -> dict[str, Any]:
    project = member.project_id
    # One at a time, so that two models cannot take one name.
    return {
        "job": enqueue(
            call, title=title, project_id=project, user=member.user, exclusive=f"vectors:{project}"
        )
    }


def _check(request: HttpRequest, project_id: int, check_id: int) -> AnalogyCheck:
    return get_object_or_404(enter(request, project_id, Can.RESEARCH).project.analogy_checks, pk=check_id)


@router.get(EMBEDDINGS, response=list[EmbeddingOut])
@paginate
def list_embeddings(request: HttpRequest, project_id: int) -> QuerySet[Embedding]:
    return enter(request, project_id, Can.RESEARCH).project.embeddings.order_by("pk")


@router.post(EMBEDDINGS, response={202: Underway}, openapi_extra=takes_file(NewVectors))
def upload_vectors(request: HttpRequest, project_id: int) -> dict[str, Any]:
    """word2vec text or binary, GloVe or fastText .vec, gzipped or not. The job's result has `embeddings`."""
    member = enter(request, project_id, Can.RESEARCH)
    upload, options = receive(request, project_id, NewVectors)
    call = store_vectors.given(member_id=member.pk, upload=upload, options=options)
    return _start(member, call, f"Reading “{upload.name:.150}”")


@router.post(EMBEDDINGS + "training/", response={202: Underway})
def train_embeddings(request: HttpRequest, project_id: int, options: NewTraining) -> dict[str, Any]:
    """A Word2Vec model for each value of a metadata column. The job's result has `embeddings`."""
    member = enter(request, project_id, Can.RESEARCH)
    check_training(member.project, options)
    call = train_vectors.given(member_id=member.pk, options=options)
    return _start(member, call, f"Training by “{options.column:.150}”")


@router.get(EMBEDDINGS + "{int:embedding_id}/file/")
def download_vectors(
    request: HttpRequest, project_id: int, embedding_id: int, repetition: int = 1
) -> FileResponse:
    """As it was uploaded. A trained model has a word2vec binary file, or repetition, for each seed."""
    embedding = get_object_or_404(
        enter(request, project_id, Can.RESEARCH).project.embeddings, pk=embedding_id
    )
    files = list(embedding.files.all())
    if not 1 <= repetition <= len(files):
        raise InputError(f"This model has {counted(len(files), 'repetition')}.")
    stored = files[repetition - 1]
    name = file_name(embedding.name + f" {repetition}" * (len(files) > 1), stored.extension)
    return FileResponse(
        stored.file.open(), content_type="application/octet-stream", as_attachment=True, filename=name
    )


@router.delete(EMBEDDINGS + "{int:embedding_id}/", response={204: None})
def delete_embedding(request: HttpRequest, project_id: int, embedding_id: int) -> None:
    """Frees its files. Checks of it stay."""
    member = enter(request, project_id, Can.RESEARCH)
    storing.delete_embedding(member, get_object_or_404(member.project.embeddings, pk=embedding_id))


@router.get(SETS, response=list[AnalogySetOut])
@paginate
def list_analogy_sets(request: HttpRequest, project_id: int) -> QuerySet[AnalogySet]:
    return enter(request, project_id, Can.RESEARCH).project.analogy_sets.defer("text").order_by("pk")


@router.post(SETS, response={201: AnalogySetOut}, openapi_extra=takes_file(NewAnalogySet))
def upload_analogy_set(request: HttpRequest, project_id: int) -> AnalogySet:
    """Four words a line, under lines such as `: capitals` that name the sections."""
    member = enter(request, project_id, Can.RESEARCH)
    upload, options = receive(request, project_id, NewAnalogySet)
    with default_storage.open(upload.path) as file:
        content = file.read(MAX_BYTES + 1)
    upload.delete()
    return storing.add_analogy_set(member, content, upload.name, options)


@router.get(SETS + "{int:set_id}/file/")
def download_analogy_set(request: HttpRequest, project_id: int, set_id: int) -> HttpResponse:
    found = get_object_or_404(enter(request, project_id, Can.RESEARCH).project.analogy_sets, pk=set_id)
    return HttpResponse(
        found.text, content_type="text/plain; charset=utf-8", headers=attachment(found.name, "txt")
    )


@router.delete(SETS + "{int:set_id}/", response={204: None})
def delete_analogy_set(request: HttpRequest, project_id: int, set_id: int) -> None:
    """Only one that no check uses."""
    member = enter(request, project_id, Can.RESEARCH)
    storing.delete_analogy_set(member, get_object_or_404(member.project.analogy_sets, pk=set_id))


@router.get(CHECKS, response=list[AnalogyCheckOut])
@paginate
def list_analogy_checks(request: HttpRequest, project_id: int) -> QuerySet[AnalogyCheck]:
    return enter(request, project_id, Can.RESEARCH).project.analogy_checks.defer("figure_data").order_by("pk")


@router.post(CHECKS, response={202: Underway})
def start_analogy_check(request: HttpRequest, project_id: int, options: NewCheck) -> dict[str, Any]:
    """Score one model, or compare several. The job's result has `check_url`."""
    member = enter(request, project_id, Can.RESEARCH)
    embeddings, _ = chosen(member, options)
    call = check_analogies.given(member_id=member.pk, options=options)
    return _start(member, call, f"Checking {counted(len(embeddings), 'model')}")


@router.get(CHECK, response=AnalogyCheckDetail)
def get_analogy_check(request: HttpRequest, project_id: int, check_id: int) -> AnalogyCheck:
    return _check(request, project_id, check_id)


@router.delete(CHECK, response={204: None})
def delete_analogy_check(request: HttpRequest, project_id: int, check_id: int) -> None:
    member = enter(request, project_id, Can.RESEARCH)
    storing.delete_check(member, get_object_or_404(member.project.analogy_checks, pk=check_id))


@router.get(CHECK + "misses/", response=list[Miss])
@paginate
def list_misses(
    request: HttpRequest, project_id: int, check_id: int, choice: Query[MissChoice]
) -> list[Miss]:
    return misses(_check(request, project_id, check_id), choice)


@router.get(CHECK + "chart/")
def get_analogy_chart(
    request: HttpRequest, project_id: int, check_id: int, format: ChartFormat = "svg"
) -> HttpResponse:
    from assay.charts.analogies import sections_chart

    check = _check(request, project_id, check_id)
    return chart_response(sections_chart(check.figures), f"{check.name:.80} analogies", format)


@router.get(CHECK + "report/")
def download_analogy_report(
    request: HttpRequest, project_id: int, check_id: int, format: Literal["html", "docx", "tex"] = "html"
) -> HttpResponse:
    """This check as the project's report has it. It needs no gold set."""
    from evaluation.reports.embeddings import check_document
    from evaluation.reports.writing import RENDERERS

    check = _check(request, project_id, check_id)
    headers = attachment(f"{check.name:.80} analogies", format) | {"Content-Security-Policy": SELF_CONTAINED}
    return HttpResponse(
        RENDERERS[format](check_document(check)), content_type=FILES[format][1], headers=headers
    )
