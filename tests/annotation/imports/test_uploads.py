import json
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotation.models import Import, Unit

ROWS = [{"id": "007", "text": "NA"}, {"id": 1234567890123456789, "text": "Déjà vu"}]
CSV = "id,text\n007,NA\n1234567890123456789,Déjà vu\n"


def stored():
    return dict(Unit.objects.values_list("key", "text"))


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("text/csv", CSV),
        ("application/x-www-form-urlencoded", CSV),
        ("application/x-ndjson", "\n".join(map(json.dumps, ROWS))),
        ("application/json", json.dumps(ROWS)),
        ("application/json", json.dumps({"rows": ROWS, "unit": ["id"]})),
    ],
)
def test_a_table_can_be_the_body(send, study, media_type, body):
    send.finish(send.client.post(study.api("imports/units/"), body, content_type=media_type))
    assert stored() == {"007": "NA", "1234567890123456789": "Déjà vu"}


def test_a_decimal_id_in_json_keeps_its_spelling(send, study):
    body = '{"rows": [{"id": 1.10, "text": "a"}, {"id": 1.1, "text": "b"}]}'
    send.finish(send.client.post(study.api("imports/units/"), body))
    assert stored() == {"1.10": "a", "1.1": "b"}


def test_options_come_from_the_query_and_repeat_to_make_a_list(send, study):
    url = study.api('imports/units/?unit=doc&unit=part&text=words&where={"part":"2"}')
    send.finish(send.client.post(url, "doc,part,words\na,1,One\na,2,Two\n", content_type="text/csv"))
    assert stored() == {"a|2": "Two"}


def test_several_text_files_are_a_unit_each(send, study):
    files = [SimpleUploadedFile(f"{name}.txt", f"Text {name}".encode()) for name in "ba"]
    send.finish(send.client.upload(study.api("imports/units/"), {"file": files}))
    assert stored() == {"a": "Text a", "b": "Text b"}


def test_several_tables_of_texts_are_all_read(send, study):
    contents = {"a.csv": b"id,text\n1,One\n", "b.csv": b"text;id;year\nOne;1;2020\nOne;2;2021\n"}
    files = [SimpleUploadedFile(*item) for item in contents.items()]
    report = send.finish(send.client.upload(study.api("imports/units/"), {"file": files}))["result"]
    assert dict(Unit.objects.values_list("key", "metadata")) == {"1": {"year": "2020"}, "2": {"year": "2021"}}
    assert report["duplicates"]["examples"][-1] == "row 3 of b.csv repeats row 2 of a.csv"


def test_a_file_that_was_never_imported_goes_after_a_week(send):
    send.upload("imports/?kind=units", CSV, filename="old.csv")
    Import.objects.update(created_at=timezone.now() - timedelta(days=8))
    send.upload("imports/?kind=units", CSV)
    assert Import.objects.get().upload.name == "file.csv"


@pytest.mark.parametrize(
    ("query", "body", "cause"),
    [
        ("", "", "is empty"),
        ("", '{"units": []}', '"rows"'),
        ("", '{"rows": [', "not valid JSON"),
        ("", '{"rows": ' + "[" * 100_000, "nested more than 32"),
        ("?colum=id", "[]", "colum: There is no such field"),
        ("?text=a&text=b", "[]", "given twice"),
        ("?text=%00", "[]", "text:"),
        ("?where={", "[]", "not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_request_is_refused_at_once(send, study, query, body, cause):
    response = send.client.post(study.api("imports/units/" + query), body.encode() or b"")
    assert (response.status_code, Import.objects.count()) == (400, 0)
    assert cause in response.json()["detail"]


def test_a_file_over_the_limit_is_refused(send, settings):
    settings.MAX_UPLOAD_BYTES = 1000
    response = send.upload("imports/units/", "x" * 1001)
    assert "1,000 bytes" in response.json()["detail"]


def test_the_file_is_deleted_once_it_is_imported(send):
    response = send.upload("imports/units/", CSV)
    path = Import.objects.get().upload.path
    assert default_storage.exists(path)
    send.finish(response)
    assert not default_storage.exists(path)


def test_the_schema_describes_every_way_to_send_a_table(client, db):
    paths = client.get("/api/v1/schema/").json()["paths"]
    content = paths["/api/v1/projects/{project_id}/imports/codings/"]["post"]["requestBody"]["content"]
    assert {"multipart/form-data", "text/csv", "application/jsonl", "application/json"} <= content.keys()
    assert {"file", "coder", "answers"} <= content["multipart/form-data"]["schema"]["properties"].keys()
    assert "$defs" not in json.dumps(content)
