import pytest

from annotation.models import Coding
from annotation.rounds.opening import close_round
from annotation.rounds.training import compare
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Codebook
from tests.coding import NO, YES, Desk, open_round, round_api, try_round
from tests.study import CODEBOOK


def training(study, size=4, **options):
    round_ = open_round(study, size, purpose="training", **options)
    Desk(round_, study.owner).code(YES, comment="Since it names **jobs**.")
    return round_


def test_a_unit_waits_for_the_researchers_answer(study):
    round_ = open_round(study, 3, purpose="training")
    desk = Desk(round_, study.coders[0])
    assert desk.start()["state"] == "awaiting_answers"
    Desk(round_, study.owner).code(limit=1)
    assert len(desk.start(20)["queue"]) == 1


def test_feedback_comes_with_the_save_and_makes_the_answer_final(study):
    desk = Desk(training(study), study.coders[0])
    unit = desk.start(20)["units"][0]
    assert "jobs" not in "".join(desk.heard)
    feedback = desk.save(unit, NO)["feedback"]
    assert feedback["matches"] == {"relevant": False, "tone": False}
    assert feedback["answers"] == YES
    assert "<strong>jobs</strong>" in feedback["explanation_html"]
    again = desk.save(unit, YES)
    assert (again["revision"], again["counts"], again["feedback"]) == (2, False, feedback)
    assert Coding.objects.get(assignment__coder=study.coders[0], counts=True).answers["relevant"] == "0"


def test_a_pass_does_not_hide_the_variable_that_a_coder_gets_wrong(study, api, signed_in):
    round_ = training(study, 2, pass_mark=0.6, coders=[study.coders[0].pk])
    Desk(round_, study.coders[0]).code(YES | {"tone": "0"})
    (result,) = api(study.owner).get(study.api("training/")).json()
    assert result["passed"]
    assert {name: own["matched"] for name, own in result["variables"].items()} == {
        "relevant": 2,
        "topic": 2,
        "tone": 0,
    }
    assert (
        '<td>tone <small class="muted nowrap">0 of 2'
        in signed_in(study.owner).get(study.page("rounds/")).text
    )


def test_a_private_comment_does_not_become_an_explanation(study):
    checked = open_round(study, 1, reference=study.owner.pk, coders=[study.coders[0].pk])
    Desk(checked, study.owner).code(comment="Watch coder-1 on this one.")
    Desk(checked, study.coders[0]).code()
    close_round(member=study.owner, round_=checked)
    desk = Desk(open_round(study, purpose="training", sample=checked.sample_id), study.coders[1])
    feedback = desk.save(desk.next())["feedback"]
    assert (feedback["answers"], feedback["explanation_html"]) == (YES, "")


def test_a_pass_mark_gates_the_next_round(study, api):
    gate = training(study, pass_mark=0.75)
    good, weak, late = study.coders
    later = open_round(study, gate=gate.pk)
    Desk(gate, good).code(YES | {"tone": "0"}, limit=3)
    assert Desk(later, good).start() | {"total": 0} == {
        "state": "gated",
        "queue": [],
        "units": [],
        "done": 0,
        "total": 0,
        "training": None,
    }
    Desk(gate, good).code(YES)
    Desk(gate, weak).code(NO)
    assert [Desk(later, coder).start()["state"] for coder in study.coders] == ["coding", "gated", "gated"]

    Desk(training(study, pass_mark=0.75, coders=[weak.pk]), weak).code(YES)
    api(study.owner).post(round_api(later, f"coders/{late.pk}/admit/"))
    assert [Desk(later, coder).start()["state"] for coder in study.coders] == ["coding"] * 3
    record = api(study.owner).get(study.api("training/")).json()
    assert [(r["coder"], r["share"], r["passed"], r["waived_for"]) for r in record] == [
        ("coder-1", 0.75, True, []),
        ("coder-2", 0, False, []),
        ("coder-2", 1, True, []),
        ("coder-3", None, None, [later.name]),
    ]


def test_a_unit_with_feedback_never_counts_for_that_coder_again(study):
    trained = training(study, 2)
    Desk(trained, study.coders[0]).code()
    assert "coder-1 has had sight" in try_round(study, sample=trained.sample_id).json()["detail"]
    units = [*(row.unit for row in trained.sample.units.all()), *study.add_units(3)]
    later = open_round(study, sample=study.add_sample(units).pk)
    assert later.exposed_units == 2
    for coder, counting in zip(study.coders, (3, 5), strict=False):
        assert len(Desk(later, coder).code()) == counting
        assert later.assignments.filter(coder=coder, codings__counts=True).count() == counting


def test_answers_by_api_are_stored_whole_or_not_at_all(study, api):
    round_, owner = open_round(study, 2, purpose="training"), api(study.owner)
    url = round_api(round_, "reference/")
    rows = [
        {"unit": "u1", "answers": YES, "explanation": "Why."},
        {"unit": "u2", "answers": {"relevant": "7"}},
    ]
    assert owner.put(url, rows).json()["detail"].startswith("Row 2, unit “u2”: “7” is not a code")
    assert not Coding.objects.exists()
    assert [owner.put(url, rows[:1]).json()["changed"] for _ in range(2)] == [1, 0]
    listed = owner.get(url).json()["items"]
    assert [(row["unit"], row["answers"], row["explanation"]) for row in listed] == [
        ("u1", YES, "Why."),
        ("u2", None, None),
    ]
    assert api(study.researcher).put(url, rows[:1]).status_code == 400


def test_known_answers_are_mixed_in_and_reuse_what_the_researcher_gave(study):
    trained = training(study, 3, coders=[study.coders[0].pk])
    Desk(trained, study.coders[0]).code()
    for design in ({"kind": "all"}, {"kind": "first_come", "coders_per_unit": 3}):
        round_ = open_round(study, 10, purpose="production", known_sample=trained.sample_id, design=design)
        assert Desk(round_, study.owner).start()["state"] == "done"
        desks = [Desk(round_, coder) for coder in study.coders[:2]]
        assert [len(desk.code(NO)) for desk in desks] == [10, 13]
        assert "jobs" not in "".join(desks[1].heard)
        assert round_.assignments.filter(kind="known", codings__counts=True).count() == 3


def test_another_researcher_can_take_over_the_answers(study, api):
    round_, owner = open_round(study, 3, purpose="training"), api(study.owner)
    Desk(round_, study.owner).code(limit=1)
    Desk(round_, study.owner).hand_in()
    owner.post(round_api(round_, "coders/"), {"member": study.researcher.pk, "as_reference": True})
    assert len(Desk(round_, study.researcher).code()) == 2
    assert len(Desk(round_, study.coders[0]).code()) == 3


def test_a_missed_filter_is_one_mistake():
    given = NO | {"topic": NOT_APPLICABLE, "tone": "1", "note": "x"}
    assert compare(Codebook.model_validate(CODEBOOK), given, YES) == {"relevant": False, "tone": True}


@pytest.mark.parametrize(
    ("bounds", "given", "match"),
    [
        ({"maximum": 100}, 30, True),
        ({"maximum": 100}, 31, False),
        ({}, 22, True),
        ({}, 23, False),
        ({}, CANNOT_CODE, False),
    ],
)
def test_a_number_matches_within_a_tenth(bounds, given, match):
    codebook = Codebook.model_validate(
        {"variables": [{"name": "n", "type": "interval", "minimum": 0} | bounds]}
    )
    assert compare(codebook, {"n": given}, {"n": 20}) == {"n": match}


def test_a_researcher_who_takes_over_keeps_the_earlier_answers(study, api):
    round_ = open_round(study, 2, purpose="training")
    url, successor = round_api(round_, "reference/"), api(study.researcher)
    rows = [{"unit": unit, "answers": YES} for unit in ("u1", "u2")]
    api(study.owner).put(url, rows[:1])
    successor.delete(round_api(round_, f"coders/{study.owner.pk}/"))
    successor.post(round_api(round_, "coders/"), {"member": study.researcher.pk, "as_reference": True})
    assert "which is final" in successor.put(url, [{"unit": "u1", "answers": NO}]).json()["detail"]
    assert "listed twice" in successor.put(url, rows + rows).json()["detail"]
    assert successor.put(url, rows).json()["changed"] == 1
    assert [row["answers"] for row in successor.get(url).json()["items"]] == [YES, YES]
