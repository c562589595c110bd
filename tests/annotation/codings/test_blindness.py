"""No response to a coder holds another's answer, or tells a retest or a check from any other unit."""

import json

from django.utils import timezone

from annotation.models import Assignment, Round, Unit
from tests.coding import NO, YES, Desk, open_round, round_api, texts, try_round

MARK = "seen-by-its-author-only"
MARKED = YES | {"note": MARK}


def test_no_route_gives_a_coder_anothers_answer(study, api, signed_in):
    round_ = open_round(study, reference=study.owner.pk)
    Desk(round_, study.owner).code(MARKED, comment=MARK)
    [theirs, *_] = Desk(round_, study.coders[1]).code(MARKED, comment=MARK, flagged=True)
    me = study.coders[0]
    desk = Desk(round_, me)
    desk.code(NO, prefetch=20)
    assert len(desk.past()) == 6
    assert desk.send(theirs).status_code == 404
    assert desk.call("get", f"codings/?before={theirs['assignment']}").status_code == 404
    desk.heard += [api(me).get(round_api(round_, path)).text for path in ("", "remarks/", "reference/")]
    desk.heard += [signed_in(me).get(study.page(path)).text for path in ("", f"rounds/{round_.pk}/")]
    assert MARK not in "".join(desk.heard) + signed_in(me).get(study.page(f"rounds/{round_.pk}/code/")).text
    assert "jobs" not in "".join(desk.heard)


def test_a_unit_shows_only_the_metadata_that_the_project_allows(study):
    study.project.title_column, study.project.shown_columns = "headline", ["outlet"]
    study.project.save()
    round_ = open_round(study, 1)
    Unit.objects.update(metadata={"headline": "Jobs up", "outlet": "A", "expert_label": MARK})
    unit = Desk(round_, study.coders[0]).next()
    del unit["assignment"]
    assert unit == {"text": "Text number 1.", "title": "Jobs up", "context": "", "metadata": {"outlet": "A"}}


def test_a_retest_round_hides_the_first_answers(study):
    first = open_round(study, coders=[study.coders[0].pk])
    before = Desk(first, study.coders[0])
    coded = before.code(MARKED)
    retest = open_round(study, purpose="retest", retest_of=first.pk, retest_units=4)
    desk = Desk(retest, study.coders[0])
    again = texts(desk.code(NO))
    assert MARK not in "".join(desk.heard) + json.dumps(desk.past())
    assert set(texts(past["unit"] for past in before.past())) == set(texts(coded)) - set(again)
    assert retest.assignments.filter(kind="retest", codings__counts=True).count() == len(again) == 4
    assert not before.save(next(unit for unit in coded if unit["text"] in again), NO)["counts"]


def test_a_retest_within_a_round_can_be_corrected_at_once_but_not_looked_up_later(study):
    round_ = open_round(study, 22, coders=[study.coders[0].pk], retest_units=2, purpose="production")
    desk = Desk(round_, study.coders[0])
    coded = desk.code(limit=2)
    assert len(desk.past()) == 2
    assert desk.save(coded[0], NO)["counts"]
    coded += desk.code(limit=10)
    assert texts(past["unit"] for past in desk.past()) == texts(reversed(coded[2:]))
    coded += desk.code()
    assert len(coded) == 24
    assert set(texts(coded[:2])) <= set(texts(coded[-4:]))
    assert "retest" not in "".join(desk.heard)


def test_retests_from_an_earlier_round_mix_into_production(study):
    first = open_round(study)
    Desk(first, study.coders[0]).code()
    mixed = open_round(study, purpose="production", retest_of=first.pk, retest_units=3)
    assert [len(Desk(mixed, coder).code()) for coder in study.coders[:2]] == [9, 6]
    assert mixed.assignments.filter(kind=Assignment.Kind.RETEST).count() == 3


def test_units_with_released_feedback_cannot_be_retested(study):
    first = open_round(study, coders=[study.coders[0].pk])
    Desk(first, study.coders[0]).code()
    Round.objects.update(feedback_released_at=timezone.now())
    assert "no units" in try_round(study, purpose="retest", retest_of=first.pk).json()["detail"]


def test_a_researcher_is_not_given_units_whose_answers_they_could_read(study):
    units = study.add_units(4)
    study.add_round([(units[0], study.coders[0], YES)])
    round_ = open_round(
        study, sample=study.add_sample(units).pk, coders=[study.researcher.pk, study.coders[1].pk]
    )
    Desk(round_, study.coders[1]).code()
    assert set(texts(Desk(round_, study.researcher).code())) == {unit.text for unit in units[1:]}
    retest = open_round(study, purpose="retest", retest_of=round_.pk, coders=[study.researcher.pk])
    Desk(retest, study.researcher).code()
    assert retest.assignments.filter(codings__counts=True).count() == 3


def test_a_researcher_who_becomes_a_coder_still_knows_what_they_could_read(study, api):
    round_, owner = open_round(study, 3, coders=[study.coders[0].pk]), api(study.owner)
    desk = Desk(round_, study.coders[0])
    desk.code(limit=1)
    assert owner.patch(study.api(f"members/{study.researcher.pk}/"), {"role": "coder"}).status_code == 200
    unread = desk.code()
    owner.post(round_api(round_, "coders/"), {"member": study.researcher.pk})
    assert sorted(texts(Desk(round_, study.researcher).code())) == sorted(texts(unread))
    assert round_.assignments.filter(coder=study.researcher, codings__counts=True).count() == 2


def test_a_coder_who_heard_a_discussion_stays_exposed_when_its_round_is_deleted(study, api):
    owner, round_ = api(study.owner), open_round(study, 1, coders=[study.coders[0].pk])
    other = open_round(study, sample=round_.sample_id, coders=[study.coders[1].pk])
    desk = Desk(round_, study.coders[0])
    unit = desk.next()
    agreed = {"unit": Unit.objects.get().key, "variable": "tone", "agreed": "0"}
    assert owner.put(round_api(other, "discussions/"), agreed).status_code == 200
    assert not desk.save(unit, YES)["counts"]
    assert owner.delete(round_api(other)).status_code == 204
    assert not desk.save(unit, NO)["counts"]
