import socket
from datetime import timedelta

import pytest

from assay_jobs.celery import app
from assay_jobs.leases import record_worker
from assay_jobs.registry import LANES
from assay_site import health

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


def test_a_broker_that_is_down_is_named(client, settings, monkeypatch):
    record_worker(LANES)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.REDIS_URL = f"redis://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("CELERY_BROKER_WRITE_URL", settings.REDIS_URL)
        assert app.conf.broker_write_url == settings.REDIS_URL
        response = client.get("/healthz")
    assert response.status_code == 503
    assert response.json() == {"status": "down", "database": "ok", "broker": "down", "worker": "ok"}
