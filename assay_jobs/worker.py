"""A worker process: a Celery worker for some lanes, and the threads that keep the job table true."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone

from assay_jobs import leases
from assay_jobs.celery import app, check_broker, queue_name, send
from assay_jobs.models import Job, Status
from assay_jobs.registry import all_tasks
from assay_jobs.running import Attempt, claim, run, runnable

logger = logging.getLogger(__name__)

BEATS_PER_LEASE = 5
SECONDS_AFTER_ERROR = 2
SECONDS_STALLED = 30


class LaneWorker:
    """Runs one job at a time in each of its lanes."""

    def __init__(self, lanes: Sequence[str]) -> None:
        self.busy = {lane: threading.Lock() for lane in lanes}
        self.attempts: dict[str, Attempt] = {}
        self.lane_freed = threading.Event()
        # The job that waits although this worker has nothing to do, and since when.
        self.passed_over: tuple[int | None, float] = None, 0

    def start(self) -> None:
        for kind, task in all_tasks().items():
            app.task(name=kind)(self.celery_task(task.lane))
        # Redis brings new jobs at once, and the table is read only for delayed and recovered ones.
        poll_seconds = 0.5 if settings.REDIS_URL else 0.05
        beat_seconds = settings.JOB_LEASE.total_seconds() / BEATS_PER_LEASE
        for target in (
            partial(repeat, self.dispatch, poll_seconds, self.lane_freed),
            partial(repeat, self.beat, beat_seconds, threading.Event()),
            partial(repeat, self.stop_if_stalled, SECONDS_STALLED / 6, threading.Event()),
            self.stop_with_parent,
        ):
            threading.Thread(target=target, daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=self.stop).start())
        app.WorkController(
            queues=[queue_name(lane) for lane in self.busy],
            pool_cls="threads" if len(self.busy) > 1 else "solo",
            concurrency=len(self.busy),
            without_heartbeat=True,
            without_mingle=True,
            without_gossip=True,
        ).start()

    def celery_task(self, lane: str) -> Callable[[int], None]:
        def run_job(job_id: int) -> None:
            # A message for a busy lane is dropped. Its job is still queued, and is sent again.
            if not self.busy[lane].acquire(blocking=False):
                return
            try:
                close_old_connections()
                if attempt := claim(job_id):
                    self.attempts[lane] = attempt
                    run(attempt)
            finally:
                ran = self.attempts.pop(lane, None)
                self.busy[lane].release()
                if ran:
                    self.lane_freed.set()

        return run_job

    def dispatch(self) -> None:
        """Send the next job of each idle lane to the broker."""
        idle = [lane for lane, lock in self.busy.items() if not lock.locked()]
        if idle and Job.objects.filter(status=Status.QUEUED).exists():
            for lane in idle:
                if job := next_due([lane]):
                    send(job)

    def beat(self) -> None:
        for attempt in list(self.attempts.values()):
            leases.renew(attempt)
        leases.record_worker(self.busy)
        leases.recover_expired()
        leases.delete_old_housekeeping()

    def stop_if_stalled(self) -> None:
        """The heartbeat goes on even if Celery has stopped listening. The parent starts another worker."""
        (before, since), self.passed_over = self.passed_over, (None, 0)
        if self.attempts or not (job := next_due(self.busy)):
            return
        check_broker()
        self.passed_over = job.pk, since if job.pk == before else time.monotonic()
        if time.monotonic() - self.passed_over[1] > SECONDS_STALLED:
            logger.error("Job %s has waited %s s for this idle worker.", job.pk, SECONDS_STALLED)
            self.stop()

    def stop_with_parent(self) -> None:
        os.read(sys.stdin.fileno(), 1)
        self.stop()

    def stop(self) -> None:
        """End at once: tasks are idempotent, so waiting for them gains nothing."""
        try:
            for attempt in list(self.attempts.values()):
                leases.give_up(attempt)
        finally:
            os._exit(0)


def next_due(lanes: Iterable[str]) -> Job | None:
    return runnable().filter(lane__in=list(lanes), due_at__lte=timezone.now()).defer("params").first()


def repeat(step: Callable[[], None], seconds: float, wake: threading.Event) -> None:
    """Repeat a step for good, outliving restarts of the database and the broker."""
    while True:
        wake.clear()
        try:
            step()
        except Exception as error:
            logger.warning("The worker could not %s, and will try again: %s", step.__name__, error)
            close_old_connections()
            wake.wait(SECONDS_AFTER_ERROR)
        else:
            wake.wait(seconds)
