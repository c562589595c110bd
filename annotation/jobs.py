"""A project's jobs: which of them a member sees, and where their results are."""

from typing import Any

from django.db.models import Q, QuerySet

from annotation.access import Can, blind_rounds
from annotation.models import Member
from assay_jobs.models import Job, Status
from assay_jobs.registry import Task

_MOST_ON_SHOW = 5


def result_url(project_id: int, path: str) -> str:
    """An endpoint's address, for a task. With `reverse`, the worker would load every view."""
    return f"/api/v1/projects/{project_id}/{path}"


def visible_jobs(member: Member) -> QuerySet[Job]:
    """Another's failed job can quote an answer, so it is only for those who may see answers."""
    jobs = Job.objects.filter(project_id=member.project_id).defer("params").order_by("-pk")
    if Can.SEE_ANSWERS.allows(member) and not blind_rounds(member).exists():
        return jobs
    return jobs.filter(Q(created_by=member.user) | Q(housekeeping=True))


def jobs_on_show(member: Member, *tasks: Task[..., Any]) -> list[Job]:
    """The latest jobs of these tasks that are under way. A failure stays until something newer is sent."""
    recent = list(visible_jobs(member).filter(kind__in=[task.kind for task in tasks])[:_MOST_ON_SHOW])
    return [job for job in recent if not job.finished or (job.status == Status.FAILED and job is recent[0])]
