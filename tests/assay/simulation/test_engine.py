import json

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from typer.testing import CliRunner

from assay.errors import InputError
from assay.simulation.coders import alpha_of, coder_error, error_from_disagreement, true_share
from assay.simulation.corpus import draw_corpus, draw_features, fit_logistic
from assay.simulation.engine import run_batch, simulate, study
from assay.simulation.options import PAPER_ACCURACY, Design
from assay.simulation.results import TABLE_3, SimulationResult
from assay.simulation.summary import summarise
from assay.validation import validate
from assay_site.cli import app

SMALL = {"corpus_size": 2000, "training_size": 300, "sizes": [100, 400], "coders": [2, 3], "runs": 20}


def command(*arguments):
    return CliRunner().invoke(app, ["simulate", *map(str, arguments)])


def test_logistic_regression_matches_scikit_learn():
    rng = np.random.default_rng(1)
    features = draw_features(rng, Design(**SMALL))
    truth = draw_corpus(rng, features, "sml", Design(**SMALL)).truth
    oracle = LogisticRegression(alpha=0, tol=1e-10, max_iter=1000).fit(features.T.astype(float), truth)
    assert fit_logistic(features, truth) == pytest.approx([*oracle.intercept_, *oracle.coef_[0]], abs=1e-4)


@pytest.mark.parametrize(("alpha", "prevalence"), [(0.5, 0.5), (0.7, 0.1), (0.9, 0.85)])
def test_solved_coders_reach_the_alpha(alpha, prevalence):
    rng = np.random.default_rng(2)
    votes = (rng.random(60_000) < prevalence) ^ (rng.random((2, 60_000)) < coder_error(alpha, prevalence))
    assert krippendorff.alpha(votes.astype(int), level_of_measurement="nominal") == pytest.approx(
        alpha, abs=0.015
    )


@given(st.floats(0.05, 1), st.floats(0.001, 0.999))
def test_what_coders_show_gives_back_their_error_and_the_prevalence(alpha, prevalence):
    error = coder_error(alpha, prevalence)
    share = prevalence * (1 - error) + (1 - prevalence) * error
    assert error_from_disagreement(2 * share * (1 - share) * (1 - alpha)) == pytest.approx(error, abs=1e-9)
    assert alpha_of(error, prevalence) == pytest.approx(alpha)
    assert true_share(share, error) == pytest.approx(prevalence)


@pytest.mark.parametrize("ties", ["zero", "extra vote"])
def test_drawing_counts_equals_coding_unit_by_unit(ties):
    design = Design(**SMALL | {"alphas": [0.5], "sizes": [400], "accuracy": "paper", "ties": ties})
    rng, trials = np.random.default_rng(3), 1500
    corpus = draw_corpus(rng, draw_features(rng, design), "sml", design)

    def unit_by_unit(cell):
        units = (
            rng.choice(2000, 400, replace=False)
            if cell.sampling == "random"
            else rng.integers(1601) + np.arange(400)
        )
        coders = 1 if cell.coding == "sole" else cell.coders
        votes = corpus.truth[units] ^ (rng.random((coders + 1, 400)) > PAPER_ACCURACY[0.5])
        lead = 2 * votes[1:].sum(axis=0) - coders
        gold, model = np.where(lead == 0, votes[0] & (ties != "zero"), lead > 0), corpus.predicted[units]
        return 2 * (gold & model).sum() / (gold.sum() + model.sum())

    for cell in design.cells:
        true, counted = study(rng, corpus, design, [cell] * trials)
        coded = np.array([unit_by_unit(cell) for _ in range(trials)])
        assert counted.mean() == pytest.approx(coded.mean(), abs=4 * coded.std() * (2 / trials) ** 0.5), cell
        assert counted.std() == pytest.approx(coded.std(), rel=0.1), cell
    assert true == pytest.approx(f1_score(*corpus))


def test_flawless_coders_on_the_whole_corpus_make_no_error():
    found = simulate(Design(**SMALL | {"alphas": [1], "sizes": [2000]})).sml.groups["all"]
    assert found.overall.error.value == 0
    assert {
        rate.value for rate in [*found.overall.false_pass.values(), *found.overall.false_fail.values()]
    } == {0}
    assert found.variance_shares["coders"].reason


def test_results_depend_on_the_seed_and_not_on_the_other_arm():
    both = simulate(Design(**SMALL))
    assert simulate(Design(**SMALL, arms=["dictionary"])).dictionary == both.dictionary
    assert simulate(Design(**SMALL, seed=1)).sml != both.sml


def test_monte_carlo_errors_and_variance_shares_match_their_definitions():
    design = Design(**SMALL, arms=["sml"])
    tallies = [run_batch(design, runs) for runs in design.batches]
    found = summarise(design, tallies).sml.groups["all"]
    errors = np.array([tally.sums[0] for tally in tallies])[:, :, 1]
    assert found.overall.error.monte_carlo_error == pytest.approx(errors.mean(axis=1).std(ddof=1) / 20**0.5)
    by_alpha = errors.mean(axis=0).reshape(3, -1)
    assert found.variance_shares["alpha"].value == pytest.approx(by_alpha.mean(axis=1).var() / by_alpha.var())
    assert sum(share.value for share in found.variance_shares.values()) == pytest.approx(1)


def test_samples_without_a_case_are_counted_and_left_out():
    rare = {
        "intercept": -10,
        "outlet_spread": 0,
        "weights": (0, 0, 0),
        "alphas": [1],
        "sizes": [10],
        "runs": 2,
    }
    found = simulate(Design(**SMALL | rare, arms=["sml"])).sml
    assert found.undefined == 16
    assert found.alpha == {"1.0": None}
    assert found.groups["sole"].overall.error.reason


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sizes": [200_000]}, "larger than the corpus"),
        ({"alphas": [0.6, 0.6]}, "twice"),
        ({"alphas": [0.6], "accuracy": "paper"}, "only for the alphas"),
        ({"sizes": "600 1,300"}, "no comma within"),
        ({"runs": 100_000}, "runs at most"),
        ({"coders": list(range(1, 21)), "alphas": [0.5, 0.6, 0.7, 0.8]}, "limit is 1,000"),
    ],
)
def test_impossible_designs_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        validate(Design, settings)


def test_the_paper_is_replicated_within_monte_carlo_error():
    printed = command("--paper", "--runs", 150, "--json").stdout
    result, keys = SimulationResult.model_validate_json(printed), json.loads(printed)
    assert len(result.sml.cells) == len(result.dictionary.cells) == 144
    for arm, factors in TABLE_3.items():
        for factor, levels in factors.items():
            for level, published in levels.items():
                noise = keys[arm]["groups"]["sole"]["factors"][factor][level]["error"]["monte_carlo_error"]
                assert keys[arm][factor][level] == pytest.approx(published, abs=0.003 + 2 * noise)


def test_command_takes_a_design_from_a_file_and_options_and_writes_charts(tmp_path):
    (tmp_path / "design.json").write_text(json.dumps(SMALL), "utf-8-sig")
    result = command(
        "--design", tmp_path / "design.json", "--alpha", 0.6, "--alpha", 0.8, "--charts", tmp_path
    )
    assert result.exit_code == 0, result.output
    assert "Alpha 0.6" in result.stdout and "Paper" not in result.stdout
    assert "Sample size 400" in (tmp_path / "error.svg").read_text()
    assert (tmp_path / "decisions.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "arguments", [[], ["--paper", "--alpha", 0.6], ["--paper", "--runs", 0], ["--arm", "x"]]
)
def test_command_refuses_with_one_message(arguments):
    result = command(*arguments)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
