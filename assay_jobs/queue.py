"""Putting jobs in the queue and taking them out."""

from datetime import timedelta
from functools import partial

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from assay_jobs.models import Job, Status
from assay_jobs.registry import Call


def enqueue(
    call: Call,
    *,
    title: str,
    project_id: int | None = None,
    user: User | None = None,
    key: str = "",
    exclusive: str = "",
    delay: float = 0,
) -> Job:
    """Record a job in the caller's transaction. Workers see it once that commits.

    A job with the same `key` that has not started is returned instead of a new one; with a `delay` in
    seconds, a burst of changes makes one job. Jobs that share an `exclusive` key, or else a `key`, run
    one at a time.
    """
    fields = {
        "kind": call.task.kind,
        "lane": call.task.lane,
        "housekeeping": call.task.housekeeping,
        "params": call.params,
        "title": title,
        "project_id": project_id,
        "created_by": user,
        "exclusive": exclusive or key,
        "due_at": timezone.now() + timedelta(seconds=delay),
    }
    with transaction.atomic(savepoint=False):
        if key:
            # The lock keeps a worker from starting the job before the caller's change is visible.
            waiting = Job.objects.select_for_update()
            job, created = waiting.get_or_create(key=key, status=Status.QUEUED, attempts=0, defaults=fields)
        else:
            job, created = Job.objects.create(**fields), True
        if created and settings.REDIS_URL and not delay:
            from assay_jobs.celery import send

            transaction.on_commit(partial(send, job))
    return job


def cancel(job: Job) -> None:
    """Cancel a queued job now, and a running one when it next reports progress."""
    row = Job.objects.filter(pk=job.pk)
    row.filter(status=Status.QUEUED).update(status=Status.CANCELLED, finished_at=timezone.now())
    row.filter(status=Status.RUNNING).update(cancel_requested=True)
    job.refresh_from_db()
