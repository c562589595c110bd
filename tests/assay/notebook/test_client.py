"""When the client asks again. tests/browser/test_notebooks.py runs it against a real server."""

import io
from functools import partial

import httpx
import pandas as pd
import pytest

from assay.notebook import AssayError, Client

JOB = {"title": "Scoring", "finished_at": "now", "status": "failed", "error": "The job ran."}


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr("time.sleep", (taken := []).append)
    return taken


@pytest.fixture
def refusing(monkeypatch, pauses):
    """A client whose server refuses so many times, and the bodies that the server has received."""

    def connect(status, times, retry_after="7"):
        bodies = []

        def answer(request):
            bodies.append(request.content)
            if len(bodies) > times:
                return httpx.Response(202, json={"job": JOB})
            headers = {"Retry-After": retry_after} if retry_after else {}
            return httpx.Response(status, headers=headers, json={"detail": "Not now."})

        monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=httpx.MockTransport(answer)))
        return Client(1, url="http://127.0.0.1", token="secret"), bodies

    return connect


@pytest.mark.parametrize(("method", "status"), [("GET", 429), ("GET", 503), ("POST", 429)])
def test_it_waits_as_long_as_it_is_told(refusing, pauses, method, status):
    client, _ = refusing(status, times=2)
    assert client.request(method, "rounds/").is_success
    assert pauses == [7, 7]


def test_an_upload_is_sent_again_whole(refusing):
    client, bodies = refusing(503, times=1)
    with pytest.raises(AssayError, match="The job ran"):
        client.upload(pd.DataFrame({"unit": ["a"], "tone": [1]}))
    assert len(bodies[0]) == len(bodies[1])
    assert b"PAR1" in bodies[1]


@pytest.mark.parametrize(
    ("method", "status", "retry_after", "options"),
    [
        ("POST", 503, "7", {"json": {"units": 50}}),
        ("POST", 429, "7", {"content": io.BytesIO(b"id,text")}),
        ("GET", 503, None, {}),
        ("GET", 507, "7", {}),
    ],
)
def test_what_is_not_sent_again(refusing, method, status, retry_after, options):
    client, bodies = refusing(status, times=1, retry_after=retry_after)
    with pytest.raises(AssayError, match="Not now"):
        client.request(method, "rounds/", **options)
    assert len(bodies) == 1


def test_it_gives_up_after_two_minutes(refusing, pauses):
    client, _ = refusing(429, times=99, retry_after="50")
    with pytest.raises(AssayError, match="Not now"):
        client.items("runs")
    assert pauses == [50, 50]
