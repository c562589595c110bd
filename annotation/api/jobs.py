from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Router, Schema
from ninja.pagination import paginate

from annotation.access import Can, enter
from annotation.jobs import visible_jobs
from assay_jobs.faults import DISK_FULL, has_room
from assay_jobs.models import Job, Status
from assay_jobs.queue import cancel

router = Router(tags=["Jobs"])


class JobOut(Schema):
    id: int
    url: str
    kind: str
    title: str
    status: Status
    progress: float
    message: str
    error: str
    result: dict[str, Any] | None
    created_at: datetime
    finished_at: datetime | None

    @staticmethod
    def resolve_message(job: Job) -> str:
        # On a full disk, the worker cannot even write down why the job stands still.
        return job.message if job.finished or has_room() else DISK_FULL

    @staticmethod
    def resolve_url(job: Job) -> str:
        return reverse("api:get_job", args=[job.project_id, job.pk])


class Accepted(Schema):
    """Work that goes on in the background. Ask `job.url` until its status is done or failed."""

    id: int
    job: JobOut


@router.get("/projects/{int:project_id}/jobs/", response=list[JobOut])
@paginate
def list_jobs(request: HttpRequest, project_id: int) -> QuerySet[Job]:
    """Newest first. Modellers, and researchers who are coding blind, see their own."""
    return visible_jobs(enter(request, project_id, Can.MODEL)).filter(housekeeping=False)


@router.get("/projects/{int:project_id}/jobs/{int:job_id}/", response=JobOut)
def get_job(request: HttpRequest, project_id: int, job_id: int) -> Job:
    return get_object_or_404(visible_jobs(enter(request, project_id, Can.MODEL)), pk=job_id)


@router.post("/projects/{int:project_id}/jobs/{int:job_id}/cancel/", response=JobOut)
def cancel_job(request: HttpRequest, project_id: int, job_id: int) -> Job:
    jobs = visible_jobs(enter(request, project_id, Can.MODEL))
    cancel(get_object_or_404(jobs, pk=job_id, housekeeping=False))
    return jobs.get(pk=job_id)
