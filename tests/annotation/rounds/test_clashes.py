"""No ordinary order of steps makes coders work for nothing, or leaves alpha only the easy units."""

import pytest

from annotation.models import Coding, Round, Sample
from tests.coding import NO, YES, Desk, open_round, round_api, texts, try_round


@pytest.fixture
def owner(study, api):
    return api(study.owner)


def piloted(study, units):
    return study.add_round([(unit, study.coders[0], YES) for unit in units])


def release(owner, round_):
    return owner.put(round_api(round_, "feedback/released/"))


def discuss(owner, round_, unit):
    assert (
        owner.put(round_api(round_, "discussions/"), {"unit": unit.key, "variable": "tone"}).status_code
        == 200
    )


def test_a_sample_is_not_coded_again_without_its_hard_units(study, owner):
    units = study.add_units(50)
    pilot = piloted(study, units)
    discuss(owner, pilot, units[0])
    again = open_round(study, sample=pilot.sample_id)
    assert (again.exposed_units, again.assignments.count()) == (1, 3 * 49)
    discuss(owner, pilot, units[1])
    assert "discussed 2 of these 50" in try_round(study, sample=pilot.sample_id).json()["detail"]


def test_a_retest_says_that_it_lacks_the_discussed_units(study, owner):
    units = study.add_units(4)
    pilot = piloted(study, units)
    discuss(owner, pilot, units[0])
    retest = open_round(study, purpose="retest", retest_of=pilot.pk)
    Desk(retest, study.coders[0]).code(NO)
    assert "left out (1)" in owner.get(round_api(retest, "reliability/")).json()["intra_notes"][-1]


@pytest.mark.parametrize("kind", ["rotation", "first_come"])
def test_units_go_to_coders_for_whom_they_count(study, owner, kind):
    units = study.add_units(12)
    release(owner, piloted(study, units[:6]))
    round_ = open_round(study, sample=study.add_sample(units).pk, design={"kind": kind, "coders_per_unit": 2})
    for coder in study.coders:
        Desk(round_, coder).code()
    saved = Coding.objects.filter(assignment__round=round_)
    assert saved.count() == saved.filter(counts=True).count() == 24


def test_a_coder_who_joins_skips_the_units_they_had_feedback_on(study, owner):
    units = study.add_units(3)
    release(owner, piloted(study, units[:2]))
    round_ = open_round(study, sample=study.add_sample(units).pk, coders=[study.coders[1].pk])
    owner.post(round_api(round_, "coders/"), {"member": study.coders[0].pk})
    assert texts(Desk(round_, study.coders[0]).code()) == [units[2].text]


@pytest.mark.parametrize("purpose", ["retest", "reliability"])
def test_feedback_waits_for_a_round_that_needs_the_units(study, owner, purpose):
    pilot = piloted(study, study.add_units(4))
    source = {"retest_of": pilot.pk} if purpose == "retest" else {"sample": pilot.sample_id}
    later = open_round(study, purpose=purpose, **source)
    assert "still needs 4 codings" in release(owner, pilot).json()["detail"]
    assert Round.objects.get(pk=pilot.pk).feedback_released_at is None
    Desk(later, study.coders[0]).code()
    assert release(owner, pilot).status_code == 204


def test_feedback_hands_on_a_chance_overlap(study, owner):
    main = open_round(study, 60, design={"kind": "rotation", "coders_per_unit": 2})
    unit = main.assignments.filter(coder=study.coders[0]).first().unit
    assert release(owner, piloted(study, [unit])).status_code == 204
    waiting = main.assignments.filter(unit=unit, state="waiting")
    assert {turn.coder for turn in waiting} == set(study.coders[1:])


def test_practice_and_production_do_not_share_units(study, owner):
    main = open_round(study, purpose="production")
    for practice in ({"purpose": "training", "sample": main.sample_id}, {"known_sample": main.sample_id}):
        assert "is still open and has 6" in try_round(study, **practice).json()["detail"]
    owner.post(round_api(main, "close/"))
    open_round(study, purpose="training", sample=main.sample_id)
    assert "no gold set" in try_round(study, purpose="production", sample=main.sample_id).json()["detail"]


def test_retests_that_nobody_would_get_are_refused(study, owner):
    pilot = piloted(study, study.add_units(4))
    release(owner, pilot)
    assert "No coder has a unit" in try_round(study, retest_of=pilot.pk, retest_units=2).json()["detail"]


def test_a_round_opened_by_mistake_gives_its_units_back(study, owner):
    study.add_units(5)
    mistake = open_round(study, purpose="training", units="all")
    assert owner.delete(study.api(f"samples/{mistake.sample_id}/")).status_code == 400
    owner.delete(round_api(mistake))
    assert open_round(study, units="all").sample.size == 5

    own = open_round(study)
    owner.delete(round_api(own))
    assert owner.delete(study.api(f"samples/{own.sample_id}/")).status_code == 204
    assert Sample.objects.count() == 1
