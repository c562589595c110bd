import json
from itertools import permutations

import numpy as np
import pytest
from typer.testing import CliRunner

from assay.analogies.comparing import compare_models
from assay.analogies.intervals import PairDesign, number_pairs
from assay.analogies.options import Matching, Standard
from assay.analogies.questions import read_questions
from assay.analogies.results import Answers, Shape
from assay_site.cli import app
from tests.analogies import as_text, planted, question_text, sentences


def compared(pairs, standard=None, **models):
    """A model is a list of seeds, each (the pairs it gets wrong, the pairs it lacks)."""

    def answers(wrong, lacking):
        asked = map(set, permutations(range(pairs), 2))
        outcomes = "".join("s" if two & {*lacking} else "w" if two & {*wrong} else "c" for two in asked)
        shape = Shape(format="GloVe", words=1, dimensions=2)
        return Answers(shape=shape, matching=Matching(), outcomes=outcomes, words=[])

    questions = read_questions(question_text(pairs).encode(), "q")
    given = {name: [answers(*seed) for seed in seeds] for name, seeds in models.items()}
    return compare_models(questions, given, standard or Standard())


def test_intervals_hold_the_truth_when_whole_pairs_are_hard():
    random, pairs = np.random.default_rng(0), np.array(list(permutations(range(30), 2)))
    design = PairDesign(pairs)
    found = [design.share((random.random(30) < 0.8)[pairs].all(axis=1).astype(float)) for _ in range(400)]
    assert 0.93 < np.mean([each.low <= 0.64 <= each.high for each in found]) < 0.99


def test_intervals_hold_the_truth_when_many_pairs_share_a_word():
    cities = np.array([two for two in permutations(range(60), 2) if two[0] % 15 != two[1] % 15])
    text = "".join(f"city{i} state{i % 15} city{j} state{j % 15}\n" for i, j in cities)
    design, random = PairDesign(number_pairs(read_questions(text.encode(), "q"))), np.random.default_rng(0)
    found = [design.share((random.random(15) < 0.8)[cities % 15].all(axis=1) * 1.0) for _ in range(200)]
    assert design.word_pairs == 15
    assert np.mean([each.low <= 0.64 <= each.high for each in found]) > 0.93


@pytest.mark.parametrize(
    ("halves", "separate"),
    [
        ([f"{x}{n} {y}{n}" for n in range(6) for x, y in ("ab", "BC", "ca")], 6),
        ([f"w{n:02} w{n + 1:02}" for n in range(1, 41)], 20),
    ],
    ids=["three forms of a verb", "a chain"],
)
def test_pairs_around_a_word_are_one_but_a_chain_is_many(halves, separate):
    questions = read_questions("\n".join(map(" ".join, permutations(halves, 2))).encode(), "q")
    assert PairDesign(number_pairs(questions)).word_pairs == separate


def test_a_gap_that_comes_from_a_few_failed_pairs_is_seldom_ruled_out():
    random, pairs = np.random.default_rng(0), np.array(list(permutations(range(48), 2)))
    design, perfect = PairDesign(pairs), np.ones(len(pairs))
    failing = [(random.random(48) < 0.95**0.5)[pairs].all(axis=1) * 1.0 for _ in range(200)]
    assert np.mean([design.difference(perfect, each)[0].high < 0.05 for each in failing]) < 0.025
    assert np.mean([design.difference(each, perfect)[0].low > -0.05 for each in failing]) < 0.025


def test_repeating_the_questions_narrows_nothing():
    pairs = np.array(list(permutations(range(20), 2)))
    hits = (pairs > 3).all(axis=1).astype(float)
    once, often = PairDesign(pairs).share(hits), PairDesign(np.tile(pairs, (5, 1))).share(np.tile(hits, 5))
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_questions_that_share_no_pair_get_the_usual_interval():
    found = PairDesign(np.arange(800).reshape(-1, 2)).share((np.arange(400) < 240).astype(float))
    assert (found.low, found.high) == pytest.approx((0.5513, 0.6468), abs=0.001)


@pytest.mark.parametrize(
    ("pairs", "wrong", "finding", "outcome"),
    [
        (60, [], "equal", "comparable"),
        (60, [0, 1], "undecided", "undecided"),
        (60, range(12), "different", "not comparable"),
        (8, [], "undecided", "undecided"),
        (4, [], "undecided", "undecided"),
    ],
)
def test_equal_different_or_not_told_apart(pairs, wrong, finding, outcome):
    found = compared(pairs, Standard(margin=0.15), one=[([], [])], other=[(wrong, [])])
    assert (found.gaps[0].finding, found.outcome) == (finding, outcome)


def test_equal_models_below_the_minimum_are_not_comparable():
    found = compared(60, Standard(margin=0.1), one=[(range(40), [])], other=[(range(40), [])])
    assert (found.gaps[0].finding, found.models[0].minimum) == ("equal", "missed")
    assert found.outcome == "not comparable"


def test_only_questions_that_all_can_answer_are_compared():
    found = compared(20, one=[(range(5), [])], other=[([], range(5))])
    assert (found.shared, found.gaps[0].difference.value) == (15 * 14, 0)
    assert found.models[0].alone.accuracy.value == 15 * 14 / 380
    assert found.models[1].alone.coverage.value == 15 * 14 / 380


def test_a_finding_on_few_of_the_questions_says_so():
    found = compared(30, Standard(margin=0.35), one=[([], [])], other=[([], range(12))])
    assert found.outcome == "comparable" and "only 306 of the 870 questions" in " ".join(found.reasons)


def test_a_gap_beyond_chance_but_within_the_margin_says_so():
    found = compared(60, Standard(margin=0.4), one=[([], [])], other=[(range(12), [])])
    assert found.outcome == "not comparable" and "within the margin of 0.400, but" in found.reasons[-1]


def test_no_shared_question_gives_no_figure():
    found = compared(6, one=[([], range(3))], other=[([], range(3, 6))])
    assert (found.outcome, found.models[0].accuracy.value) == ("undecided", None)


def test_too_few_shared_pairs_decide_nothing():
    found = compared(6, one=[([], [])], other=[(range(6), range(2))])
    assert found.outcome == "undecided" and "hold 4 separate word pairs" in found.reasons[0]


def test_seeds_that_disagree_widen_the_interval():
    steady = compared(60, one=[([], [])], other=[(range(12), [])] * 2)
    erratic = compared(60, one=[([], [])], other=[(range(24), []), ([], [])])
    assert (steady.gaps[0].finding, erratic.gaps[0].finding) == ("different", "undecided")


def test_the_command_scores_one_file_compares_two_and_refuses_a_cut_one(tmp_path):
    files = {"good": as_text(planted(20)), "poor": as_text(planted(19, spoilt=range(12)))}
    files |= {"cut": files["good"][:900], "q": question_text(20).encode()}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)

    def run(*names, options=()):
        return CliRunner().invoke(app, ["analogies", *(str(tmp_path / name) for name in names), *options])

    alone = json.loads(run("poor", "q", options=["--json"]).stdout)
    assert alone["outcome"] == "not accurate enough"
    one = alone["models"][0]["alone"]
    assert (one["answered"], one["skipped"], list(one["sections"])) == (342, 38, ["pairs"])
    assert one["accuracy"]["low"] < one["accuracy"]["value"] == one["correct"] / 342
    options = ["--tokens", "900", "--tokens", "300", "--misses", str(out := tmp_path / "misses.csv")]
    both = run("good", "poor", "q", options=options).stdout
    assert "Not comparable." in both and "3.0 times as many tokens" in both
    assert out.read_text().count("poor,wrong,") == one["wrong"]
    assert "poor,skipped,pairs,a0,b0,a19,b19,a19\n" in out.read_text()
    refused = run("cut", "q")
    assert refused.exit_code == 2 and "cut, line 5" in refused.stderr


def test_the_command_trains_a_model_for_each_group_and_draws_the_chart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sizes = {"left": 300, "right": 100, "": 5}
    rows = [f"{group},{text}" for group, count in sizes.items() for text in sentences(count, 6, 0)]
    (tmp_path / "texts.csv").write_text("\n".join(["Outlet,text", *rows]))
    (tmp_path / "q").write_text(question_text(6))

    def run(options):
        command = f"analogies texts.csv q --json --train-by outlet --set dimensions=4 --set seeds=2 {options}"
        return CliRunner().invoke(app, command)

    cut = json.loads(run("--keep kept --chart chart.svg --misses misses.csv").stdout)["models"]
    whole = json.loads(run("--set equal_size=no --group left").stdout)["models"]
    assert [(each["name"], each["tokens"]) for each in cut + whole] == [
        ("left", 300),
        ("right", 300),
        ("left", 900),
    ]
    assert "right" in (tmp_path / "chart.svg").read_text()
    again = json.loads(CliRunner().invoke(app, "analogies kept/1-0.bin kept/1-1.bin q --json").stdout)[
        "models"
    ]
    assert [each["accuracy"]["value"] for each in again] == cut[1]["alone"]["seed_accuracies"]
    assert "new folder" in run("--keep kept").stderr
    assert "No text has “centre”" in run("--group centre").stderr
    assert "epoch" in run("--set epoch=3").stderr
