from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.models import Coding, Discussion, Unit
from annotation.reliability.stored import current_reliability
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from tests.coding import NO, YES, Desk, open_round, round_api, texts


@pytest.fixture
def round_(study):
    return open_round(study)


@pytest.fixture
def desk(study, round_):
    return Desk(round_, study.coders[0])


def test_a_save_returns_only_the_units_that_the_browser_lacks(desk):
    work = desk.start(3)
    saved = desk.save(work["units"][0], NO, prefetch=3, have=work["queue"])
    assert saved["queue"][:2] == work["queue"][1:]
    assert [unit["assignment"] for unit in saved["units"]] == saved["queue"][2:]
    assert Coding.objects.get().answers == NO | {"topic": NOT_APPLICABLE}


def test_a_correction_is_a_new_revision_and_time_adds_up(desk):
    unit = desk.next()
    desk.save(unit, NO, active_seconds=4)
    desk.save(unit, YES, active_seconds=2, comment="Unsure", flagged=True)
    stored = Coding.objects.order_by("revision").values_list("answers__tone", "counts", "active_seconds")
    assert [(str(tone), *rest) for tone, *rest in stored] == [("0", False, 4), ("1", True, 6)]
    [past] = desk.past("?flagged=true")
    assert (past["unit"], past["answers"], past["comment"]) == (unit, YES, "Unsure")


def test_a_repeated_request_has_the_effect_of_one_even_after_a_correction(desk):
    unit, request_id = desk.next(), str(uuid4())
    desk.save(unit, NO, request_id=request_id)
    desk.save(unit, YES)
    assert desk.save(unit, NO, request_id=request_id)["revision"] == 1
    assert desk.save(unit, YES, request_id=None)["revision"] == 2
    assert Coding.objects.get(counts=True).answers == YES
    assert desk.send(desk.next(), NO, request_id=request_id).status_code == 400
    assert Coding.objects.count() == 2


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        (YES | {"tone": "2"}, "not a code"),
        (NO | {"topic": "jobs"}, "is not asked"),
        ({"relevant": "1", "tone": "0"}, "needs an answer"),
        (YES | {"mood": "1"}, "no variable"),
        (YES | {"tone": {"a": 1}}, "not a code"),
    ],
)
def test_the_server_checks_answers_against_the_codebook(desk, answers, reason):
    assert reason in desk.send(desk.next(), answers).json()["detail"]
    assert not Coding.objects.exists()


def test_cannot_code_is_stored_as_its_own_state(desk):
    desk.save(desk.next(), {"relevant": CANNOT_CODE, "tone": CANNOT_CODE})
    assert Coding.objects.get().answers == {
        "relevant": CANNOT_CODE,
        "topic": NOT_APPLICABLE,
        "tone": CANNOT_CODE,
    }


def test_an_answer_after_closing_is_kept_as_late(study, api, round_, desk):
    first, second = desk.start(2)["units"]
    desk.save(first, NO)
    api(study.owner).post(round_api(round_, "close/"))
    round_.refresh_from_db()
    assert current_reliability(round_).late == 0
    assert [desk.save(unit, YES)["late"] for unit in (first, second)] == [True, True]
    assert current_reliability(round_).late == 2
    assert Coding.objects.get(counts=True).answers["relevant"] == "0"
    assert desk.start()["state"] == "closed"
    remarks = api(study.owner).get(round_api(round_, "remarks/")).json()["items"]
    assert [(remark["coder"], remark["late"]) for remark in remarks] == [("coder-1", True)] * 2


def test_a_change_after_discussion_or_handing_in_does_not_count(study, round_, desk):
    first, second = desk.code(NO, limit=2)
    discussed = Unit.objects.get(text=first["text"])
    Discussion.objects.create(round=round_, unit=discussed, variable="tone", recorded_by=study.owner)
    assert not desk.save(first, YES)["counts"]
    assert desk.save(second, NO | {"tone": "1"})["counts"]
    desk.hand_in()
    assert not desk.save(second, YES)["counts"]
    assert {coding.answers["relevant"] for coding in Coding.objects.filter(counts=True)} == {"0"}


def test_going_back_pages_through_all_own_codings(study):
    desk = Desk(open_round(study, 23), study.coders[0])
    coded = desk.code()
    recent = desk.past()
    older = desk.past(f"?before={recent[-1]['unit']['assignment']}")
    assert texts(past["unit"] for past in recent + older) == texts(reversed(coded))


def test_a_save_takes_a_fixed_number_of_queries(study):
    counts = []
    for size in (3, 200):
        desk = Desk(open_round(study, size), study.coders[0])
        unit = desk.save(desk.next())["units"][0]  # a round's first save also reads the codebook
        with CaptureQueriesContext(connection) as queries:
            desk.save(unit, prefetch=20)
        counts.append(len([query for query in queries if "SAVEPOINT" not in query["sql"]]))
    # Token, member with project, round, part, assignment, repeat, exposure, last revision, state, coding,
    # queue, texts.
    assert counts == [12, 12]
