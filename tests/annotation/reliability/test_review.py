import pytest

from annotation.codebooks.drafts import current_draft
from annotation.models import Assignment, Coding, Discussion, RoundCoder, Unit
from assay_jobs.running import run_jobs


@pytest.fixture
def disputed(study):
    """u1 is agreed, u2 is disputed by one step and u3 by two."""
    tones = [("1", "1", "1"), ("0", "0", "1"), ("-1", "1", "1")]
    units = study.add_units(3)
    round_ = study.add_round(
        [
            (unit, coder, {"tone": tone})
            for unit, row in zip(units, tones, strict=True)
            for coder, tone in zip(study.coders, row, strict=True)
        ]
    )
    turn = Assignment.objects.create(round=round_, unit=units[2], coder=study.owner, position=0)
    Coding.objects.create(
        assignment=turn, answers={"tone": "0"}, comment="<b>Irony</b>", late=True, counts=False
    )
    return round_


def units(api, study, round_, query=""):
    return api(study.researcher).get(study.api(f"rounds/{round_.pk}/reliability/units/?{query}"))


def discuss(api, study, round_, **outcome):
    body = {"unit": "u3", "variable": "tone"} | outcome
    return api(study.researcher).put(study.api(f"rounds/{round_.pk}/discussions/"), body)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["u3", "u2"]),
        ("offset=1", ["u2"]),
        ("coder=coder-3", ["u2"]),
        ("coder=coder-1&coder=coder-2", ["u3"]),
        ("variable=tone&category=0&category=1", ["u2"]),
        ("variable=tone&given=1", ["u1", "u3", "u2"]),
        ("coder=nobody", []),
        ("against=reference", []),
    ],
)
def test_a_query_finds_its_units_with_the_worst_first(study, api, disputed, query, expected):
    assert [case["unit"] for case in units(api, study, disputed, query).json()["items"]] == expected


@pytest.mark.parametrize(
    "query", ["category=1", "variable=tone&category=7", "first=2", "limit=0", "against=x"]
)
def test_a_query_that_makes_no_sense_is_refused(study, api, signed_in, disputed, query):
    assert units(api, study, disputed, query).status_code == 400
    page = signed_in(study.researcher).get(study.page(f"reliability/{disputed.pk}/units/?{query}"))
    assert page.status_code == 400


def test_comments_are_shown_as_text_and_late_codings_are_marked(study, signed_in, disputed):
    page = signed_in(study.researcher).get(study.page(f"reliability/{disputed.pk}/units/")).text
    assert "&lt;b&gt;Irony&lt;/b&gt;" in page
    assert page.count("late or not independent") == 1


def test_an_agreement_is_no_coding_and_repeating_it_adds_nothing(study, api, disputed):
    codings = Coding.objects.count()
    for _ in range(2):
        saved = discuss(api, study, disputed, agreed="Negative", note="Irony", as_example=True).json()
    assert (saved["agreed"], saved["is_example"]) == ("-1", True)
    assert (Discussion.objects.count(), Coding.objects.count()) == (1, codings)
    negative = current_draft(study.project).content["variables"][2]["categories"][0]
    assert negative["examples"] == [{"text": "Text number 3.", "note": "Irony", "unit": "u3"}]
    assert units(api, study, disputed).json()["items"][0]["discussion"]["note"] == "Irony"


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        ({"agreed": "7"}, "not a category"),
        ({"agreed": "[not applicable]"}, "not applicable"),
        ({"unit": "u9"}, "no unit “u9”"),
        ({"variable": "note"}, "no variable"),
        ({"as_example": True}, "needs an agreed answer"),
        ({"unit": "u2", "agreed": "0", "as_example": True}, "without its text"),
    ],
)
def test_a_bad_outcome_saves_nothing(study, api, disputed, outcome, message):
    Unit.objects.filter(key="u2").update(text=None)
    assert message in discuss(api, study, disputed, **outcome).json()["detail"]
    assert not Discussion.objects.exists()


def release(api, study, round_):
    return api(study.researcher).put(study.api(f"rounds/{round_.pk}/feedback/released/"))


def feedback(api, study, round_, coder):
    return api(coder).get(study.api(f"rounds/{round_.pk}/feedback/"))


def test_feedback_is_a_coders_own_and_waits_for_its_release(study, api, signed_in, disputed):
    coder = study.coders[0]
    discuss(api, study, disputed, unit="u2", agreed="1", note="Praise counts")
    assert feedback(api, study, disputed, coder).status_code == 403
    release(api, study, disputed)
    response = feedback(api, study, disputed, coder)
    own = response.json()
    assert own["variables"]["tone"]["with_others"] == {"share": pytest.approx(2 / 3), "units": 3}
    assert [(lesson["unit"], lesson["agreed"], lesson["others"]) for lesson in own["lessons"]] == [
        ("u2", "1", {"Neutral": 1, "Positive": 1}),
        ("u3", None, {"Positive": 2}),
    ]
    study.project.members.filter(pk=study.owner.pk).update(name="Renamed")
    client, url = signed_in(coder), study.page(f"feedback/{disputed.pk}/")
    assert "Computing the figures" in client.get(url).text
    run_jobs()
    page = client.get(url).text
    assert "Praise counts" in page
    assert not any(hidden in response.text + page for hidden in ("coder-2", "coder-3", "Irony"))


def test_feedback_is_not_released_while_the_round_is_open(study, api, coded):
    assert "Close the round first" in release(api, study, coded).json()["detail"]


def test_feedback_hides_units_that_the_coder_may_meet_again(study, api, disputed):
    release(api, study, disputed)
    again = study.add_round([(Unit.objects.get(key="u3"), study.coders[1], {})], closed=False)
    RoundCoder.objects.create(round=again, member=study.coders[0])
    assert feedback(api, study, disputed, study.coders[0]).json()["lessons"] == []
