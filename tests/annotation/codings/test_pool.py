from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from uuid import uuid4

import pytest
from django.db import connection
from django.utils import timezone

from annotation.models import Assignment, Coding
from tests.coding import Desk, open_round, texts
from tests.study import add_member, make_study


def pool(study, size, per_unit):
    return open_round(study, size, design={"kind": "first_come", "coders_per_unit": per_unit})


def expire_holds():
    Assignment.objects.exclude(held_until=None).update(held_until=timezone.now())


def race(action, desks):
    line = Barrier(len(desks))

    def run(desk):
        try:
            line.wait()
            return action(desk)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(desks)) as threads:
        return list(threads.map(run, desks))


@pytest.fixture
def five(transactional_db):
    study = make_study()
    study.coders += [add_member(study.project, f"coder-{n}", "coder") for n in (4, 5)]
    return study


def test_five_coders_who_race_for_a_unit_that_needs_two_get_two_assignments(five):
    for _ in range(5):
        round_ = pool(five, 1, 2)
        states = race(lambda desk: desk.start()["state"], [Desk(round_, coder) for coder in five.coders])
        assert Counter(states) == {"coding": 2, "held_by_others": 3}
        assert round_.assignments.exclude(coder=None).count() == round_.assignments.count() == 2

    round_ = pool(five, 25, 2)
    race(Desk.code, [Desk(round_, coder) for coder in five.coders])
    coded = Counter(Coding.objects.filter(counts=True).values_list("assignment__unit", flat=True))
    assert list(coded.values()) == [2] * 25


def test_one_save_sent_five_times_at_once_is_stored_once(five):
    round_ = open_round(five)
    desks = [Desk(round_, five.coders[0]) for _ in range(5)]
    unit, request_id = desks[0].next(), str(uuid4())
    assert race(lambda desk: desk.save(unit, request_id=request_id)["revision"], desks) == [1] * 5
    assert Coding.objects.count() == 1


def test_an_expired_hold_goes_to_another_and_the_late_answer_is_kept(study):
    round_ = pool(study, 1, 1)
    away, present = (Desk(round_, coder) for coder in study.coders[:2])
    unit = away.next()
    assert present.start()["state"] == "held_by_others"
    expire_holds()
    assert texts(present.code()) == [unit["text"]]
    assert away.save(unit)["late"]
    assert Coding.objects.get(counts=True).assignment.coder == study.coders[1]
    assert away.start()["state"] == "done"


def test_an_expired_hold_that_nobody_took_is_still_good(study):
    desk = Desk(pool(study, 1, 1), study.coders[0])
    unit = desk.next()
    expire_holds()
    assert desk.save(unit)["counts"]


def test_a_coder_can_get_back_a_unit_that_they_lost(study):
    round_ = pool(study, 1, 2)
    first, second = (Desk(round_, coder) for coder in study.coders[:2])
    first.next()
    second.next()
    expire_holds()
    assert len(Desk(round_, study.coders[2]).start()["queue"]) == 1
    expire_holds()
    first.code()
    second.code()
    assert set(Coding.objects.filter(counts=True).values_list("assignment__coder", flat=True)) == {
        coder.pk for coder in study.coders[:2]
    }


def test_a_fast_coder_gets_each_unit_once_and_orders_differ(study):
    round_ = pool(study, 30, 2)
    orders = [texts(Desk(round_, coder).code()) for coder in study.coders]
    assert [len(set(order)) for order in orders] == [len(order) for order in orders] == [30, 30, 0]
    assert orders[0] != orders[1]
