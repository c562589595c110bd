import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from assay.errors import InputError
from assay.simulation.coders import coder_error
from assay.simulation.kinds import Overlap
from assay.simulation.measurement import measure
from assay.simulation.planner import plan
from assay.simulation.plans import Study
from assay.validation import validate

USUAL = {"prevalence": 0.3, "alpha": 0.7, "f1": 0.8, "threshold": 0.7}


def coded_unit_by_unit(study, f1, option, trials=2000):
    """Measured F1 and the codings that it took, with a third coder for the ties of two."""
    rng, shape = np.random.default_rng(4), (trials, option.units)
    truth = rng.random(shape) < study.prevalence
    model = rng.random(shape) < np.where(truth, f1, study.prevalence * (1 - f1) / (1 - study.prevalence))
    votes = truth ^ (rng.random((option.coders + 1, *shape)) < coder_error(study.alpha, study.prevalence))
    lead = 2 * votes[1:].sum(axis=0) - option.coders
    gold = np.where(lead == 0, votes[0], lead > 0)
    measured = 2 * (gold & model).sum(axis=1) / (gold.sum(axis=1) + model.sum(axis=1))
    return measured, option.units * (option.coders + (lead == 0).mean())


@pytest.mark.parametrize("coders", [1, 2, 5])
def test_figures_match_coding_unit_by_unit(coders):
    study = Study(**USUAL | {"f1": 0.75})
    option = next(each for each in plan(study).options if (each.units, each.coders) == (300, coders))
    (good, codings), (poor, _) = (coded_unit_by_unit(study, f1, option) for f1 in (0.75, 0.65))
    assert option.error == pytest.approx(np.abs(good - 0.75).mean(), abs=0.002)
    assert option.bias == pytest.approx(good.mean() - 0.75, abs=0.003)
    assert option.false_fail == pytest.approx((good < 0.7).mean(), abs=0.03)
    assert option.false_pass == pytest.approx((poor >= 0.7).mean(), abs=0.02)
    assert option.hours == pytest.approx((codings + (30 if coders == 1 else 0)) * 30 / 3600, rel=0.01)


def test_figures_on_hard_units_match_coding_unit_by_unit():
    rng, mean = np.random.default_rng(4), -1.2816
    strength, slip, *noise = rng.standard_normal((5, 1000, 300), dtype=np.float32)
    truth, model = strength + mean > 0, (strength + 0.4 * slip) / np.hypot(1, 0.4) + mean > 0
    votes = strength + mean + 0.5 * np.array(noise) > 0
    gold, share, ties = votes.sum(axis=0) > 1, votes.mean(), (votes[0] != votes[1]).mean()
    f1 = 2 * (truth & model).sum() / (truth.sum() + model.sum())
    measured = 2 * (gold & model).sum(axis=1) / (gold.sum(axis=1) + model.sum(axis=1))

    asked = {"prevalence": 0.1, "alpha": 1 - ties / (2 * share * (1 - share)), "f1": f1, "threshold": 0.65}
    found = plan(Study(**asked, errors="hard units"))
    option = next(each for each in found.options if (each.units, each.coders) == (300, 2))
    assert option.bias == pytest.approx(measured.mean() - f1, abs=0.005)
    assert option.false_fail == pytest.approx((measured < 0.65).mean(), abs=0.04)
    assert option.hours == pytest.approx(300 * (2 + ties) * 30 / 3600, rel=0.01)
    assert found.coder_accuracy == pytest.approx((votes == truth).mean(), abs=0.002)
    hopeful = plan(Study(**asked))
    assert hopeful.cheapest.meets and hopeful.on_hard_units.risk > 2 * hopeful.cheapest.risk


@pytest.mark.parametrize(("units", "threshold"), [(200, 0.7), (1300, 0.8), (3000, 0.75), (13_000, 0.72)])
def test_the_chance_of_passing_matches_the_full_sum(units, threshold):
    f1, either = threshold + 0.5 / units**0.5, np.arange(1, units + 1)
    share, fewest = f1 / (2 - f1), np.ceil(either * threshold / (2 - threshold) - 1e-9)
    full = binom.pmf(either, units, 0.4) @ binom.sf(fewest - 1, either, share)
    found = measure(Overlap(0.4 * share, 0.4), f1=f1, units=units, threshold=threshold)
    assert found.passes == pytest.approx(full, abs=0.0005)


def test_a_threshold_that_always_saying_yes_would_pass_is_named():
    assert "always says yes has an F1 of 0.750" in plan(Study(**USUAL | {"prevalence": 0.6})).notes[0]
    assert not plan(Study(**USUAL)).notes


@settings(max_examples=20)
@given(
    prevalence=st.floats(0.001, 0.999),
    alpha=st.floats(0.05, 1),
    scores=st.lists(st.floats(0.05, 0.99), min_size=2, max_size=2, unique=True),
    rule=st.sampled_from(["figure", "interval"]),
    errors=st.sampled_from(["independent", "hard units"]),
)
def test_the_cheapest_design_meets_the_risk_and_no_shown_one_is_cheaper(
    prevalence, alpha, scores, rule, errors
):
    asked = {"prevalence": prevalence, "alpha": alpha, "f1": scores[0], "threshold": scores[1]}
    found = plan(Study(**asked, rule=rule, errors=errors))
    enough = [each for each in found.options if each.meets]
    if found.cheapest is None:
        assert found.notes and not enough
    else:
        assert found.cheapest.risk <= 0.05
        assert all(each.hours >= found.cheapest.hours for each in enough)
    assert all(0 <= each.risk <= 1 and abs(each.bias) <= each.error + 1e-9 for each in found.options)


def test_no_number_of_units_makes_up_for_one_noisy_coder():
    found = plan(Study(**USUAL | {"prevalence": 0.1, "alpha": 0.5}))
    assert found.cheapest_by_coders[1] is None
    assert found.cheapest.coders > 1


def test_the_interval_rule_takes_more_units():
    loose, strict = (plan(Study(**USUAL, rule=rule)).cheapest for rule in ("figure", "interval"))
    assert strict.units > loose.units
    assert strict.clear_pass >= 0.95 > loose.clear_pass


def test_training_wins_where_coders_limit_the_result_and_units_where_chance_does():
    noisy = plan(Study(**USUAL | {"alpha": 0.3, "f1": 0.72}, trained_alpha=0.8)).training
    careful = plan(Study(**USUAL | {"alpha": 0.97})).training
    assert (noisy.better, careful.better) == ("training", "units")
    assert careful.trained.hours == pytest.approx(careful.enlarged.hours, rel=0.01)


@pytest.mark.parametrize(
    ("change", "cause"), [({"f1": 0.7}, "equals the threshold"), ({"trained_alpha": 0.6}, "cannot be lower")]
)
def test_senseless_questions_are_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        validate(Study, USUAL | change)
