from collections import defaultdict

import pytest
from django.db import OperationalError
from ninja.openapi.schema import OpenAPISchema

from annotation.api import auth
from assay_jobs.faults import DATABASE_AWAY
from assay_site.api import api as rest_api


def test_each_name_in_the_schema_means_one_model(monkeypatch):
    meanings, add = defaultdict(set), OpenAPISchema.add_schema_definitions

    def note(schema, definitions):
        for name, definition in definitions.items():
            meanings[name].add(frozenset(definition.get("properties") or definition.get("enum") or ()))
        add(schema, definitions)

    monkeypatch.setattr(OpenAPISchema, "add_schema_definitions", note)
    rest_api.get_openapi_schema()
    assert len(meanings) > 100
    assert [name for name, found in meanings.items() if len(found) > 1] == []


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [("get", "rounds/first/", 404), ("put", "rounds/", 405), ("get", f"rounds/?offset={2**64}", 400)],
)
def test_every_refusal_is_json(study, api, method, path, status):
    answer = getattr(api(study.owner), method)(study.api(path))
    assert (answer.status_code, list(answer.json())) == (status, ["detail"])


def test_a_database_that_is_away_asks_for_patience(study, api, monkeypatch):
    def fail(*arguments):
        raise OperationalError("the database system is starting up")

    monkeypatch.setattr(auth, "admit_token", fail)
    answer = api(study.owner).get(study.api())
    assert (answer.status_code, answer["Retry-After"], answer.json()) == (503, "2", {"detail": DATABASE_AWAY})
