import subprocess
import sys

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from assay.errors import InputError
from assay.scoring.results import NO_ANSWER, RunScore
from assay.scoring.score import score_run
from tests.assay.scoring.cases import NOMINAL, matched, repeated, scored, variable

AVERAGES = ("macro", "micro", "weighted")


@pytest.mark.parametrize(
    ("model", "counts", "expected"),
    [("1111", [[0, 2], [0, 2]], (0.5, 1, 0.5)), ("1000", [[2, 0], [1, 1]], (0.75, 0.5, 1))],
)
def test_small_binary_cases(model, counts, expected):
    score = scored("1001", model)
    positive = score.categories["1"]
    assert score.confusion.counts == counts
    assert (score.accuracy.value, positive.recall.value, positive.precision.value) == expected
    assert (score.headline.category, score.headline.estimate) == ("1", positive.f1)


def test_an_invalid_value_is_a_miss_and_no_false_alarm():
    score = scored("aabb", ["a", "a", "b", "junk"], NOMINAL)
    assert (score.macro_f1.value, score.invalid, score.coverage) == (approx(5 / 6), 1, 0.75)
    assert (score.answered.macro_f1.value, score.answered.units) == (1, 3)
    assert score.confusion.columns[-1] == NO_ANSWER
    assert score.alpha.value < score.answered.alpha.value == 1


def test_an_unused_category_is_in_no_average():
    score = scored("ab", "ab", NOMINAL)
    assert (score.macro_f1.value, score.categories["c"].support) == (1, 0)
    assert score.categories["c"].f1.value is None
    assert score.macro_f1.low < 0.7


def test_junk_cannot_hide_false_alarms():
    score = scored("1100", ["1", "1", "junk", None])
    assert (score.headline.estimate.value, score.answered.categories["1"].f1.value) == (approx(2 / 3), 1)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.sampled_from("abcx"), st.sampled_from([0.1, 0.5, 1])),
        min_size=1,
        max_size=40,
    )
)
def test_weighted_figures_match_scikit_learn(rows):
    gold, model, chances = map(list, zip(*rows, strict=True))
    score = scored(gold, model, NOMINAL, design={"probability": chances}, draws=20)
    if set(model) == {"x"}:
        assert score.needs_mapping
        return
    weights = {"sample_weight": 1 / np.array(chances)}
    expected = {
        "accuracy": metrics.accuracy_score(gold, model, **weights),
        "balanced_accuracy": metrics.balanced_accuracy_score(gold, model, **weights),
    }
    if len(set(gold)) > 1 and len(set(model)) > 1:
        expected["mcc"] = metrics.matthews_corrcoef(gold, model, **weights)
        expected["kappa"] = metrics.cohen_kappa_score(gold, model, **weights)
    for average in AVERAGES:
        labels = list("abc") if average == "micro" else sorted(set(gold))
        rates = metrics.precision_recall_fscore_support(
            gold, model, labels=labels, average=average, zero_division=0, **weights
        )
        expected |= {f"{average}_{name}": rates[n] for n, name in enumerate(("precision", "recall", "f1"))}
    assert {name: score.figure(name).value for name in expected} == approx(expected)
    assert all(each.low <= each.value <= each.high for each in score.overall.values() if each.low is not None)


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
def test_alpha_matches_the_krippendorff_package(level):
    table = np.random.default_rng(1).integers(0, 4, (2, 60))
    score = scored(*table.astype(str), variable("0123", level))
    assert score.alpha.value == approx(krippendorff.alpha(table, level_of_measurement=level))


def test_multi_label_sets_match_scikit_learn():
    gold, model = np.random.default_rng(2).random((2, 80, 3)) < 0.4
    as_sets = [[list(np.array(list("abc"))[row]) for row in marks] for marks in (gold, model)]
    score = scored(*as_sets, variable("abc", "multilabel"))
    assert score.accuracy.value == approx(metrics.accuracy_score(gold, model))
    for average in AVERAGES:
        assert score.figure(f"{average}_f1").value == approx(metrics.f1_score(gold, model, average=average))


def test_recall_has_the_jeffreys_interval():
    recall = scored("1" * 20 + "0" * 180, "1" * 17 + "0" * 183, draws=20_000).categories["1"].recall
    assert (recall.low, recall.high) == approx(proportion_confint(17, 20, method="jeffreys"), abs=0.01)


def width(estimate):
    return estimate.high - estimate.low


def test_copies_of_units_do_not_narrow_the_interval():
    gold, model = "1100" * 25, "1110" * 25
    single = width(scored(gold, model, draws=2000).accuracy)
    assert width(scored(gold, repeated(*[model] * 5), draws=2000).accuracy) == approx(single)
    clustered = scored(gold * 9, model * 9, design={"cluster": list(range(100)) * 9}, draws=2000)
    assert width(clustered.accuracy) == approx(single, rel=0.1)


def test_strata_that_explain_the_errors_narrow_the_interval():
    gold, model = "1" * 400, "10" * 200
    assert (
        width(scored(gold, model, design={"stratum": model}).accuracy)
        < width(scored(gold, model).accuracy) / 5
    )


def test_many_distinct_weights_give_the_textbook_width():
    random = np.random.default_rng(3)
    chances, right = random.uniform(0.2, 1, 6000), random.random(6000) < 0.7
    score = scored("1" * 6000, right.astype(int), design={"probability": chances}, draws=2000)
    error = np.linalg.norm((right - score.accuracy.value) / chances) / np.sum(1 / chances)
    assert width(score.accuracy) == approx(2 * 1.96 * error, rel=0.1)


def test_two_clusters_give_no_interval():
    accuracy = scored("10" * 50, "11" * 50, design={"cluster": "ab" * 50}).accuracy
    assert (accuracy.value, accuracy.low) == (0.5, None)
    assert "clusters" in accuracy.reason


def test_a_unit_needs_a_probability_if_others_have_one():
    with pytest.raises(InputError, match="“1” needs an inclusion probability"):
        scored("10", "10", design={"probability": [0.5, None]})


FILTERED = [variable(name="gate"), variable("ab", "nominal", filter={"variable": "gate", "codes": ["1"]})]
FILTERED_GOLD = {"gate": "1100", "v": ["a", "b", NOT_APPLICABLE, NOT_APPLICABLE]}


def test_a_filtered_variable_leads_with_the_end_to_end_score():
    score = scored(FILTERED_GOLD, {"gate": "1110", "v": "abaa"}, FILTERED)
    assert score.categories["a"].precision.value == 0.5
    assert score.where_applicable.categories["a"].precision.value == 1
    assert score.confusion.counts == [[1, 0, 0], [0, 1, 0], [1, 0, 1]]
    assert "filters them out" in score.notes[0]


def test_a_blank_is_not_applicable_only_where_the_model_did_not_pass_the_filter():
    blanks = ["a", "b", None, None]
    assert scored(FILTERED_GOLD, {"v": blanks}, FILTERED).accuracy.value == 1
    assert scored(FILTERED_GOLD, {"gate": "1110", "v": blanks}, FILTERED).missing == 1
    assert scored(FILTERED_GOLD, {"v": "ab"}, FILTERED).missing == 2


def test_units_left_out_are_counted_with_how_far_they_could_move_the_score():
    score = scored(["1", "1", "0", "0", None, CANNOT_CODE, "1"], "1100101", seen=["6"])
    assert (score.units, score.undecided, score.cannot_code, score.seen) == (4, 1, 1, 1)
    assert dict(score.undecided_effect.accuracy) == approx({"worst": 4 / 6, "best": 1})
    assert dict(score.undecided_effect.headline) == approx({"worst": 4 / 6, "best": 1})


def test_a_model_that_has_seen_everything_gets_no_score():
    score = scored("10", "10", seen=["0", "1"])
    assert (score.headline, score.needs_mapping) == (None, False)


def test_baseline_and_stability():
    score = scored("aaab", repeated("aaab", "aabb"), NOMINAL)
    assert (score.baseline.answer, score.baseline.accuracy.value) == ("a", 0.75)
    assert score.accuracy.value == 0.875
    assert score.stability.same_answer.value == 0.75
    assert list(score.stability.headline.values()) == approx([1, (0.8 + 2 / 3) / 2])


def test_a_score_survives_json_and_follows_its_seed():
    run = matched("abcab" * 8, "abbax" * 8, NOMINAL)
    score = score_run(run, seed=4)
    assert RunScore.model_validate_json(score.model_dump_json()) == score == score_run(run, seed=4)
    assert score.variables != score_run(run, seed=5).variables


def test_stored_scores_can_be_read_without_numpy():
    code = "import sys, assay.scoring.verdict, assay.scoring.findings; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_strata_that_explain_the_errors_narrow_kappa_and_alpha():
    gold, model = "01" * 200, "01" * 150 + "10" * 50
    plain, stratified = scored(gold, model), scored(gold, model, design={"stratum": "a" * 300 + "b" * 100})
    for metric in ("kappa", "alpha"):
        assert stratified.figure(metric).value == plain.figure(metric).value
        assert width(stratified.figure(metric)) < width(plain.figure(metric)) / 3


def test_a_faultless_run_on_ten_clusters_is_as_unsure_as_on_ten_units():
    gold = "".join(answer * 20 for answer in "01" * 5)
    clustered = scored(gold, gold, design={"cluster": [unit // 20 for unit in range(200)]}, draws=2000)
    assert clustered.headline.estimate.low == approx(
        scored("01" * 5, "01" * 5).headline.estimate.low, abs=0.08
    )
