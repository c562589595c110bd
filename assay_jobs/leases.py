"""Upkeep of the job table. A running job's worker renews its lease; one that runs out was interrupted."""

from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from assay_jobs.models import Job, Status, Worker
from assay_jobs.running import Attempt

MAX_ATTEMPTS = 3
KEEP_HOUSEKEEPING = timedelta(minutes=10)
INTERRUPTED = (
    f"The job was interrupted {MAX_ATTEMPTS} times. The server may have been restarted, "
    "or may have too little memory for it."
)


def renew(attempt: Attempt) -> None:
    attempt.row.update(lease_until=timezone.now() + settings.JOB_LEASE)


def give_up(attempt: Attempt) -> None:
    """End the lease now, so that the next worker need not wait for it."""
    attempt.row.update(lease_until=timezone.now())


def recover_expired() -> None:
    expired = Job.objects.filter(status=Status.RUNNING, lease_until__lt=timezone.now())
    with transaction.atomic():
        # A locked row is being written by its own task, which is therefore alive.
        for job in expired.select_for_update(skip_locked=True):
            attempt = Attempt(job)
            if job.cancel_requested:
                attempt.finish(Status.CANCELLED)
            elif job.attempts >= MAX_ATTEMPTS:
                attempt.finish(Status.FAILED, error=INTERRUPTED)
            else:
                attempt.row.update(status=Status.QUEUED, lease_until=None, progress=0, message="")


def delete_old_housekeeping() -> None:
    Job.objects.filter(housekeeping=True, finished_at__lt=timezone.now() - KEEP_HOUSEKEEPING).delete()


def record_worker(lanes: Iterable[str]) -> None:
    seen = [Worker(lane=lane, seen_at=timezone.now()) for lane in lanes]
    Worker.objects.bulk_create(seen, update_conflicts=True, unique_fields=["lane"], update_fields=["seen_at"])


def served_lanes() -> set[str]:
    recent = Worker.objects.filter(seen_at__gt=timezone.now() - settings.JOB_LEASE)
    return set(recent.values_list("lane", flat=True))
