import re

import pytest
from django.apps import apps

from annotation.models import Event, Import, Round

TEXTS = "id,text\n1,One\n2,Two\n"
CODINGS = "id,coder,tone\n1,x,1\n1,y,0\n3,x,1\n3,y,1\n"
GOLD = "id,tone\n1,1\n4,0\n"
FILES = {"units": TEXTS, "codings": CODINGS, "gold": GOLD}


def undo(send, source=None):
    source = source or Import.objects.latest("pk")
    return send.client.post(send.study.api(f"imports/{source.pk}/undo/"))


def counts():
    models = [model for model in apps.get_models() if model._meta.app_label in ("annotation", "evaluation")]
    return {model: model._base_manager.count() for model in models if model is not Event}


def test_undoing_imports_leaves_nothing_but_the_log(send):
    states = []
    for kind, content in FILES.items():
        states.append(counts())
        send.report(kind, content)
    while states:
        assert send.finish(undo(send))["status"] == "done"
        assert counts() == states.pop()
    assert Event.objects.filter(action="import_undone").count() == 3
    assert send.report("units", TEXTS.replace("One", "Another"))["new_units"] == 2


def post(send, path, body):
    response = send.client.post(send.study.api(path), body)
    assert response.status_code < 300, response.content


def code_again(send):
    send.study.add_round([(send.study.project.units.get(key="3"), send.study.coders[0], {"tone": "1"})])


@pytest.mark.parametrize(
    ("kind", "use", "cause"),
    [
        ("units", lambda send: send.report("gold", GOLD), "later import of file.csv"),
        ("units", lambda send: post(send, "samples/", {"design": "random", "size": 1}), "sample was drawn"),
        ("codings", lambda send: post(send, "gold-sets/", {"rounds": [Round.objects.get().pk]}), "gold set"),
        ("codings", code_again, "sample was drawn|round"),
        ("gold", lambda send: send.finish(send.upload("runs/", GOLD)), "Predictions"),
    ],
)
def test_an_import_that_something_rests_on_stays(send, kind, use, cause):
    send.report(kind, FILES[kind])
    source = Import.objects.get()
    use(send)
    before = counts()
    assert re.search(cause, undo(send, source).json()["detail"])
    assert counts() == before


def test_an_import_that_changed_earlier_units_stays(send):
    send.report("units", TEXTS)
    send.report("units", "id,outlet\n1,Times\n", text="")
    assert "there before" in undo(send).json()["detail"]


def test_what_comes_between_the_request_and_its_job_is_kept(send):
    send.report("units", TEXTS)
    accepted = undo(send)
    post(send, "samples/", {"design": "random", "size": 1})
    assert "sample was drawn" in send.finish(accepted)["error"]
    assert send.study.project.units.count() == 2
