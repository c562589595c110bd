import errno
import os
import time
from pathlib import Path

from django.db import OperationalError

from assay.errors import InputError
from assay.figures import Estimate
from assay_jobs.queue import enqueue
from assay_jobs.registry import task
from assay_jobs.running import current_job, report_progress

ERRORS = {
    "input": InputError("Row 3 has no id."),
    "bug": KeyError("a private detail"),
    "disk": OSError(errno.ENOSPC, "No space left on device"),
    "database": OperationalError("server closed the connection"),
}


@task(lane="quick")
def sample_double(*, estimate: Estimate) -> Estimate:
    return Estimate(value=estimate.value * 2)


@task(lane="quick", housekeeping=True)
def sample_tidy() -> None:
    pass


@task()
def sample_chain() -> int:
    return enqueue(sample_tidy.given(), title="Tidy").pk


@task()
def sample_fail(*, error: str) -> None:
    raise ERRORS[error]


@task()
def sample_count(*, steps: int) -> None:
    for step in range(steps):
        report_progress(step / steps, "Counting")


@task()
def sample_wait(*, until: Path) -> int:
    """Runs until a file exists. Its message is the worker's process id."""
    while not until.exists():
        report_progress(0.5, str(os.getpid()))
        time.sleep(0.02)
    return current_job().attempts
