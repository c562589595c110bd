from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Body, Router, Schema
from ninja.pagination import paginate
from pydantic import Field

from annotation.access import Can, enter
from annotation.api.jobs import Accepted, JobOut
from annotation.api.uploads import receive, takes_table
from annotation.imports import requests
from annotation.imports.kinds import Report, importer_for
from annotation.imports.options import CodingsOptions, UnitsOptions
from annotation.imports.preview import Preview, preview_import
from annotation.models import Import, Member
from assay.tables import ReadOptions

router = Router(tags=["Imports"])

_ONE = "/projects/{int:project_id}/imports/{int:import_id}/"


class ImportOut(Schema):
    id: int
    kind: str
    file_name: str = Field(alias="upload.name")
    status: str = Field(description="preview, or the status of its job.")
    options: dict[str, Any] = Field(description="What was chosen. The rest is guessed.")
    job: JobOut | None
    report: Report | None
    created_at: datetime


def import_in_one_call(request: HttpRequest, project_id: int, kind: str) -> Import:
    """The body of an endpoint that answers 202 with `Accepted`."""
    importer = importer_for(kind)
    member = enter(request, project_id, importer.can)
    upload, options = receive(request, project_id, importer.options)
    return requests.import_now(member=member, kind=kind, upload=upload, options=options)


@router.post(
    "/projects/{int:project_id}/imports/units/",
    response={202: Accepted},
    openapi_extra=takes_table(UnitsOptions),
)
def import_units(request: HttpRequest, project_id: int) -> Import:
    """Add texts, or add texts and metadata to units that exist. The job's result is the report."""
    return import_in_one_call(request, project_id, "units")


@router.post(
    "/projects/{int:project_id}/imports/codings/",
    response={202: Accepted},
    openapi_extra=takes_table(CodingsOptions),
)
def import_codings(request: HttpRequest, project_id: int) -> Import:
    """Add codings as a closed round. The job's result names the round under `rounds`."""
    return import_in_one_call(request, project_id, "codings")


@router.post(
    "/projects/{int:project_id}/imports/", response={201: ImportOut}, openapi_extra=takes_table(ReadOptions)
)
def upload_for_preview(request: HttpRequest, project_id: int, kind: str) -> Import:
    """Store a file without importing it. It takes the options of its `kind`: units, codings or gold."""
    importer = importer_for(kind)
    member = enter(request, project_id, importer.can)
    upload, options = receive(request, project_id, importer.options, besides={"kind"})
    return requests.create_import(member=member, kind=kind, upload=upload, options=options)


@router.get("/projects/{int:project_id}/imports/", response=list[ImportOut])
@paginate
def list_imports(request: HttpRequest, project_id: int) -> QuerySet[Import]:
    return requests.visible_imports(enter(request, project_id, Can.RESEARCH))


@router.get(_ONE, response=ImportOut)
def get_import(request: HttpRequest, project_id: int, import_id: int) -> Import:
    return _open(request, project_id, import_id)[1]


@router.get(f"{_ONE}preview/", response=Preview)
def get_import_preview(request: HttpRequest, project_id: int, import_id: int) -> Preview:
    """The first rows, the guesses, and what the import would make or why it would be refused."""
    member, source = _open(request, project_id, import_id)
    return preview_import(member=member, source=source)


@router.patch(f"{_ONE}options/", response=ImportOut)
def change_import_options(
    request: HttpRequest, project_id: int, import_id: int, changes: Body[dict[str, Any]]
) -> Import:
    """Correct guesses before the import starts, or after it failed. Null has an option guessed again."""
    return requests.change_options(source=_open(request, project_id, import_id)[1], changes=changes)


@router.post(f"{_ONE}start/", response={202: Accepted})
def start_import(request: HttpRequest, project_id: int, import_id: int) -> Import:
    member, source = _open(request, project_id, import_id)
    return requests.start_import(member=member, source=source)


@router.delete(_ONE, response={204: None})
def discard_import(request: HttpRequest, project_id: int, import_id: int) -> None:
    """Delete a file that was not imported."""
    requests.discard_import(source=_open(request, project_id, import_id)[1])


@router.post(f"{_ONE}undo/", response={202: Accepted})
def undo_import(request: HttpRequest, project_id: int, import_id: int) -> dict[str, object]:
    """Delete all that the latest complete import made. Refused once anything else rests on it."""
    member, source = _open(request, project_id, import_id)
    return {"id": source.pk, "job": requests.request_undoing(member=member, source=source)}


def _open(request: HttpRequest, project_id: int, import_id: int) -> tuple[Member, Import]:
    member = enter(request, project_id, Can.RESEARCH)
    return member, requests.find_import(member, import_id)
