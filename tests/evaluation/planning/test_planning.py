import numpy as np
import pytest
from sklearn.metrics import f1_score

from annotation.models import RoundCoder
from assay.scoring.options import Target
from evaluation.gold.commitments import set_target
from tests.gold import frozen_gold
from tests.runs import scored_run

UNITS = 1500
TYPED = "prevalence=0.3&alpha=0.7&f1=0.8&threshold=0.7"


def simulated_pilot(study, coders=3, paired=UNITS, error=0.15, **freezing):
    """A round, a score, and true F1 by variable. Coders and model err independently."""
    rng, units = np.random.default_rng(5), study.add_units(UNITS)
    truth = {"relevant": (rng.random(UNITS) < 0.3).astype(int), "tone": rng.integers(3, size=UNITS)}

    def answers(error):
        relevant = truth["relevant"] ^ (rng.random(UNITS) < error)
        tone = (truth["tone"] + (rng.random(UNITS) < error) * rng.integers(1, 3, UNITS)) % 3
        return (
            relevant,
            tone,
            [{"relevant": str(r), "tone": str(t - 1)} for r, t in zip(relevant, tone, strict=True)],
        )

    codings = [
        (unit, coder, given)
        for n, coder in enumerate(study.coders[:coders])
        for unit, given in list(zip(units, answers(error)[2], strict=True))[: paired if n else None]
    ]
    round_ = study.add_round(codings)
    gold_set = frozen_gold(study, [round_], **freezing)
    set_target(member=study.owner, gold_set=gold_set, name="relevant", target=Target(threshold=0.7))
    relevant, tone, rows = answers(0.1)
    score = scored_run(study, [{"id": unit.key} | row for unit, row in zip(units, rows, strict=True)])
    true = {
        "relevant": f1_score(truth["relevant"], relevant),
        "tone": f1_score(truth["tone"], tone, average="macro"),
    }
    return round_, score, true


@pytest.mark.parametrize(("coders", "paired"), [(3, UNITS), (2, 300)])
def test_a_score_s_expected_gap_is_close_to_the_real_one(study, api, signed_in, coders, paired):
    _, score, true = simulated_pilot(study, coders, paired)
    found = api(study.modeller).get(study.api(f"scores/{score.pk}/")).json()
    for name, f1 in true.items():
        gap, observed = found["gaps"][name], found["variables"][name]["headline"]["estimate"]["value"]
        assert gap["direction"] == "downward"
        assert gap["bias"]["value"] == pytest.approx(observed - f1, rel=0.3)
        assert gap["size"]["value"] >= max(-gap["bias"]["value"], gap["sampling"]["value"])
    assert found["gaps"]["relevant"]["raised_threshold"] == 0.7 + found["gaps"]["relevant"]["size"]["value"]
    assert (
        "expected to lower F1" in signed_in(study.modeller).get(study.page(f"runs/scores/{score.pk}/")).text
    )


def test_leaving_out_the_ties_of_two_coders_can_flatter_a_model(study, api):
    """The model is right wherever the coders agree, and on half of their ties."""
    units = study.add_units(200)
    codings = [
        (unit, coder, {"relevant": str(place if n < 16 else n % 2), "tone": "0"})
        for n, unit in enumerate(units)
        for place, coder in enumerate(study.coders[:2])
    ]
    frozen_gold(study, [study.add_round(codings)], undecided="leave_out")
    score = scored_run(study, [{"id": unit.key, "relevant": str(n % 2)} for n, unit in enumerate(units)])
    gap = api(study.modeller).get(study.api(f"scores/{score.pk}/")).json()["gaps"]["relevant"]
    assert gap["direction"] == "either way" and gap["size"]["value"] == pytest.approx(0.02, abs=0.003)
    assert "flatters it by 0.040" in " ".join(gap["notes"])


def test_without_second_votes_only_the_sampling_error_is_given(study, api):
    _, score, _ = simulated_pilot(study, coders=1)
    gap = api(study.modeller).get(study.api(f"scores/{score.pk}/")).json()["gaps"]["relevant"]
    assert (gap["direction"], gap["size"]["value"]) == ("unknown", None)
    assert "two votes" in gap["bias"]["reason"]
    assert 0.005 < gap["sampling"]["value"] < 0.03


def test_a_pilot_gives_the_values_without_its_coders_errors(study, api, signed_in):
    round_, score, true = simulated_pilot(study)
    client, pilot = api(study.researcher), f"?round={round_.pk}&run={score.run_id}"
    found = client.get(study.api(f"plan/{pilot}")).json()
    assert found["study"]["prevalence"] == pytest.approx(0.3, abs=0.03)
    assert found["coder_accuracy"] == pytest.approx(0.85, abs=0.015)
    assert found["study"]["f1"] == pytest.approx(true["relevant"], abs=0.025)
    assert (found["study"]["threshold"], found["pilot"]["category"]) == (0.7, "1")
    from_run = client.get(study.api(f"plan/?run={score.run_id}")).json()["study"]
    assert from_run == pytest.approx(found["study"], abs=0.015)
    assert client.get(study.api(f"plan/{pilot}&alpha=0.9")).json()["study"]["alpha"] == 0.9
    assert "threshold" in client.get(study.api(f"plan/{pilot}&variable=tone")).json()["detail"]
    assert client.get(study.api(f"plan/{pilot}&category=9")).status_code == 400

    page = signed_in(study.researcher).get(
        study.page(f"planner/{pilot}&variable=tone&category=9&category_of=x")
    )
    assert "The pilot does not give a threshold" in page.text
    assert (
        api(study.outsider).get(f"/api/v1/projects/{study.outsider.project_id}/plan/{pilot}").status_code
        == 404
    )


def test_a_blind_researcher_learns_nothing_from_their_round(study, api):
    codings = [(unit, coder, {"relevant": "1"}) for unit in study.add_units(3) for coder in study.coders]
    round_ = study.add_round(codings, closed=False)
    RoundCoder.objects.create(round=round_, member=study.researcher)
    assert api(study.researcher).get(study.api(f"plan/?round={round_.pk}&{TYPED}")).status_code == 403


def test_the_page_keeps_the_form_and_names_what_is_wrong(study, signed_in):
    page = signed_in(study.researcher).get(study.page("planner/?prevalence=30&alpha=0.66")).text
    assert "prevalence: Input should be less than" in page and 'value="0.66"' in page
