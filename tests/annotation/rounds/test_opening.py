import sys

import pytest
from django.utils import timezone

from annotation.models import Assignment, Coding, Import, Round, Sample, Unit
from annotation.people import remove
from annotation.rounds import opening
from annotation.rounds.options import NewRound
from annotation.rounds.tie_break import open_tie_break
from assay.errors import InputError
from assay_jobs.models import Job
from assay_jobs.running import run_jobs
from tests.coding import NO, YES, Desk, open_round, round_api, texts, try_round


def test_a_number_of_units_is_all_that_a_first_round_needs(study):
    study.add_units(30)
    round_ = open_round(study, units=12)
    orders = [texts(Desk(round_, coder).start(20)["units"]) for coder in study.coders]
    assert (round_.sample.design, round_.sample.size) == ("random", 12)
    assert len({frozenset(order) for order in orders}) == 1
    assert len({tuple(order) for order in orders}) == 3
    assert open_round(study, units="all").assignments.count() == 90


def after_writing_turns(monkeypatch, action):
    """Once, when the next round's assignments are written."""
    insert = opening.insert_turns

    def insert_and_act(round_, placed):
        insert(round_, placed)
        monkeypatch.undo()
        action(round_)

    monkeypatch.setattr(opening, "insert_turns", insert_and_act)


def test_a_round_that_is_killed_as_it_opens_never_shows(study, api, monkeypatch):
    study.publish()
    study.add_units(5)
    logged = study.project.events.count()
    after_writing_turns(monkeypatch, sys.exit)
    with pytest.raises(SystemExit):
        opening.open_round(member=study.owner, options=NewRound(units=4))
    hidden, coder = Round.with_incomplete.get(), api(study.coders[0])
    assert hidden.assignments.count() == 12
    assert (Round.objects.count(), Sample.objects.count(), study.project.events.count()) == (0, 0, logged)
    assert coder.get(study.api("work/")).json() == []
    assert coder.post(round_api(hidden, "work/")).status_code == 404
    Job.objects.update(due_at=timezone.now())
    run_jobs()
    assert not any(model._base_manager.exists() for model in (Round, Sample, Assignment, Import))


def test_a_round_takes_in_what_changed_while_it_opened(study, monkeypatch):
    study.add_units(5)
    after_writing_turns(monkeypatch, lambda _: remove(member=study.owner, other=study.coders[0]))
    round_ = open_round(study, units=4)
    assert set(Assignment.objects.values_list("round", "coder", "state")) == {
        (round_.pk, coder.pk, "waiting") for coder in study.coders[1:]
    }
    actions = list(study.project.events.order_by("pk").values_list("action", flat=True))
    assert actions[-3:] == ["member_removed", "sample_drawn", "round_opened"]
    assert (Sample.with_incomplete.count(), Import.objects.count(), Job.objects.count()) == (1, 0, 0)


def test_a_seed_repeats_the_assignments(study):
    sample = study.add_sample(study.add_units(20)).pk
    design = {"kind": "rotation", "coders_per_unit": 2}
    first, second = (open_round(study, sample=sample, design=design, seed=5) for _ in range(2))
    plans = [set(round_.assignments.values_list("unit", "coder", "position")) for round_ in (first, second)]
    assert plans[0] == plans[1]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"design": {"kind": "rotation", "coders_per_unit": 4}}, "at least 4 coders, not 3"),
        ({"design": {"kind": "first_come", "coders_per_unit": 4}}, "at least 4 coders"),
        ({"design": {"kind": "rotation"}}, "needs coders_per_unit"),
        ({"design": {"kind": "shared", "shared_units": 7}}, "has only 6"),
        ({"design": {"kind": "rotation", "coders_per_unit": 1}, "units": 2}, "too few units"),
        ({"coders": []}, "at least one coder"),
        ({"coders": [999_999]}, "no member 999999"),
        ({"sample": 999_999}, "no sample"),
        ({"codebook_version": 9}, "no version 9"),
        ({"pass_mark": 0.8}, "Only a training round"),
        ({"purpose": "retest"}, "which round"),
        ({"retest_units": 2}, "at most 0 of them again"),
    ],
)
def test_an_impossible_round_is_refused_with_the_reason_and_leaves_nothing(study, options, reason):
    study.add_units(6)
    response = try_round(study, **options if "sample" in options else {"units": "all"} | options)
    assert response.status_code == 400
    assert reason in response.json()["detail"]
    assert not Round.objects.exists()
    assert not Sample.objects.exists()


def test_people_and_units_that_cannot_take_part_are_named(study):
    assert "modeller" in try_round(study, coders=[study.modeller.pk]).json()["detail"]
    assert "no member" in try_round(study, coders=[study.outsider.pk]).json()["detail"]
    assert "both" in try_round(study, purpose="training", coders=[study.owner.pk]).json()["detail"]
    assert "no researcher" in try_round(study, coders=[study.owner.pk], reference=study.coders[0].pk).text
    bare = Unit.objects.create(project=study.project, key="bare", text=None)
    assert "“bare” has no text" in try_round(study, sample=study.add_sample([bare]).pk).json()["detail"]


def test_a_round_on_an_enlarged_sample_skips_what_is_coded(study, api):
    study.add_units(30)
    first = open_round(study, units=5)
    coded = texts(Desk(first, study.coders[0]).code(limit=4))
    api(study.owner).post(round_api(first, "close/"))
    larger = api(study.owner).post(study.api(f"samples/{first.sample_id}/enlargements/"), {"size": 12}).json()
    asked = texts(Desk(open_round(study, sample=larger["id"]), study.coders[1]).code())
    assert len(asked) == 8
    assert not set(asked) & set(coded)


def test_only_a_round_without_codings_can_be_deleted(study, api):
    empty, used = open_round(study), open_round(study)
    Desk(used, study.coders[0]).code(limit=1)
    assert api(study.owner).delete(round_api(empty)).status_code == 204
    assert api(study.owner).delete(round_api(used)).status_code == 400
    assert list(Round.with_incomplete.all()) == [used]


def test_a_tie_break_goes_only_to_coders_who_have_not_voted(study):
    one, two, three = study.coders
    a, b, c = study.add_units(3)
    votes = [(a, one, YES), (a, two, NO), (b, one, YES), (b, three, NO), *((c, m, NO) for m in study.coders)]
    version = study.add_round(votes).codebook_version
    asking = {"member": study.owner, "name": "More votes", "version": version}
    round_ = open_tie_break(**asking, units=[a.key, b.key, c.key])
    assert set(round_.assignments.values_list("unit", "coder")) == {
        (a.pk, three.pk),
        (b.pk, two.pk),
        (c.pk, None),
    }
    Desk(round_, three).code()
    assert Coding.objects.get(assignment__round=round_).assignment.kind == Assignment.Kind.TIE_BREAK
    with pytest.raises(InputError, match="Every coder has answered"):
        open_tie_break(**asking, units=[c.key])
    with pytest.raises(InputError, match="can see the votes"):
        open_tie_break(**asking, units=[c.key], coders=[study.researcher.pk])


def test_a_round_that_is_killed_as_it_is_deleted_takes_its_sample_along(study, monkeypatch):
    study.add_units(5)
    round_ = open_round(study, units=4)
    monkeypatch.setattr(opening.Hiding, "discard", sys.exit)
    with pytest.raises(SystemExit):
        opening.delete_round(member=study.owner, round_=round_)
    assert (Round.objects.count(), Sample.objects.count()) == (0, 0)
    Job.objects.update(due_at=timezone.now())
    run_jobs()
    assert not any(model._base_manager.exists() for model in (Round, Sample, Assignment, Import))
