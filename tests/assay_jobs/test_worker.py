"""Real worker processes on the test database: embedded, or on Redis when REDIS_URL is set."""

import os
import signal
import time
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import pytest
from django.db import connection

from assay.figures import Estimate
from assay_jobs.models import Status
from assay_jobs.queue import cancel, enqueue
from assay_jobs.registry import LANES
from assay_jobs.supervisor import supervised_worker
from tests.assay_jobs.sample_app import tasks
from tests.servers import ROOT, database_url, wait_until
from tests.services import Redis, running

pytestmark = pytest.mark.django_db(transaction=True)

LEASE = timedelta(seconds=3)


@pytest.fixture
def workers(monkeypatch):
    name = connection.settings_dict["NAME"]
    url = f"sqlite:///{name}" if connection.vendor == "sqlite" else database_url(name)
    monkeypatch.setenv("DATABASE_URL", url)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.assay_jobs.sample_app.settings")
    monkeypatch.setenv("ASSAY_JOB_LEASE_SECONDS", str(LEASE.total_seconds()))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    @contextmanager
    def started():
        with ExitStack() as stack:
            for lanes in [[lane] for lane in LANES] if os.environ.get("REDIS_URL") else [LANES]:
                stack.enter_context(supervised_worker(lanes))
            yield

    return started


def watch(job, condition):
    wait_until(lambda: job.refresh_from_db() or condition(job), f"a change in {job.title}")
    return job


def start_waiting(path):
    return watch(enqueue(tasks.sample_wait.given(until=path), title="Wait"), lambda job: job.message)


def finished(job):
    return watch(job, lambda job: job.finished)


def test_a_long_job_keeps_its_lease_lets_quick_ones_pass_and_can_be_cancelled(workers, tmp_path):
    with workers():
        long = start_waiting(tmp_path / "never")
        next_long = enqueue(tasks.sample_count.given(steps=1), title="Count")
        quick = enqueue(tasks.sample_double.given(estimate=Estimate(value=2)), title="Double", delay=1)
        assert finished(quick).result["value"] == 4
        assert quick.started_at >= quick.due_at

        watch(long, lambda job: job.lease_until > job.started_at + 2 * LEASE)
        next_long.refresh_from_db()
        assert (long.attempts, long.progress, next_long.status) == (1, 0.5, Status.QUEUED)

        cancel(long)
        assert finished(long).status == Status.CANCELLED
        assert finished(next_long).status == Status.DONE


def test_a_job_survives_kill_9_and_a_shutdown_of_its_worker(workers, tmp_path):
    with workers():
        job = start_waiting(tmp_path / "go")
        os.kill(int(job.message), signal.SIGKILL)
        replacement = int(watch(job, lambda job: job.attempts == 2 and job.message).message)
    with pytest.raises(ProcessLookupError):
        os.kill(replacement, 0)

    (tmp_path / "go").touch()
    with workers():
        assert (finished(job).status, job.result) == (Status.DONE, 3)


@pytest.mark.thorough
def test_a_worker_takes_the_next_job_after_redis_died_during_one(workers, monkeypatch, tmp_path):
    with running(Redis) as redis:
        monkeypatch.setenv("REDIS_URL", redis.url)
        with workers():
            first = start_waiting(tmp_path / "go")
            worker = first.message
            redis.stop(signal.SIGKILL)
            (tmp_path / "go").touch()
            finished(first)
            time.sleep(1)  # for the acknowledgement, which follows the job, to fail
            redis.start()
            assert start_waiting(tmp_path / "never").message == worker
