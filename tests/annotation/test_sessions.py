from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.utils import timezone

from tests.clients import ApiClient, page_client


@pytest.mark.parametrize(
    "end",
    [
        lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        Session.objects.all().delete,
        lambda: User.objects.update(is_active=False),
        lambda: User.objects.update(password="another"),
    ],
    ids=["expired", "deleted", "deactivated", "new password"],
)
def test_a_session_that_has_ended_admits_nobody(study, end):
    client = page_client(study.owner.user)
    assert client.get("/api/v1/projects/").status_code == 200
    end()
    assert client.get("/api/v1/projects/").status_code == 401


def test_a_deactivated_accounts_token_admits_nobody(study):
    client = ApiClient(study.owner.user)
    assert client.get("/api/v1/projects/").status_code == 200
    User.objects.filter(pk=study.owner.user_id).update(is_active=False)
    assert client.get("/api/v1/projects/").status_code == 401
