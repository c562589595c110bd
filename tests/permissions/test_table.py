import re
from urllib.parse import urlsplit

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from annotation.models import Round, RoundCoder
from assay_site.api import api as rest_api
from tests.clients import page_client
from tests.permissions.table import AREAS, SECRET


def send(client, route, values):
    """The response and its text. What the request changes is undone."""
    body = route.body(values) if callable(route.body) else route.body
    options = {} if route.multipart or route.method == "GET" else {"content_type": "application/json"}
    with transaction.atomic():
        response = getattr(client, route.method.lower())(route.url.format(**values), body or {}, **options)
        text = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    return response, text


def outcome(response):
    if response.status_code == 302 and response.url.startswith("/sign-in/?next="):
        return 401
    # A role that gets as far as having its input judged was let in. So was one that meets
    # a spent link (410) or a health check with no worker (503).
    return (
        "allowed"
        if response.status_code <= 400 or response.status_code in (410, 503)
        else response.status_code
    )


def expected(route, role):
    if role in route.hidden_from:
        return 404
    if role in route.allowed:
        return "allowed"
    return {"anonymous": 401, "outsider": 404}.get(role, 403)


@pytest.mark.parametrize("area", AREAS)
def test_each_role_gets_what_the_table_says(study, area):
    values = {"project": study.project.pk} | AREAS[area].prepare(study)
    cast = {role: getattr(study, role) for role in ("owner", "researcher", "modeller", "outsider")}
    users = {role: member.user for role, member in cast.items()} | {"coder": study.coders[0].user}
    faults = []
    for route in AREAS[area].ROUTES:
        label = f"{route.method} {route.url}"
        clients = {role: page_client(user) for role, user in users.items()} | {"anonymous": Client()}
        for role, client in clients.items():
            response, text = send(client, route, values)
            if outcome(response) != expected(route, role):
                faults.append(f"{label} gave {role} {response.status_code}: {text[:200]}")
            if SECRET in text and role not in ("owner", "researcher"):
                faults.append(f"{label} showed {role} a secret")
        if "{project}" in route.url and len(re.findall("{", urlsplit(route.url).path)) > 1:
            elsewhere = values | {"project": study.outsider.project_id}
            if send(clients["outsider"], route, elsewhere)[0].status_code != 404:
                faults.append(f"{label} found an object of another project")
    assert faults == []


@pytest.mark.parametrize("area", AREAS)
def test_a_researcher_who_codes_blind_is_shown_no_answers(study, area):
    values = {"project": study.project.pk} | AREAS[area].prepare(study)
    unit = study.add_units(1)[0]
    study.add_round([(unit, study.coders[1], {})], closed=False)
    for round_ in Round.objects.filter(project=study.project, closed_at=None):
        RoundCoder.objects.update_or_create(
            round=round_, member=study.researcher, defaults={"is_reference": False, "finished_at": None}
        )
    faults = []
    for route in AREAS[area].ROUTES:
        response, text = send(page_client(study.researcher.user), route, values)
        if SECRET in text or (route.shows_answers and response.status_code != 403):
            faults.append(f"{route.method} {route.url}")
    assert faults == []


def patterns(resolver, prefix=""):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from patterns(entry, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def test_the_table_lists_every_url_and_method(study):
    listed = set()
    for area in AREAS.values():
        with transaction.atomic():
            values = {"project": study.project.pk} | area.prepare(study)
            transaction.set_rollback(True)
        listed |= {(r.method, resolve(urlsplit(r.url.format(**values)).path).route) for r in area.ROUTES}
    assert set(patterns(get_resolver())) - {url for _, url in listed} == {"api/v1/"}

    described = rest_api.get_openapi_schema()["paths"]
    operations = {(method.upper(), url) for url, methods in described.items() for method in methods}
    assert operations - {(m, "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", url)) for m, url in listed} == set()
