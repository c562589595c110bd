from collections import Counter

import pytest

from annotation.models import Coding
from annotation.rounds.staffing import release_work
from tests.coding import Desk, open_round, round_api
from tests.study import add_member

TWO_EACH = {"kind": "rotation", "coders_per_unit": 2}


def votes(round_):
    counting = Coding.objects.filter(assignment__round=round_, counts=True)
    return Counter(Counter(counting.values_list("assignment__unit", flat=True)).values())


def totals(response):
    return [coder["total"] for coder in response.json()["coders"]]


@pytest.mark.parametrize("kind", ["rotation", "first_come"])
def test_a_leavers_work_stays_and_the_rest_is_handed_on(study, api, kind):
    round_ = open_round(study, 12, design=TWO_EACH | {"kind": kind})
    leaver = Desk(round_, study.coders[0])
    leaver.code(limit=2)
    on_screen = leaver.next()
    release_work(study.coders[0])
    assert leaver.start()["state"] == "handed_in"
    assert leaver.save(on_screen)["late"]
    for coder in study.coders[1:]:
        Desk(round_, coder).code()
    assert votes(round_) == {2: 12}
    progress = api(study.owner).get(round_api(round_, "progress/")).json()
    assert (progress["done"], progress["total"], progress["late"]) == (24, 24, 1)


def test_work_that_nobody_may_take_waits_for_a_coder_who_joins(study, api):
    round_ = open_round(study, 5, design=TWO_EACH, coders=[c.pk for c in study.coders[:2]])
    owner = api(study.owner)
    assert owner.delete(round_api(round_, f"coders/{study.coders[0].pk}/")).json()["open_places"] == 5
    assert owner.post(round_api(round_, "coders/"), {"member": study.coders[2].pk}).json()["open_places"] == 0
    for coder in study.coders:
        Desk(round_, coder).code()
    assert votes(round_) == {2: 5}


def test_a_joiner_gets_the_shared_units_and_an_even_part_of_the_rest(study, api):
    round_ = open_round(study, 34, design={"kind": "shared", "shared_units": 10})
    joiner = add_member(study.project, "coder-4", "coder")
    for _ in range(2):
        assert totals(api(study.owner).post(round_api(round_, "coders/"), {"member": joiner.pk})) == [16] * 4
    for coder in [*study.coders, joiner]:
        Desk(round_, coder).code()
    assert votes(round_) == {4: 10, 1: 24}


def test_a_joiner_takes_no_unit_that_its_coder_is_to_get_twice(study, api):
    first, joiner = study.coders[:2]
    design = {"kind": "rotation", "coders_per_unit": 1}
    round_ = open_round(study, 30, design=design, coders=[first.pk], retest_units=10)
    api(study.owner).post(round_api(round_, "coders/"), {"member": joiner.pk})
    seen = Counter(unit["text"] for unit in Desk(round_, first).code())
    assert list(seen.values()).count(2) == 10


def test_a_coder_who_left_can_come_back(study, api):
    round_, coder = open_round(study, 4), study.coders[0]
    desk = Desk(round_, coder)
    desk.code(limit=1)
    desk.hand_in()
    api(study.owner).post(round_api(round_, "coders/"), {"member": coder.pk})
    assert len(desk.code()) == 3
    assert votes(round_) == {1: 4}


def test_a_researcher_who_could_see_answers_cannot_join(study, api):
    round_ = open_round(study)
    joining = round_api(round_, "coders/")
    assert api(study.owner).post(joining, {"member": study.researcher.pk}).status_code == 200
    Desk(round_, study.coders[0]).code(limit=1)
    assert "could already see" in api(study.owner).post(joining, {"member": study.owner.pk}).json()["detail"]
    Desk(round_, study.researcher).hand_in()
    assert api(study.owner).post(joining, {"member": study.researcher.pk}).status_code == 400


def test_progress_gives_pace_and_time_left(study, api):
    round_ = open_round(study, 5)
    Desk(round_, study.coders[0]).code(limit=2, active_seconds=20)
    first, second, _ = api(study.owner).get(round_api(round_, "progress/")).json()["coders"]
    assert (first["done"], first["total"], first["seconds_per_unit"], first["minutes_left"]) == (2, 5, 20, 1)
    assert second["seconds_per_unit"] is None
    [own] = api(study.coders[0]).get(study.api("work/")).json()
    assert (own["done"], own["total"]) == (2, 5)
