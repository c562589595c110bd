import pytest

from annotation.models import Unit


@pytest.fixture
def find(study, api):
    rows = [
        ("007", "Über 100% of [it]", {"2020": "true", 'say "ö"': "1", "label": "gold"}),
        ("7", "über and under", {"2020": "null"}),
        ("8", None, {}),
    ]
    Unit.objects.bulk_create(Unit(project=study.project, key=k, text=t, metadata=m) for k, t, m in rows)
    return lambda **query: [u["id"] for u in api(study.owner).get(study.api("units/"), query).json()["items"]]


def test_search_ignores_case_in_any_script_and_takes_symbols_literally(find):
    assert find(search="ÜBER") == ["007", "7"]
    assert find(search="UNDER über") == ["7"]
    assert find(search="0%") == find(search="[it]") == ["007"]
    assert find(search="ü*r") == find(search="ü.er") == find(search="_") == []


def test_an_id_comes_first_and_hides_no_text(study, find):
    assert find(search="7") == ["7"]
    Unit.objects.create(project=study.project, key="100", text="The 100th")
    assert find(search="100") == ["100", "007"]


def test_a_value_needs_its_column_and_the_page_ignores_an_empty_one(study, api, signed_in, find):
    assert api(study.owner).get(study.api("units/"), {"value": "gold"}).status_code == 400
    assert "Über" in signed_in(study.owner).get(study.page("texts/?column=label&value=")).text


def test_any_column_name_and_value_filters(find):
    assert find(column="2020", value="true") == find(column='say "ö"', value="1") == ["007"]
    assert find(column="2020", value="null") == ["7"]
    assert find(column="2020", value="") == ["8"]


def test_pages_cover_the_corpus_once(study, api):
    study.add_units(5)
    seen, after = [], 0
    while after is not None:
        page = api(study.owner).get(study.api("units/"), {"limit": 2, "after": after}).json()
        seen, after = seen + [unit["id"] for unit in page["items"]], page["next"]
    assert seen == ["u1", "u2", "u3", "u4", "u5"]


def test_a_modeller_gets_only_the_metadata_that_coders_see(study, api, find):
    api(study.owner).patch(study.api(), {"shown_columns": ["2020"]})
    client = api(study.modeller)
    assert client.get(study.api("units/")).json()["items"][0]["metadata"] == {"2020": "true"}
    assert client.get(study.api("units/"), {"column": "label", "value": "gold"}).status_code == 403
