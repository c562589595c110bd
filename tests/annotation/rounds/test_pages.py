from django.db.models import F

from annotation.models import Round
from annotation.reliability.stored import current_reliability
from tests.coding import NO, YES, Desk, open_round, round_api
from tests.study import CODEBOOK


def test_each_kind_of_round_has_its_page_and_its_line_in_the_list(study, signed_in):
    imported = study.add_round([(study.add_units(1)[0], study.coders[0], YES)])
    wordings = {
        imported: "Coded elsewhere",
        open_round(study, design={"kind": "rotation", "coders_per_unit": 2}): "in rotation",
        open_round(study, design={"kind": "shared", "shared_units": 2}): "2 units for everyone",
        open_round(study, design={"kind": "first_come", "coders_per_unit": 2}): "first come",
        open_round(study, purpose="retest", retest_of=imported.pk): "their own units again",
    }
    browser = signed_in(study.owner)
    listed = browser.get(study.page("rounds/")).text
    for round_, wording in wordings.items():
        assert wording in listed
        assert wording in browser.get(study.page(f"rounds/{round_.pk}/")).text


def test_comments_stay_text_and_a_flag_can_be_taken_back(study, signed_in):
    round_ = open_round(study)
    desk = Desk(round_, study.coders[0])
    desk.code(limit=1, comment="<b>odd</b>")
    [flagged] = desk.code(limit=1, flagged=True)
    browser, url = signed_in(study.owner), study.page(f"rounds/{round_.pk}/")
    assert "&lt;b&gt;odd" in browser.get(url).text
    assert "Flagged" in browser.get(url).text
    desk.save(flagged)
    assert "Flagged" not in browser.get(url).text


def test_a_coders_home_leads_to_the_next_step(study, signed_in):
    def home():
        return signed_in(study.coders[0]).get(study.page()).text

    assert "Nothing to code yet" in home()
    desk = Desk(open_round(study, 2), study.coders[0])
    assert "Start coding" in home()
    desk.code()
    assert "Review and hand in" in home()
    desk.hand_in()
    assert "Handed in" in home()
    Round.objects.update(closed_at=F("created_at"), feedback_released_at=F("created_at"))
    assert "See feedback" in home()


def test_a_researchers_home_leads_through_pilots_to_production_before_gold(study, api, signed_in):
    def next_step():
        return signed_in(study.owner).get(study.page()).context["next_step"]

    def code_and_close(round_, second_answers):
        for coder, answers in zip(study.coders, (YES, second_answers, YES), strict=True):
            Desk(round_, coder).code(answers)
        assert "All its codings are in" in next_step().why
        api(study.owner).post(round_api(round_, "close/"))
        current_reliability(Round.objects.get(pk=round_.pk))

    study.add_units(9)
    training = open_round(study, 2, purpose="training")
    assert "its right answer" in next_step().why
    api(study.owner).post(round_api(training, "close/"))
    code_and_close(open_round(study, 2), NO)
    assert next_step().label == "Review the disagreements"
    study.publish(CODEBOOK | {"rules": "Prices count."})
    assert "new version" in next_step().why
    code_and_close(open_round(study, 2), YES)
    assert next_step().label == "Open a production round"
    code_and_close(open_round(study, 2, purpose="production"), YES)
    assert next_step().label == "Build a gold set"
    assert list(Round.objects.order_by("pk").values_list("name", flat=True)) == [
        "Training round 1",
        "Reliability round 1",
        "Reliability round 2",
        "Production round 1",
    ]
