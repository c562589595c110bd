from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from tests.clients import page_client


@pytest.mark.parametrize(
    "end",
    [
        lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        Session.objects.all().delete,
    ],
    ids=["expired", "deleted"],
)
def test_a_session_that_has_ended_admits_nobody(study, end):
    client = page_client(study.owner.user)
    assert client.get("/api/v1/projects/").status_code == 200
    end()
    assert client.get("/api/v1/projects/").status_code == 401
