"""Each valid request of the permission table, with one value at a time that databases choke on.

Schemathesis seldom gets a request right in all but one place.
"""

import json
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from django.db import transaction
from django.urls import resolve

from assay_site.api import api as rest_api
from tests.clients import page_client
from tests.permissions.table import AREAS

pytestmark = pytest.mark.thorough

HUGE = 2**64
IN_A_QUERY = ("a\0b", HUGE, "nan")
IN_A_BODY = ("a\0b", "a\ud800b", HUGE, float("nan"))


def spoilt(value):
    """Copies of a JSON value, each with one awkward part."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from (value | {key: each} for each in spoilt(part))
        yield from (value | {key: 1} for key in IN_A_BODY[:2])
    elif isinstance(value, list) and value:
        yield from ([each, *value[1:]] for each in spoilt(value[0]))
    else:
        yield from IN_A_BODY


def variants(method, url, body, schema):
    path, query = urlsplit(url).path, dict(parse_qsl(urlsplit(url).query))
    for number in re.finditer(r"(?<=/)\d+(?=/)", path):
        yield f"{path[: number.start()]}{HUGE}{path[number.end() :]}?{urlencode(query)}", body
    template = "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", resolve(path).route)
    operation = schema["paths"].get(template, {}).get(method, {})
    names = {each["name"] for each in operation.get("parameters", []) if each["in"] == "query"}
    for name in sorted(names | set(query)):
        yield from ((f"{path}?{urlencode(query | {name: value})}", body) for value in IN_A_QUERY)
    if body:
        taken = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
        model = schema["components"]["schemas"].get(
            taken.get("schema", {}).get("$ref", "").split("/")[-1], {}
        )
        yield from ((url, each) for each in spoilt(body))
        for name in sorted(model.get("properties", {}).keys() - body.keys()) if model else ():
            yield from ((url, body | {name: each}) for each in IN_A_BODY)


@pytest.mark.parametrize("area", AREAS)
def test_no_value_is_a_server_error(study, area):
    values = {"project": study.project.pk} | AREAS[area].prepare(study)
    schema, faults = rest_api.get_openapi_schema(), []
    for route in (route for route in AREAS[area].ROUTES if not route.multipart):
        client = page_client((study.coders[0] if "owner" in route.hidden_from else study.owner).user)
        valid = route.body(values) if callable(route.body) else route.body
        for url, body in variants(route.method.lower(), route.url.format(**values), valid, schema):
            with transaction.atomic():
                try:
                    client.generic(route.method, url, json.dumps(body or {}, default=str), "application/json")
                except Exception as error:
                    faults.append(f"{route.method} {url} {body!a:.200}: {error!a:.150}")
                transaction.set_rollback(True)
    assert not faults, "\n".join(faults)
