from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone

from annotation.accounts.backend import BACKEND
from annotation.accounts.links import setup_link
from annotation.imports.uploads import store_blocks
from annotation.models import ApiToken, Coding, Link, Member, Project, Unit
from assay_jobs.running import run_jobs
from tests.gold import frozen_gold

PASSWORD = "four unusual words here"


def account(name):
    return {"username": name, "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def invitation(study, api):
    return api(study.researcher).post(study.api("invitations/"), {"role": "coder"}).json()["url"]


def test_the_setup_link_makes_one_administrator(db):
    first, second = setup_link(), setup_link()
    assert Client().post(first, account("first")).status_code == 302
    assert Client().post(second, account("second")).status_code == 410
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]
    assert setup_link() is None


def test_an_invitation_works_once(study, invitation):
    assert Client().post(invitation, account("coder-4")).url == study.page()
    assert Client().post(invitation, account("coder-5")).status_code == 410
    assert study.project.members.latest("pk").name == "coder-4"


def test_a_researcher_who_tries_their_own_link_is_told_how(study, invitation, signed_in):
    assert "private window" in signed_in(study.researcher).get(invitation).text
    assert "private window" not in signed_in(study.outsider).get(invitation).text


def test_links_that_work_on_one_computer_only_say_so(study, signed_in, settings):
    settings.ALLOWED_HOSTS = ["*"]
    for host, is_local in (("127.0.0.1:8000", True), ("192.0.2.7:8000", False)):
        page = signed_in(study.owner).get(study.page("people/"), HTTP_HOST=host)
        assert ("this computer only" in page.text) == is_local


def test_a_taken_name_does_not_spend_the_invitation(invitation):
    assert "already exists" in Client().post(invitation, account("CODER-1")).text
    assert Client().get(invitation).status_code == 200


def test_an_invitation_expires(invitation):
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(invitation).status_code == 410


def test_a_removed_researchers_links_die_with_their_access(study, api, invitation):
    api(study.owner).delete(study.api(f"members/{study.researcher.pk}/"))
    assert Client().get(invitation).status_code == 410


def test_a_removed_coders_work_stays_and_is_theirs_when_they_return(study, api, signed_in, invitation):
    coder = study.coders[0]
    study.add_round([(study.add_units(1)[0], coder, {"tone": "1"})])
    api(study.researcher).delete(study.api(f"members/{coder.pk}/"))
    assert api(coder).get(study.api()).status_code == 404
    signed_in(coder).post(invitation)
    assert api(coder).get(study.api()).status_code == 200
    assert Coding.objects.get().assignment.coder == coder


def test_the_last_owner_cannot_step_down(study, api):
    url = study.api(f"members/{study.owner.pk}/")
    assert api(study.owner).delete(url).status_code == 400
    assert api(study.owner).patch(url, {"role": "coder"}).status_code == 400


def test_a_reset_link_works_once_and_ends_sessions_and_tokens(study, api, signed_in):
    coder = study.coders[0]
    token, session = api(coder), signed_in(coder)
    url = api(study.owner).post(study.api(f"members/{coder.pk}/reset-link/")).json()["url"]
    new = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert [Client().post(url, new).status_code for _ in "12"] == [302, 410]
    assert [client.get(study.api()).status_code for client in (token, session)] == [401, 401]
    assert Client().post("/sign-in/", {"username": "Coder-1", "password": PASSWORD}).status_code == 302


def test_a_reset_link_never_opens_another_project(study, api):
    coder, owner = study.coders[0], api(study.owner)
    url = study.api(f"members/{coder.pk}/reset-link/")
    earlier = owner.post(url).json()["url"]
    Member.objects.create(project=study.outsider.project, user=coder.user, name="coder-1", role="coder")
    assert owner.post(url).status_code == 403
    assert Client().post(earlier, {"new_password1": PASSWORD, "new_password2": PASSWORD}).status_code == 400


def test_guessing_passwords_is_locked_out(study):
    answers = [Client().post("/sign-in/", {"username": "owner", "password": str(n)}) for n in range(10)]
    assert [answer.status_code for answer in answers] == [200] * 9 + [429]
    assert answers[-1]["Retry-After"] == "600"


def test_a_token_is_stored_hashed_and_can_be_revoked(study, signed_in):
    session = signed_in(study.modeller)
    made = session.post("/api/v1/account/tokens/", {"name": "Notebook"}, "application/json").json()
    script = Client(headers={"Authorization": f"Token {made['token']}"})
    assert made["token"] not in str(list(ApiToken.objects.values()))
    assert script.get(study.api()).status_code == 200
    session.delete(f"/api/v1/account/tokens/{made['id']}/")
    assert script.get(study.api()).status_code == 401


def test_a_session_needs_its_csrf_token_to_write(study):
    session = Client(enforce_csrf_checks=True)
    session.force_login(study.owner.user, backend=BACKEND)
    assert session.patch(study.api(), {"name": "Renamed"}, "application/json").status_code == 403


def test_an_archived_project_is_read_only_until_it_is_reopened(study, api):
    owner = api(study.owner)
    owner.put(study.api("archived/"))
    assert (owner.get(study.api()).status_code, owner.patch(study.api(), {}).status_code) == (200, 403)
    owner.delete(study.api("archived/"))
    assert owner.patch(study.api(), {"name": "Renamed"}).json()["name"] == "Renamed"


def test_deleting_needs_the_name_and_leaves_no_row_or_file(study, api):
    owner = api(study.owner)
    study.add_round([(unit, study.coders[0], {"tone": "1"}) for unit in study.add_units(3)])
    frozen_gold(study, list(study.project.rounds.all()))
    upload = store_blocks(study.project.pk, "texts.csv", [b"id,text"])
    assert owner.delete(study.api(), {"name": "Another study"}).status_code == 400
    assert owner.delete(study.api(), {"name": "Economic news"}).status_code == 204
    assert owner.get(study.api()).status_code == 404
    assert [job.status for job in run_jobs()] == ["done"]
    assert list(Project.objects.all()) == [study.outsider.project]
    assert not (Unit.with_incomplete.exists() or default_storage.exists(upload.path))
