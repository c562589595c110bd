import pytest
from django.utils import timezone

from annotation.models import SampleUnit, Unit
from assay_jobs.running import run_jobs
from tests.study import CODEBOOK


@pytest.fixture
def client(study, api):
    study.add_units(100)
    return api(study.researcher)


def draw(study, client, **design):
    response = client.post(study.api("samples/"), design)
    assert response.status_code == 201, response.json()
    return response.json()


def drawn(study, client, sample):
    items = client.get(study.api(f"samples/{sample['id']}/units/")).json()["items"]
    return {item["id"]: item["probability"] for item in items}


def test_the_stored_seed_draws_the_same_sample_again(study, client):
    first = draw(study, client, size=20)
    units = drawn(study, client, first)
    assert list(units.values()) == [0.2] * 20
    assert drawn(study, client, draw(study, client, size=20, seed=first["seed"])) == units
    assert drawn(study, client, draw(study, client, size=20, seed=first["seed"] + 1)) != units


def test_strata_of_unequal_size_get_their_own_probabilities(study, client):
    Unit.objects.bulk_create(Unit(project=study.project, key=f"x{n}", text="") for n in range(10))
    sample = draw(study, client, design="stratified", column="outlet", size=15, allocation="equal")
    assert [(s["name"], s["units"], s["frame_size"], s["probability"]) for s in sample["strata"]] == [
        ("(no value)", 5, 10, 0.5),
        ("A", 5, 50, 0.1),
        ("B", 5, 50, 0.1),
    ]


def test_a_list_is_marked_as_not_random(study, client):
    sample = draw(study, client, design="list", ids="u3\n u1 \n\nu3")
    assert not sample["is_random"]
    assert drawn(study, client, sample) == {"u1": None, "u3": None}


def test_training_units_and_codebook_examples_stay_out_of_validation(study, client):
    training = drawn(study, client, draw(study, client, size=30, for_training=True))
    example = next(f"u{n}" for n in range(1, 101) if f"u{n}" not in training)
    study.publish(CODEBOOK | {"examples": [{"text": "An example.", "unit": example}]})
    validation = draw(study, client, design="census")
    assert (validation["size"], validation["options"]["left_out"]) == (69, 31)
    assert not drawn(study, client, validation).keys() & {*training, example}
    assert draw(study, client, design="census", keep_training_apart=False)["size"] == 100


def test_a_round_with_feedback_is_left_out_whole(study, client):
    units = list(study.project.units.order_by("pk"))
    study.add_round([(unit, study.coders[0], {}) for unit in units[:10]], feedback_released_at=timezone.now())
    study.add_round([(unit, study.coders[0], {}) for unit in units[10:30]])
    assert draw(study, client, design="census")["size"] == 90


def test_an_enlarged_sample_holds_the_first_and_keeps_to_its_frame(study, client):
    first = draw(study, client, design="stratified", column="outlet", size=20)
    study.add_units(50)
    larger = client.post(study.api(f"samples/{first['id']}/enlargements/"), {"size": 50}).json()
    units = drawn(study, client, larger)
    assert units.keys() > drawn(study, client, first).keys()
    assert set(units.values()) == {0.5}
    assert max(int(key[1:]) for key in units) <= 100
    assert larger["added_since"] == 50
    assert set(drawn(study, client, first).values()) == {0.2}


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"size": 101}, "only 100 units"),
        ({}, "how many"),
        ({"design": "stratified", "size": 10, "column": "medium"}, "column “medium”"),
        ({"design": "list", "ids": ["u1", "7"]}, "such as “7”"),
        ({"size": 10, "sise": 3}, "sise: There is no such field"),
    ],
)
def test_an_impossible_design_is_refused_with_its_cause(study, client, design, cause):
    response = client.post(study.api("samples/"), design)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert not SampleUnit.objects.exists()


def test_a_block_of_one_outlet_is_called_lopsided(study, client):
    sample = draw(study, client, design="list", ids=[f"u{n}" for n in range(1, 60, 2)])
    url = study.api(f"samples/{sample['id']}/balance/")
    assert client.get(url).status_code == 202
    assert [job.status for job in run_jobs()] == ["done"]
    outlet = client.get(url).json()["comparisons"][0]
    assert sorted((g["group"], g["corpus"], g["sample"], g["lopsided"]) for g in outlet["groups"]) == [
        ("A", 0.5, 1, True),
        ("B", 0.5, 0, True),
    ]
