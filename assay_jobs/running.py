"""One attempt at a job: claiming it, running its task, and recording how it ended."""

import logging
import time
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from pydantic import validate_call
from pydantic_core import to_jsonable_python

from assay.errors import InputError
from assay_jobs.faults import DISK_FULL, database_is_away, disk_is_full
from assay_jobs.models import UNFINISHED, Job, Status
from assay_jobs.registry import all_tasks

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_REPORTS = 0.25
UNEXPECTED = "Something went wrong on the server. Its log has the details."


class JobCancelledError(Exception):
    """Raised inside a task whose job was cancelled, or handed to another worker."""


@dataclass
class Attempt:
    job: Job
    next_report: float = 0

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt holds it."""
        return Job.objects.filter(pk=self.job.pk, status=Status.RUNNING, attempts=self.job.attempts)

    def finish(self, status: Status, **fields: Any) -> None:
        self.row.update(status=status, message="", lease_until=None, finished_at=timezone.now(), **fields)


_attempt: ContextVar[Attempt] = ContextVar("attempt")


def current_job() -> Job:
    """The job that the calling task is running for."""
    return _attempt.get().job


def holds_job() -> bool:
    """False once the calling task's job was handed to another worker, whose rows must be left alone."""
    return _attempt.get().row.exists()


def report_progress(fraction: float, message: str = "") -> None:
    """Show how far the job is, and stop it if it was cancelled. Cheap, and does nothing outside a job."""
    attempt = _attempt.get(None)
    if attempt is None or time.monotonic() < attempt.next_report:
        return
    attempt.next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS
    wanted = attempt.row.filter(cancel_requested=False)
    if not wanted.update(progress=min(max(fraction, 0), 1), message=message or F("message")):
        raise JobCancelledError


def runnable() -> QuerySet[Job]:
    """Queued jobs whose turn it is among those with their exclusive key, oldest first."""
    ahead = Job.objects.filter(
        Q(pk__lt=OuterRef("pk")) | Q(status=Status.RUNNING),
        status__in=UNFINISHED,
        exclusive=OuterRef("exclusive"),
    )
    return Job.objects.filter(Q(exclusive="") | ~Exists(ahead), status=Status.QUEUED).order_by("pk")


def claim(job_id: int) -> Attempt | None:
    """Take a queued job, unless another worker has it or its exclusive key is in use."""
    now = timezone.now()
    try:
        with transaction.atomic():
            claimed = (
                runnable()
                .filter(pk=job_id)
                .update(
                    status=Status.RUNNING,
                    attempts=F("attempts") + 1,
                    started_at=now,
                    lease_until=now + settings.JOB_LEASE,
                )
            )
            return Attempt(Job.objects.get(pk=job_id)) if claimed else None
    except IntegrityError:
        return None


def run(attempt: Attempt, *, raise_unexpected: bool = False) -> None:
    job = attempt.job
    token = _attempt.set(attempt)
    try:
        result = validate_call(all_tasks()[job.kind].function)(**job.params)
        attempt.finish(Status.DONE, progress=1, result=to_jsonable_python(result, inf_nan_mode="null"))
    except JobCancelledError:
        attempt.finish(Status.CANCELLED)
    except InputError as error:
        attempt.finish(Status.FAILED, error=str(error).replace("\0", ""))  # PostgreSQL stores no NUL
    except Exception as error:
        if raise_unexpected:
            raise
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        if disk_is_full(error):
            attempt.finish(Status.FAILED, error=DISK_FULL)
        elif not database_is_away(error):
            attempt.finish(Status.FAILED, error=UNEXPECTED)
        # Otherwise the database was away or busy: the lease runs out, and the job is tried again.
    finally:
        _attempt.reset(token)


def run_jobs() -> list[Job]:
    """Run every queued job in this process, and the jobs that those queue, ignoring delays.

    For tests and for building the demo, so an error other than InputError is raised.
    """
    finished = []
    queued = runnable().values_list("pk", flat=True)
    while attempt := next(filter(None, map(claim, queued.all())), None):
        run(attempt, raise_unexpected=True)
        finished.append(attempt.job.pk)
    return list(Job.objects.filter(pk__in=finished).order_by("pk"))
