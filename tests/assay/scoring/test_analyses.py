import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from assay.codebook import NOT_APPLICABLE
from assay.errors import InputError
from assay.scoring.coders import beside_coders
from assay.scoring.compare import compare_runs
from assay.scoring.criterion import criterion_validity
from assay.scoring.groups import score_groups
from assay.scoring.options import Target
from assay.scoring.shares import corpus_shares
from assay.scoring.significance import benjamini_yekutieli, exact_mcnemar, holm
from assay.scoring.tables import inference_table
from assay.scoring.verdict import judge
from tests.assay.scoring.cases import NOMINAL, SCALE, frame, matched, scored, series


def noisy(truth, right, seed):
    return np.where(np.random.default_rng(seed).random(len(truth)) < right, truth, 1 - truth).astype(str)


TRUTH = np.arange(400) % 2
GOLD = TRUTH.astype(str)


@settings(max_examples=8)  # statsmodels collects garbage in each call
@given(st.lists(st.floats(0, 0.05), min_size=1, max_size=8), st.integers(0, 40), st.integers(0, 40))
def test_tests_match_statsmodels(p, one, other):
    assert holm(p) == approx(multipletests(p, method="holm")[1])
    assert benjamini_yekutieli(p).tolist() == multipletests(p, method="fdr_by")[0].tolist()
    assert exact_mcnemar(one, other) == approx(mcnemar([[0, one], [other, 0]]).pvalue)


def test_the_leaderboard_says_which_runs_cannot_be_told_apart():
    models = {"poor": noisy(TRUTH, 0.6, 1), "good": noisy(TRUTH, 0.9, 2), "junk": ["?"] * 400}
    models["copy"] = models["good"]
    comparison = compare_runs({name: matched(GOLD, model) for name, model in models.items()}, "v")
    assert {each.run: each.tied_with for each in comparison.ranking} == {
        "good": ["copy"],
        "copy": ["good"],
        "poor": [],
    }
    assert (comparison.pairs[0].p, comparison.not_scored) == (1, ["junk"])


def test_three_discordant_units_prove_nothing():
    runs = {"all right": matched(GOLD, GOLD), "three wrong": matched(GOLD, ["1", "0", "1", *GOLD[3:]])}
    assert not compare_runs(runs, "v").pairs[0].distinguishable


def test_scales_are_compared_on_units_that_neither_run_has_seen():
    gold, noise = np.random.default_rng(0).normal(size=(2, 200))
    runs = {
        "far": matched(gold, gold + noise, SCALE),
        "near": matched(gold, gold + noise / 3, SCALE, seen=["0"]),
    }
    (pair,) = compare_runs(runs, "v").pairs
    assert (pair.first, pair.units, pair.distinguishable, pair.mcnemar) == ("near", 199, True, None)


def test_unequal_error_is_found():
    model = np.append(noisy(TRUTH[:200], 0.95, 1), noisy(TRUTH[200:], 0.7, 2))
    groups = np.repeat(["x", "y"], 200)
    result = score_groups(matched(GOLD, model), "v", series(groups))
    expected = stats.chi2_contingency(pd.crosstab(groups, model == GOLD), correction=False)
    assert result.overall_test.chi_square == approx(expected.statistic)
    assert result.groups["y"].accuracy.value == approx(np.mean((model == GOLD)[200:]))
    assert result.unequal


def test_groups_that_differ_only_in_their_true_shares_are_not_unequal():
    gold, model = "1" * 200 + "0" * 200, "10" * 100 + "0" * 200
    groups = ["x"] * 180 + ["y"] * 200 + ["x"] * 19 + [None]
    result = score_groups(matched(gold, model), "v", series(groups))
    assert (result.unequal, result.without_group) == (False, 1)
    assert result.overall_test.p < 0.001


def test_one_error_in_a_tiny_group_is_not_unequal_error():
    model = np.where(np.arange(400) % 40 == 0, 1 - TRUTH, TRUTH).astype(str)
    groups = [*"aabbccddee", *"x" * 390]
    test = score_groups(matched(GOLD, model), "v", series(groups), draws=20).test
    assert stats.chi2.sf(test.chi_square, test.degrees_of_freedom) < 0.01 < 0.05 < test.p


def test_criterion_validity_per_unit_and_by_group():
    random = np.random.default_rng(0)
    model, noise = random.normal(size=(2, 120))
    run, measure, groups = matched(model[:10], model, SCALE), model + noise, np.arange(120) % 12
    per_unit = criterion_validity(run, "v", series([None, *measure[1:]]))
    assert (per_unit.units, per_unit.without_measure) == (119, 1)
    assert per_unit.pearson.value == approx(stats.pearsonr(model[1:], measure[1:]).statistic)
    means = [np.bincount(groups, values) for values in (model, measure)]
    by_group = criterion_validity(run, "v", series(measure), by=series(groups))
    assert (by_group.groups, by_group.spearman.value) == (12, approx(stats.spearmanr(*means).statistic))


def test_criterion_validity_needs_numbers_and_a_category():
    run = matched("ab", "abab", NOMINAL)
    assert criterion_validity(run, "v", series([1, 0, 1, 0]), category="A").pearson.value == approx(1)
    with pytest.raises(InputError, match="choose the category"):
        criterion_validity(run, "v", series([1, 0, 1, 0]))
    with pytest.raises(InputError, match="unit “1” has “high”"):
        criterion_validity(run, "v", series([1, "high"]), category="a")


PPI_GOLD, PPI_MODEL = "1" * 8 + "00" + "1" + "0" * 9, "1" * 10 + "0" * 10 + "1" * 60 + "0" * 40


def test_corrected_share_matches_ppi_python():
    share = corpus_shares(matched(PPI_GOLD, PPI_MODEL), "v").categories["1"]
    normal = share.corrected_normal
    assert (normal.value, normal.low, normal.high) == approx((0.5095, 0.342759, 0.676241), abs=1e-6)
    assert (share.raw, share.gold.value, share.corrected.value) == approx((70 / 120, 0.45, 0.5095))


def test_each_group_is_corrected_by_its_own_gold_units():
    groups = series(["x"] * 120 + ["y"] * 30)
    shares = corpus_shares(matched(PPI_GOLD, PPI_MODEL + "1" * 30), "v", groups).groups
    assert shares["x"].categories["1"].corrected.value == approx(0.5095)
    assert (shares["y"].categories["1"].raw, shares["y"].categories["1"].corrected.value) == (1, None)


def test_an_enriched_sample_is_weighted_back_to_the_corpus():
    design = {"probability": [10 / 20] * 10 + [10 / 180] * 10, "stratum": PPI_MODEL[:20]}
    run = matched(PPI_GOLD, PPI_MODEL[:30] + "0" * 170, design=design)
    assert corpus_shares(run, "v").categories["1"].corrected.value == approx(0.1 * 0.8 + 0.9 * 0.1)


def test_no_correction_without_a_probability_sample_or_the_whole_corpus():
    run = matched(PPI_GOLD, PPI_MODEL)
    assert corpus_shares(run, "v", probability_sample=False).categories["1"].corrected.value is None
    partial = corpus_shares(matched(PPI_GOLD, PPI_MODEL, corpus=frame(range(500)).index), "v")
    assert (partial.categories["1"].corrected.value, len(partial.notes)) == (approx(0.45), 1)


def codings(votes):
    return pd.concat({f"coder-{n}": frame(each) for n, each in enumerate(votes)}, names=["coder"]).swaplevel()


def test_the_alternative_annotator_test_follows_its_definition():
    votes = np.array([noisy(TRUTH, 0.85, seed) for seed in range(4)])
    model = noisy(TRUTH, 0.75, 9)
    result = beside_coders(matched(GOLD, model), "v", codings(votes), epsilon=0.1, draws=20)
    coder_fit, model_fit = ((votes[1:] == answers).mean(axis=0) for answers in (votes[0], model))
    leads = (coder_fit >= model_fit).astype(int) - (model_fit >= coder_fit)
    first = result.coders["coder-0"]
    assert first.p == approx(stats.ttest_1samp(leads, 0.1, alternative="less").pvalue)
    assert first.coder.accuracy.value == approx(np.mean(coder_fit > 0.5))
    assert result.passes is False
    assert beside_coders(matched(GOLD, GOLD), "v", codings(votes), draws=20).passes is True
    assert beside_coders(matched(GOLD, GOLD), "v", codings(votes[:2]), draws=20).passes is None


def test_a_model_that_always_says_no_passes_beside_a_recall_of_zero():
    rare = (np.arange(400) % 20 == 0).astype(int)
    votes = codings(noisy(rare, 0.95, seed) for seed in range(3))
    result = beside_coders(matched(rare.astype(str), "0" * 400), "v", votes, draws=20)
    assert (result.passes, result.recall["1"].value) == (True, 0)


def test_verdicts_and_repeated_looks():
    score = scored(GOLD, noisy(TRUTH, 0.85, 1))
    low, high = score.headline.estimate.low, score.headline.estimate.high
    outcomes = [judge(score, Target(threshold=at)).outcome for at in (low - 0.005, low + 0.005, high + 0.005)]
    assert outcomes == ["passes", "cannot tell yet", "fails"]
    assert judge(score, Target(threshold=low - 0.005), looks=3).outcome == "cannot tell yet"
    with pytest.raises(InputError, match="no Pearson"):
        judge(score, Target(threshold=0.5, metric="pearson"))


def test_no_pass_on_a_few_cases_or_on_the_units_a_model_chose_to_answer():
    rare = "1" * 10 + "0" * 90
    assert "9 clusters" in judge(scored(GOLD, GOLD), Target(threshold=0.5), clusters=9).reason
    assert "10 cases" in judge(scored(rare, rare), Target(threshold=0.5)).reason
    gold, target = np.arange(100.0), Target(threshold=2, metric="mae")
    assert judge(scored(gold, gold + TRUTH[:100], SCALE), target).outcome == "passes"
    assert judge(scored(gold, (gold + TRUTH[:100])[:50], SCALE), target).outcome == "cannot tell yet"


def test_no_pass_that_rests_on_leaving_out_undecided_units():
    model, target = noisy(TRUTH, 0.9, 1), Target(threshold=0.8)
    few, many = (scored([None] * count + list(GOLD[count:]), model) for count in (4, 80))
    assert judge(few, target).outcome == judge(many, target, has_ties=False).outcome == "passes"
    assert "80 undecided units" in judge(many, target).reason
    assert "80 undecided units" in judge(many, Target(threshold=0.5, metric="mcc")).reason


def test_a_run_on_just_the_units_that_gold_lets_through_neither_passes_nor_leads():
    gold = [*"abc" * 30, *[NOT_APPLICABLE] * 60]
    runs = {
        "given": matched(gold, gold[:90], NOMINAL),
        "whole": matched(gold, [*gold[:140], *"a" * 10], NOMINAL),
    }
    score = scored(gold, gold[:90], NOMINAL)
    assert (score.macro_f1.value, score.headline.skipped, score.balanced_accuracy.value) == (1, 0.4, 0.75)
    assert judge(score, Target(threshold=0.5)).outcome == "cannot tell yet"
    assert [each.run for each in compare_runs(runs, "v", draws=20).ranking] == ["whole", "given"]


def test_a_scale_run_gains_no_rank_by_answering_only_the_clear_units():
    gold, noise = np.random.default_rng(0).normal(size=(2, 400))
    picky = np.where(abs(gold) > 1.5, gold + noise / 2, None)
    runs = {"picky": matched(gold, picky, SCALE), "steady": matched(gold, gold + noise / 2.2, SCALE)}
    steady, picky = compare_runs(runs, "v").ranking
    assert picky.headline.estimate.value > steady.headline.estimate.value
    assert (picky.run, picky.units) == ("picky", np.sum(abs(gold) > 1.5))


def test_the_first_run_is_not_called_best_where_it_loses_on_the_shared_units():
    hard_ones_wrong = np.append(GOLD[:250], 1 - TRUTH[250:])
    runs = {
        "trained": matched(GOLD, noisy(TRUTH, 0.8, 1), seen=map(str, range(250, 400))),
        "plain": matched(GOLD, hard_ones_wrong),
    }
    first = compare_runs(runs, "v", draws=100).ranking[0]
    assert (first.run, first.tied_with, first.beaten_by) == ("trained", [], ["plain"])


def test_errors_of_one_size_in_opposite_directions_are_unequal():
    gold, noise = np.random.default_rng(0).normal(size=(2, 400))
    leaning = score_groups(matched(gold, gold + TRUTH - 0.5 + noise / 4, SCALE), "v", series(GOLD), draws=20)
    assert leaning.unequal
    assert leaning.test.p > 0.05
    # Drawn towards the mean, but alike in two groups whose true means differ.
    shrunk = matched(gold + TRUTH, (gold + TRUTH) / 2 + noise / 4, SCALE)
    assert score_groups(shrunk, "v", series(GOLD), draws=20).bias_test.p > 0.05


def test_criterion_validity_follows_clusters_and_weights():
    model, noise = np.random.default_rng(0).normal(size=(2, 40))
    measure, copies = model + noise, np.repeat(np.arange(40), 10)
    once = criterion_validity(matched(model, model, SCALE), "v", series(measure)).pearson
    run = matched(model, model[copies], SCALE)
    repeated = criterion_validity(
        run, "v", series(measure[copies]), design=frame({"cluster": copies})
    ).pearson
    assert (repeated.low, repeated.high) == approx((once.low, once.high))
    design = frame({"probability": [0.5] * 20 + [1] * 20})
    weighted = criterion_validity(matched(model, model, SCALE), "v", series(measure), design=design).pearson
    assert weighted.value == approx(
        stats.pearsonr([*model, *model[:20]], [*measure, *measure[:20]]).statistic
    )


@pytest.mark.parametrize("rest", [None, "rate limit"])
def test_rows_with_no_answer_outside_the_gold_set_do_not_drag_a_share_to_zero(rest):
    run = matched(GOLD, [*noisy(TRUTH, 0.9, 1), *[rest] * 3600])
    found = corpus_shares(run, "v", draws=20)
    share = found.categories["1"]
    assert (share.corrected.value, share.model_weight, share.raw) == (0.5, 0, approx(0.5, abs=0.05))
    assert "another rate" in found.notes[0]
    table = inference_table(run, "v", probability_sample=False)
    assert (table["predicted_1"].count(), table["probability"].count()) == (400, 0)


def test_answers_that_are_missing_everywhere_alike_still_sharpen_a_share():
    model = np.tile(np.where(np.arange(400) % 25 == 0, None, noisy(TRUTH, 0.9, 1)), 10)
    assert corpus_shares(matched(GOLD, model), "v", draws=20).categories["1"].model_weight > 0.5
