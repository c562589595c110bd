import socket
from contextlib import suppress
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import InterfaceError, connection
from kombu.exceptions import OperationalError

from annotation.models import Project
from assay_jobs import worker
from assay_jobs.leases import record_worker
from assay_jobs.queue import enqueue
from assay_jobs.registry import LANES
from assay_jobs.running import run_jobs
from assay_site import health
from tests.assay_jobs.sample_app.tasks import sample_tidy

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def long_after_start(monkeypatch):
    monkeypatch.setattr(health, "STARTED", float("-inf"))


def test_every_lane_needs_a_worker_that_was_seen_lately(client, settings):
    record_worker(["quick"])
    response = client.get("/healthz")
    assert (response.status_code, response.json()["worker"]) == (503, "down")
    record_worker(LANES)
    assert client.get("/healthz").status_code == 200
    settings.JOB_LEASE = timedelta(0)
    assert client.get("/healthz").status_code == 503


@pytest.fixture
def broker_down(settings, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.REDIS_URL = f"redis://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("CELERY_BROKER_WRITE_URL", settings.REDIS_URL)
        yield


def test_a_broker_that_is_down_is_named(client, broker_down):
    record_worker(LANES)
    response = client.get("/healthz")
    assert response.status_code == 503
    assert response.json() == {"status": "down", "database": "ok", "broker": "down", "worker": "ok"}


def test_a_connection_that_breaks_while_a_response_is_filled_in_gives_503(study, api, monkeypatch):
    def break_connection(_):
        monkeypatch.setattr(connection, "errors_occurred", True)
        monkeypatch.setattr(connection, "is_usable", lambda: False)
        raise InterfaceError("the connection is closed")

    path, client = study.api(""), api(study.owner)
    monkeypatch.setattr(Project, "name", property(break_connection, lambda *_: None))
    assert client.get(path).status_code == 503


def stops_of_idle_worker(monkeypatch, seconds):
    lane_worker, stops = worker.LaneWorker(LANES), []
    for now in seconds:
        monkeypatch.setattr(worker, "time", SimpleNamespace(monotonic=lambda now=now: now))
        monkeypatch.setattr(lane_worker, "stop", lambda now=now: stops.append(now))
        with suppress(OperationalError):
            lane_worker.stop_if_stalled()
    return stops


def test_an_idle_worker_that_takes_no_job_makes_way_for_another(db, monkeypatch):
    enqueue(sample_tidy.given(), title="Later", delay=600)
    assert stops_of_idle_worker(monkeypatch, [100, 200]) == []
    enqueue(sample_tidy.given(), title="Tidy")
    assert stops_of_idle_worker(monkeypatch, [100, 120, 131]) == [131]


def test_a_worker_waits_for_a_broker_that_is_down(broker_down, monkeypatch):
    enqueue(sample_tidy.given(), title="Tidy")
    assert stops_of_idle_worker(monkeypatch, [100, 200]) == []


def test_a_job_is_kept_while_the_broker_is_down(broker_down, django_capture_on_commit_callbacks, caplog):
    with django_capture_on_commit_callbacks(execute=True):
        job = enqueue(sample_tidy.given(), title="Tidy")
    assert "waits for the broker" in caplog.text
    assert run_jobs() == [job]
