import pytest

from assay.figures import Estimate
from assay.gold.fitness import assess_fitness
from assay.gold.rules import VariableSummary

LOW_ALPHA = Estimate(value=0.6999, low=0.65, high=0.75)
GOOD = {"alpha": Estimate(value=0.8, low=0.75, high=0.85), "sampling": "random", "drifting_coders": 0}


def assess(**changes):
    counts = dict.fromkeys(VariableSummary.model_fields, 0)
    counts |= {"method": "majority", "labelled": 1300, "categories": {"0": 1270, "1": 30}}
    facts = {key: changes.pop(key, value) for key, value in (GOOD | {"test_share": None}).items()}
    return assess_fitness(VariableSummary(**counts | changes), **facts)


@pytest.mark.parametrize(
    ("changes", "verdict", "unmet"),
    [
        ({}, "fit", {}),
        ({"sampling": "weighted"}, "fit", {}),
        ({"test_share": 0.5}, "fit", {"Size": "caution"}),
        ({"labelled": 1299}, "falls short", {"Size": "short"}),
        ({"alpha": LOW_ALPHA, "labelled": 6500}, "falls short", {"Reliability": "short", "Size": "short"}),
        ({"alpha": LOW_ALPHA, "labelled": 6501}, "fit", {"Reliability": "caution"}),
        ({"alpha": Estimate(value=0, low=-0.1), "labelled": 9000}, "falls short", {"Reliability": "short"}),
        ({"alpha": Estimate(value=0.72, low=0.6)}, "fit", {"Reliability": "caution"}),
        ({"alpha": Estimate.undefined("No overlap.")}, "cannot tell", {"Reliability": "unknown"}),
        ({"sampling": "not random"}, "falls short", {"Random sample": "short"}),
        ({"sampling": "unknown"}, "cannot tell", {"Random sample": "unknown"}),
        ({"drifting_coders": 1}, "falls short", {"Drift": "short"}),
        ({"drifting_coders": None}, "cannot tell", {"Drift": "unknown"}),
        ({"categories": {"0": 1300, "1": 0}}, "falls short", {"Cases per category": "short"}),
        ({"single_vote": 1000}, "fit", {"Single votes": "caution"}),
        ({"undecided": 12}, "fit", {"Left out": "caution"}),
    ],
)
def test_each_shortfall_is_found_and_has_a_remedy(changes, verdict, unmet):
    fitness = assess(**changes)
    assert fitness.verdict == verdict
    assert {check.name: check.status for check in fitness.checks if check.status != "met"} == unmet
    assert {check.name for check in fitness.checks if check.remedy} == set(unmet)


def test_remedies_say_how_many_units_are_missing():
    checks = {check.name: check for check in assess(labelled=300, categories={"0": 290, "1": 10}).checks}
    assert checks["Size"].remedy == "Label 1,000 more units."
    assert "about 600 more units" in checks["Cases per category"].remedy


def test_a_near_miss_is_not_rounded_up_to_the_bar():
    assert assess(alpha=LOW_ALPHA).checks[0].finding == "Alpha is 0.699, below 0.70."
