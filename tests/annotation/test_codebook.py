import copy

import pytest
from django.db import IntegrityError

from annotation.codings.frames import read_codings
from annotation.models import CodebookVersion, Round
from tests.study import CODEBOOK


def revised():
    codebook = copy.deepcopy(CODEBOOK)
    codebook["variables"][2]["categories"][0]["label"] = "Gloomy"
    codebook["variables"].append({"name": "pictures", "type": "ratio"})
    return codebook


def test_a_new_version_changes_nothing_in_earlier_rounds(study, api):
    round_ = study.add_round([(study.add_units(1)[0], study.coders[0], {"tone": "-1"})])
    before = read_codings(round_)
    published = api(study.researcher).post(study.api("codebook/versions/"), {"codebook": revised()}).json()
    round_ = Round.objects.get(pk=round_.pk)
    assert published["number"] == 2
    assert round_.codebook_version.codebook.by_name["tone"].titles["-1"] == "Negative"
    assert read_codings(round_).equals(before)
    changes = api(study.researcher).get(study.api("codebook/versions/2/changes/")).json()
    assert [(c["kind"], c["variable"]) for c in changes] == [("changed", "tone"), ("added", "pictures")]


def test_publishing_twice_makes_one_version(study, api):
    client = api(study.researcher)
    numbers = [
        client.post(study.api("codebook/versions/"), {"codebook": CODEBOOK}).json()["number"] for _ in "12"
    ]
    assert numbers == [1, 1]


def test_the_database_keeps_a_published_version_from_changing(study):
    study.publish()
    with pytest.raises(IntegrityError, match="does not change"):
        CodebookVersion.with_incomplete.update(content="{}")


def test_a_label_that_is_another_categorys_code_is_not_published(study, api):
    def publish(shift):
        scale = [{"code": str(n + shift), "label": str(n)} for n in range(11)]
        codebook = {"variables": [{"name": "stance", "type": "ordinal", "categories": scale}]}
        return api(study.owner).post(study.api("codebook/versions/"), {"codebook": codebook}).json()

    assert "“1” is one category's label and another's code" in publish(1)["detail"]
    assert publish(0)["number"] == 1


def test_an_unfinished_draft_is_kept_but_not_published(study, api):
    client, content = api(study.researcher), {"variables": [{"name": "topic", "categories": []}]}
    assert (
        "needs categories" in client.put(study.api("codebook/draft/"), {"content": content}).json()["problem"]
    )
    assert client.get(study.api("codebook/draft/")).json()["content"] == content
    assert client.post(study.api("codebook/versions/"), {}).status_code == 400


def test_an_edit_never_overwrites_one_made_meanwhile(study, api):
    url = study.api("codebook/draft/")
    api(study.owner).put(url, {"content": CODEBOOK, "revision": 0})
    refused = api(study.researcher).put(url, {"content": revised(), "revision": 0})
    assert "changed elsewhere" in refused.json()["detail"]
    assert api(study.owner).get(url).json()["content"] == CODEBOOK


def test_a_blind_coder_reads_no_version_newer_than_their_rounds(study, api):
    study.add_round([(study.add_units(1)[0], study.coders[0], {})], closed=False)
    study.publish(revised())
    url = study.api("codebook/versions/2/")
    assert [api(coder).get(url).status_code for coder in study.coders[:2]] == [404, 200]


def test_markup_in_instructions_stays_text(study, signed_in):
    rules = (
        "**bold** <img src=x onerror=alert(1)> [link](javascript:alert(1)) ![p](https://example.org/p.png)"
    )
    study.publish(CODEBOOK | {"rules": rules})
    page = signed_in(study.coders[0]).get(study.page("codebook/")).text
    assert "<strong>bold</strong> &lt;img src=x" in page
    assert 'href="javascript' not in page
    assert 'src="https://example.org' not in page
