import krippendorff
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from assay.errors import InputError
from assay.reliability.detail import variable_detail
from assay.reliability.results import LeftOut
from assay.reliability.summary import reliability
from tests.assay.reliability.builders import LEVELS, codings, from_table, notation, simulated, variable


def headline(frame, found=None, **options):
    return reliability(frame, [found or variable()], **options).variables["v"]


def of_table(table, kind="nominal", **options):
    return headline(*from_table(table, kind), **options)


def test_no_variation_is_undefined_with_full_agreement():
    found = headline(notation("1,1 / 1,1"))
    assert (found.alpha.value, found.holsti.value, found.probability_below) == (None, 1, None)
    assert "no variation" in found.alpha.reason
    assert "no variation" in found.notes[0]


def test_no_pairs_is_undefined():
    found = headline(notation("1,- / -,2"))
    assert found.alpha.reason == "No unit was coded twice."
    assert (found.verdict, found.left_out) == ("too_few_units", LeftOut(not_coded=2, unpaired=2))


def test_one_stray_answer_is_explained():
    found = headline(codings(v=[["no"] * 20, ["no"] * 19 + ["yes"]]), variable("binary", ["no", "yes"]))
    assert (found.alpha.value, found.holsti.value) == approx((0, 0.95))
    assert found.notes[0].startswith("Alpha is 0.00 although agreement is 95%: 98% of the answers are “no”")


def test_negative_alpha_and_near_misses_are_explained():
    assert "other way round" in headline(notation("1,2 / 2,1")).notes[0]
    near = np.column_stack([np.arange(40.0), np.arange(40.0) + 1])
    assert "credit for being close" in of_table(near, "interval").notes[0]


@pytest.mark.parametrize(
    ("units", "right", "verdict"), [(300, 0.97, "ready"), (300, 0.6, "not_yet"), (40, 0.87, "too_few_units")]
)
def test_the_verdict_follows_the_interval(units, right, verdict):
    found = of_table(simulated(units, 2, right=right))
    assert found.verdict == verdict
    assert (found.probability_below < 0.025, found.probability_below > 0.975) == (
        verdict == "ready",
        verdict == "not_yet",
    )
    assert (found.more_units is not None) == (verdict == "too_few_units")


def test_the_threshold_is_the_projects():
    assert of_table(simulated(1000, 3, right=0.9), threshold=0.9).verdict == "not_yet"


def test_the_units_asked_for_are_about_enough():
    table = np.array([[0, 0]] * 23 + [[1, 1]] * 22 + [[0, 1]] * 5, dtype=float)
    needed = 50 + of_table(table).more_units
    assert of_table(np.tile(table, (needed // 50 + 1, 1))).verdict == "ready"
    assert of_table(np.tile(table, (needed // 100, 1))).verdict == "too_few_units"


@pytest.mark.parametrize("kind", LEVELS)
@pytest.mark.parametrize(("cases", "verdict"), [(14, "too_few_units"), (15, "ready")])
def test_never_ready_with_under_15_cases(kind, cases, verdict):
    found = of_table(np.array([[0.0] * 5] * 500 + [[1.0] * 5] * cases), kind)
    assert found.alpha.low > 0.7
    assert found.verdict == verdict


def test_never_ready_on_a_few_clusters():
    frame, found = from_table(simulated(300, 2, right=0.99))
    units = frame.index.unique("unit")
    verdicts = [
        headline(frame, found, clusters=pd.Series(np.arange(300) % n, units)).verdict for n in (5, 15)
    ]
    assert verdicts == ["too_few_units", "ready"]


def test_a_rare_label_keeps_a_multilabel_variable_from_ready():
    answers = [["a"]] * 100 + [[]] * 100 + [["a", "b"]] * 5
    found = headline(codings(v=[answers, answers]), variable("multilabel", "abc"))
    assert (found.verdict, found.more_units) == ("too_few_units", 410)
    assert "“b”" in found.verdict_reason


def test_a_filtered_variable_counts_only_those_who_passed():
    rng = np.random.default_rng(0)
    passed, answers = simulated(800, 2, right=0.8).T, rng.integers(1, 3, (2, 800))
    frame = codings(
        gate=passed.astype(int).astype(str), v=np.where(passed, answers.astype(str), NOT_APPLICABLE)
    )
    variables = [variable("binary", "01", "gate"), variable(filter={"variable": "gate", "codes": ["1"]})]
    found = reliability(frame, variables).variables
    assert found["v"].alpha.value == approx(krippendorff.alpha(np.where(passed, answers, np.nan)))
    assert found["v"].left_out.not_applicable == np.sum(passed == 0)
    assert (
        found["v"].filter_alpha == found["gate"].alpha == variable_detail(frame, variables, "v").filter_alpha
    )
    assert "filter's own alpha" in found["v"].notes[-1]
    unmarked = frame.assign(v=answers.astype(str).ravel())
    assert reliability(unmarked, variables).variables == found


def test_cannot_code_is_left_out_and_also_counted_as_disagreement():
    table = simulated(200, 3, (0.4, 0.3, 0.3))
    hard = np.random.default_rng(1).random(table.shape) < 0.12
    frame, found = from_table(table)
    frame.loc[hard.T.ravel(), "v"] = CANNOT_CODE
    detail = variable_detail(frame, [found], "v")
    each_its_own = np.where(hard, 10 + hard.cumsum().reshape(hard.shape), table)
    for figure, values in [
        (detail.alpha, np.where(hard, np.nan, table)),
        (detail.alpha_with_cannot_code, each_its_own),
    ]:
        assert figure.value == approx(krippendorff.alpha(values.T, level_of_measurement="nominal"))
    assert detail.cannot_code_rate == approx(hard.mean())
    assert [each.cannot_code_rate for each in detail.by_coder.values()] == approx(hard.mean(axis=0))
    assert "Counted as disagreement" in detail.notes[0]


@pytest.mark.parametrize("kind", LEVELS)
def test_cannot_code_costs_the_same_at_every_level_of_a_two_point_scale(kind):
    def strict(kind):
        frame, found = from_table(simulated(60, 2), kind)
        frame.iloc[::7] = CANNOT_CODE
        return headline(frame, found).alpha_with_cannot_code.value

    assert strict(kind) == approx(strict("nominal"))


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_neither_dtype_nor_row_order_matters(dtype):
    frame = notation("1,2,-,3 / 1,-,1,3 / -,2,2,1")
    assert headline(frame.astype(dtype)[::-1]).alpha.value == approx(headline(frame).alpha.value)


def test_free_text_is_skipped_and_a_missing_column_is_not_coded():
    found = reliability(notation("1,2 / 1,2"), [variable(name="new"), variable("text", "", "note")])
    assert {name: each.left_out.not_coded for name, each in found.variables.items()} == {"new": 4}


def test_refusals():
    frame = notation("1,2 / 1,9")
    with pytest.raises(InputError, match="“9” is not a code"):
        headline(frame)
    with pytest.raises(InputError, match="retest is not a second coder"):
        headline(pd.concat([frame, frame]))
    with pytest.raises(InputError, match="“u0001” has no weight"):
        headline(frame, weights=pd.Series({"u0000": 2.0}))
