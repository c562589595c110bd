from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.test import Client

from annotation.accounts import throttling
from annotation.accounts.tokens import create_token


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(time=lambda: 615.0)
    monkeypatch.setattr(throttling, "time", clock)
    cache.clear()
    return clock


def ask(token, address="192.0.2.1"):
    return Client().get(
        "/api/v1/projects/", headers={"Authorization": f"Bearer {token}"}, REMOTE_ADDR=address
    )


def token_of(member):
    return create_token(user=member.user, name="Script")[1]


def test_guessing_tokens_is_stopped_and_work_goes_on(study, signed_in, clock):
    in_use, unused = token_of(study.owner), token_of(study.modeller)
    assert ask(in_use).status_code == 200
    assert [ask(f"guess-{n}").status_code for n in range(21)] == [401] * 20 + [429]

    right_guess = ask(unused)
    assert (right_guess.status_code, right_guess["Retry-After"]) == (429, "45")
    assert right_guess.json() == ask("another guess").json()
    assert ask(in_use).status_code == ask(unused, "192.0.2.2").status_code == 200
    assert signed_in(study.coders[0]).get("/api/v1/projects/", REMOTE_ADDR="192.0.2.1").status_code == 200

    clock.time = lambda: 615.0 + 45
    assert ask(unused).status_code == 200


def test_each_token_has_its_own_rate_limit(study, settings, clock):
    settings.TOKEN_REQUESTS_PER_MINUTE = 3
    busy, other = token_of(study.owner), token_of(study.owner)
    assert [ask(busy).status_code for _ in range(4)] == [200, 200, 200, 429]
    assert ask(busy).json() == {"detail": "A token may make 3 requests a minute. Try again in 45 s."}
    assert ask(other).status_code == 200
    clock.time = lambda: 615.0 + 45
    assert ask(busy).status_code == 200
