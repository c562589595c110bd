import pytest
from django.utils import timezone

from annotation.models import Round
from annotation.rounds.opening import close_round
from evaluation.gold.adjudication import adjudicate
from evaluation.gold.drafts import start_correction
from evaluation.gold.options import Decision
from evaluation.gold.pooling import rounds_with_votes
from evaluation.models import Score
from evaluation.reports.corrected import corrected_score
from evaluation.reports.outdated import is_outdated
from evaluation.reports.subject import Subject
from tests.coding import Desk, try_round
from tests.gold import finished, freeze_gold, frozen_gold
from tests.runs import scored_run

CODEBOOK = {
    "variables": [
        {"name": "relevant", "type": "binary", "categories": [{"code": "0"}, {"code": "1"}]},
        {"name": "length", "type": "ratio"},
    ]
}


def number(unit):
    return int(unit.key[1:])


def answers(is_relevant):
    return {"relevant": str(int(is_relevant)), "length": 1}


@pytest.fixture
def scored(study):
    """Even units are relevant. The model and both coders also take every odd multiple of 3 for relevant."""

    def score(**split):
        study.publish(CODEBOOK)
        given = {
            unit: answers(number(unit) % 2 == 0 or number(unit) % 3 == 0) for unit in study.add_units(120)
        }
        round_ = study.add_round([(unit, coder, given[unit]) for unit in given for coder in study.coders[:2]])
        frozen_gold(study, [round_], **split)
        return scored_run(study, [{"id": unit.key} | each for unit, each in given.items()])

    return score


@pytest.fixture
def client(study, api):
    return api(study.researcher)


def ask_for_audit(study, client, score, **options):
    return client.post(study.api(f"gold-sets/{score.gold_set_id}/audits/"), options)


def audit(study, client, score, **options):
    """An audit with the right answers, stored in bulk and not yet handed in."""
    round_ = Round.objects.get(pk=ask_for_audit(study, client, score, **options).json()["id"])
    for turn in round_.assignments.select_related("unit"):
        turn.codings.create(answers=answers(number(turn.unit) % 2 == 0))
    round_.assignments.update(state="done")
    return round_


def corrected(study, client, score, query=""):
    return client.get(study.api(f"scores/{score.pk}/corrected/{query}"))


def test_an_audit_counts_once_it_is_handed_in_and_the_auditor_is_blind_until_then(
    study, client, scored, signed_in
):
    score = scored()
    round_ = audit(study, client, score)
    labels = study.api(f"gold-sets/{score.gold_set_id}/units/")
    assert round_.sample.size == 120 and client.get(labels).status_code == 403
    before = corrected(study, client, score).json()
    assert before["audit"] is None and "handed in" in before["no_audit"]
    assert before["observed"]["f1"]["value"] == 1 and before["votes"]["overall"]["f1"]["value"] > 0.99

    report = study.project.reports.create(gold_set=score.gold_set, as_of=timezone.now())
    assert not is_outdated(report)
    Desk(round_, study.researcher).hand_in()
    assert is_outdated(report)
    assert client.get(labels).status_code == 200
    found = corrected(study, client, score).json()["audit"]
    assert found["overall"]["precision"]["value"] == pytest.approx(60 / 80)
    assert (found["audited"], found["differing"], found["notes"]) == (120, 20, [])
    page = signed_in(study.researcher).get(study.page(f"runs/scores/{score.pk}/corrected/")).text
    assert "against the auditor" in page and "0.857" in page
    [table] = corrected_score(Subject(score.gold_set), score.gold_set.variable("relevant"))
    assert table.rows[1][1].endswith("to 1.00") and table.rows[2][1].startswith("0.857 [")
    assert "0 units left" in ask_for_audit(study, client, score).json()["detail"]


def test_a_researchers_audit_codings_count_but_are_no_votes(study, client, scored):
    score = scored()
    opened = ask_for_audit(study, client, score, units=3).json()
    assert ask_for_audit(study, client, score, units=3).json() == opened
    assert "still at work" in ask_for_audit(study, client, score, auditor=study.owner.pk).json()["detail"]
    round_ = Round.objects.get(pk=opened["id"])
    desk = Desk(round_, study.researcher)
    assert len(desk.code(answers(True))) == round_.assignments.filter(codings__counts=True).count() == 3
    desk.hand_in()
    close_round(member=study.owner, round_=round_)
    assert round_ not in rounds_with_votes(study.project)
    refusal = client.post(study.api("gold-sets/"), {"name": "Other", "rounds": [round_.pk]})
    assert "cannot start a gold set" in refusal.json()["detail"]
    assert "opened on the gold set" in try_round(study, purpose="audit").text


def test_further_audits_take_new_units_and_pool(study, client, scored):
    score = scored()
    for units in (40, 30):
        close_round(
            member=study.owner, round_=audit(study, client, score, units=units, auditor=study.coders[0].pk)
        )
    found = corrected(study, client, score).json()["audit"]
    assert found["audited"] == 70 and "had coded, decided or discussed 70 units" in found["notes"][0]
    listed = client.get(study.api(f"gold-sets/{score.gold_set_id}/audits/")).json()
    assert [each["coded"] for each in listed["audits"]] == [40, 30] and listed["suggested_units"] == 50


def test_mending_the_audited_labels_does_not_hide_the_other_errors(study, client, scored):
    score = scored()
    round_ = audit(study, client, score, units=60, seed=1)
    close_round(member=study.owner, round_=round_)
    before = corrected(study, client, score).json()["audit"]["overall"]
    draft = finished(start_correction(member=study.owner, gold_set=score.gold_set, note="After the audit."))
    for turn in round_.assignments.select_related("unit"):
        if number(turn.unit) % 6 == 3:
            decision = Decision(unit=turn.unit.key, variable="relevant", label="0", reason="The audit.")
            adjudicate(member=study.owner, gold_set=draft, decision=decision)
    again = Score.objects.get(gold_set=freeze_gold(study, draft))
    assert corrected(study, client, again).json()["audit"]["overall"] == before


def test_the_test_part_stays_sealed_and_numbers_have_no_correction(study, client, scored):
    score = scored(test_share=0.5)
    close_round(member=study.owner, round_=audit(study, client, score))
    found = corrected(study, client, score).json()
    assert found["audit"]["audited"] == 60 and "there are 60" in found["no_votes"]
    assert corrected(study, client, score, "?part=all").status_code == 403
    assert "no categories" in corrected(study, client, score, "?variable=length").json()["detail"]
