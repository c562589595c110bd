import json

import pytest
from pytest import approx
from typer.testing import CliRunner

from assay_site.cli import app

GOLD = "id,v,chance\n1,1,0.5\n2,0,0.5\n3,0,0.1\n4,1,0.5\n"


def run(gold, predictions, *options):
    files = ["--gold", str(gold), "--predictions", str(predictions)]
    return CliRunner().invoke(app, ["score", *files, "--unit", "id", *options])


@pytest.fixture
def score(tmp_path):
    def invoke(predictions, *options, gold=GOLD):
        (tmp_path / "gold.csv").write_text(gold)
        (tmp_path / "run.csv").write_text(predictions)
        return run(tmp_path / "gold.csv", tmp_path / "run.csv", *options)

    return invoke


def figures(result, name="v"):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["variables"][name]


def test_json_has_the_public_keys_under_the_name_as_typed(score):
    found = figures(score(" ID ;v\n1;Yes\n2;junk\n3;0.0\n9;1\n", "--variable", "V", "--json"), "V")
    assert (found["units"], found["missing"], found["invalid"]) == (4, 1, 1)
    assert (found["accuracy"]["value"], found["macro_f1"]["value"]) == (0.5, 0.5)
    assert set(found["categories"]["1"]["precision"]) == {"value", "low", "high"}


def test_two_words_are_no_binary_variable(score):
    result = score(
        "id,v\n1,a\n2,a\n3,b\n4,junk\n", "--variable", "v", "--json", gold="id,v\n1,a\n2,a\n3,b\n4,b\n"
    )
    assert figures(result)["macro_f1"]["value"] == approx(5 / 6)


@pytest.mark.parametrize(
    ("values", "options", "accuracy"),
    [
        ("PNPP", ["--map", "p=1", "--map", "n=0"], 0.75),
        ("9127", ["--cuts", "5"], 1),
        ([0.9, 0.6, 0.1, 0.7], ["--threshold", "0.65"], 1),
        ("1011", ["--probability", "chance"], 6 / 16),
    ],
)
def test_options(score, values, options, accuracy):
    rows = "".join(f"{unit},{value}\n" for unit, value in enumerate(values, 1))
    found = figures(score("id,v\n" + rows, "--variable", "v", "--json", *options))
    assert found["accuracy"]["value"] == approx(accuracy)


@pytest.mark.parametrize(
    ("predictions", "options", "cause"),
    [
        ("id,v\n1,LABEL_1\n", [], "--map"),
        ("id,v\n7,1\n", [], "No id"),
        ("id,v\n1,1\n1,0\n", [], "repetition"),
        ("id,w\n1,1\n", [], "“v”"),
        ("id,v\n1,1\n", ["--cuts", "2,1"], "must rise"),
        ("id,v\n1,1\n", ["--threshold", "7"], "--threshold"),
    ],
)
def test_refused_input_exits_with_status_2(score, predictions, options, cause):
    result = score(predictions, "--variable", "v", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_the_table_shows_the_mean_over_repetitions(reference_data):
    folder = reference_data / "ecosent"
    result = run(folder / "gold.csv", folder / "cnn_predictions.csv", "--variable", "value:ordinal")
    assert "10 repetitions" in result.stdout
    assert ["Accuracy", "0.631"] in [line.split()[:2] for line in result.stdout.splitlines()]


def test_a_column_for_each_category_is_read_only_if_it_holds_probabilities(score):
    found = figures(score("id,v_0,v_1\n1,.2,.8\n2,.6,.4\n3,.3,.7\n4,.1,.9\n", "--variable", "v", "--json"))
    assert (found["accuracy"]["value"], found["curves"]["1"]["average_precision"]["value"]) == (0.75, 1)
    repetitions = score("id,v_0,v_1\n1,1,1\n2,0,0\n3,0,0\n4,1,0\n", "--variable", "v")
    assert (repetitions.exit_code, "no column" in repetitions.output) == (2, True)
