from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Field, Router, Schema

from annotation.access import Can, enter, user_of
from annotation.api.downloads import BINARY, file_name, gives_file
from annotation.api.jobs import Accepted, JobOut
from annotation.api.uploads import receive
from annotation.log import record
from annotation.projects import require_may_create_projects
from assay.inputs import Input, Name
from assay_jobs.models import Job, Status
from evaluation.archive.requests import request_archive, request_restore
from evaluation.tasks.archive import archive_path, restore_project_archive

router = Router(tags=["Project archives"])

# The folder of uploads that belong to no project yet.
_NO_PROJECT = 0
_ZIP = {"application/zip": {"schema": BINARY}}
_FORM = {"type": "object", "properties": {"file": BINARY, "name": {"type": "string"}}, "required": ["file"]}


class Restoring(Input):
    name: Name | None = Field(default=None, description="By default, the name in the archive.")


class RestoreJobOut(JobOut):
    @staticmethod
    def resolve_url(job: Job) -> str:
        return reverse("api:get_restore", args=[job.pk])


class RestoreAccepted(Schema):
    job: RestoreJobOut


@router.post("/projects/{int:project_id}/archives/", response={202: Accepted})
def create_archive(request: HttpRequest, project_id: int) -> dict[str, Any]:
    """The whole study as one zip. The finished job's `result.url` downloads it."""
    job = request_archive(enter(request, project_id, Can.SEE_ANSWERS, even_archived=True))
    return {"id": job.pk, "job": job}


@router.get(
    "/projects/{int:project_id}/archives/{int:archive_id}/",
    openapi_extra=gives_file("The archive.", _ZIP),
)
def download_archive(request: HttpRequest, project_id: int, archive_id: int) -> FileResponse:
    """Only a project's newest archive is kept."""
    member = enter(request, project_id, Can.SEE_ANSWERS)
    job = get_object_or_404(Job, project_id=project_id, pk=archive_id, status=Status.DONE)
    if not default_storage.exists(path := archive_path(project_id, job.pk)):
        raise Http404
    record(member, "exported", "Downloaded an archive of the whole project.")
    name = file_name(f"{member.project.name} {job.created_at:%Y-%m-%d}", "zip")
    return FileResponse(
        default_storage.open(path), content_type="application/zip", as_attachment=True, filename=name
    )


@router.post(
    "/restores/",
    response={202: RestoreAccepted},
    openapi_extra={
        "requestBody": {"required": True, "content": _ZIP | {"multipart/form-data": {"schema": _FORM}}}
    },
)
def restore_archive(request: HttpRequest) -> dict[str, Job]:
    """A new project from an archive, with you as its owner. The finished job's `result.project` is its id."""
    user = user_of(request)
    require_may_create_projects(user)
    upload, options = receive(request, _NO_PROJECT, Restoring)
    return {"job": request_restore(user=user, upload=upload, name=options.name)}


@router.get("/restores/{int:job_id}/", response=RestoreJobOut)
def get_restore(request: HttpRequest, job_id: int) -> Job:
    return get_object_or_404(Job, pk=job_id, kind=restore_project_archive.kind, created_by=user_of(request))
