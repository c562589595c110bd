import json
import subprocess
import sys

import pytest
from pytest import approx
from typer.testing import CliRunner

from assay_site.cli import app

LONG = ["--unit", "id", "--coder", "coder", "--variable", "tone"]


def long_file(*coders, start=""):
    rows = [
        f"{start}{unit},{name},{answer}" for name, answers in coders for unit, answer in enumerate(answers)
    ]
    return "\n".join(rows) + "\n"


HEADER = "id,coder,tone\n"
THREE = HEADER + long_file(("a", "112"), ("b", "112"), ("c", "122"))


@pytest.fixture
def run(tmp_path):
    def invoke(text, *options, second=None):
        (tmp_path / "first.csv").write_text(text)
        if second:
            (tmp_path / "second.csv").write_text(second)
            options = (*options, "--retest", str(tmp_path / "second.csv"))
        return CliRunner().invoke(app, ["reliability", str(tmp_path / "first.csv"), *options])

    return invoke


@pytest.fixture
def figures(run):
    def invoke(*arguments, **more):
        result = run(*arguments, "--json", **more)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return invoke


def test_json_uses_the_name_as_typed(figures):
    found = figures(THREE, "--unit", "ID", "--coder", " Coder", "--variable", "TONE ")["variables"]["TONE "]
    assert (found["units"], found["coders"], found["alpha"]["value"]) == (3, 3, approx(0.6))
    assert found["fleiss_kappa"].keys() == {"value", "low", "high", "units"}
    assert found["scott_pi"].keys() == {"value", "low", "high", "units", "reason"}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b,c\n1,1,1\n1,1,2\n2,2,2\n", "--layout wide"),
        ("1,1,1\n1,1,2\n2,2,2\n", "--layout wide --no-header"),
        ("key,1,2,3,day\n7,1,1,1,5\n8,1,1,2,5\n9,2,2,2,6\n", "--layout wide --unit key --ignore day"),
        ("a,b,c\n1,1,1\n1,1,2\n2,2,2\n99,99,1\n", "--layout wide --missing 99"),
        ("x,y,z\n1,1,2\n1,1,2\n1,2,2\n", "--layout transposed --level interval"),
        ("who,x,y,z\na,1,1,2\nb,1,1,2\nc,1,2,2\n", "--layout transposed --unit who"),
        ("1,1,2\n1,1,2\n1,2,2\n", "--layout transposed --no-header"),
    ],
)
def test_layouts(figures, text, options):
    assert figures(text, *options.split())["variables"]["value"]["alpha"]["value"] == approx(0.6)


def test_categories_give_the_order(figures):
    text = "a,b\nlow,medium\nmedium,medium\nhigh,high\nhigh,medium\n"
    found = figures(text, "--layout", "wide", "--level", "ordinal", "--categories", "low, medium, high")
    assert found["variables"]["value"]["alpha"]["value"] == approx(0.5375)


def test_unused_points_of_a_scale_are_kept(figures):
    found = figures("a,b\n1,2\n2,1\n5,5\n5,2\n", "--layout", "wide", "--level", "ordinal")
    assert found["variables"]["value"]["quadratic_kappa"]["value"] == approx(0.5417, abs=5e-5)
    assert "unused points 3, 4" in found["notes"][0]


def test_a_second_file_and_a_round_column_give_the_same(figures):
    first, second = [("a", "xxy"), ("b", "xyy")], [("A", "XXY"), ("b", "xzy")]
    by_file = figures(HEADER + long_file(*first), *LONG, second=HEADER + long_file(*second))
    text = "wave," + HEADER + long_file(*first, start="9,") + long_file(*second, start="10,")
    by_column = figures(text, *LONG, "--round", "wave")
    assert by_file["intra_coder"] == by_column["intra_coder"]
    coders = by_file["intra_coder"]["variables"]["tone"]["coders"]
    assert [each["agreement"]["value"] for each in coders.values()] == approx([1, 2 / 3])
    assert by_column["variables"]["tone"]["codings"] == 6
    assert list(by_column["rounds"]) == ["9", "10"]
    by_order = figures(HEADER + long_file(*first, *second), *LONG, "--repeats", "retest")
    assert by_order["intra_coder"] == by_file["intra_coder"]


def test_the_reference_is_not_also_a_coder(figures):
    found = figures(THREE, *LONG, "--reference", "C")
    assert (found["variables"]["tone"]["coders"], found["variables"]["tone"]["alpha"]["value"]) == (2, 1)
    coders = found["reference"]["variables"]["tone"]["coders"]
    assert list(coders) == ["a", "b"]
    assert coders["a"]["confusion"] == {"codes": ["1", "2"], "counts": [[1, 0], [1, 1]]}


def test_weights_and_clusters(figures):
    text = "a,b,w,article\n1,1,.6,x\n2,2,.6,y\n1,2,.1,y\n"
    found = figures(text, "--layout", "wide", "--probability", "w", "--cluster", "article")
    assert found["variables"]["value"]["holsti"]["value"] == approx(0.25)
    assert (found["weighted"], found["clustered"], found["variables"]["value"]["coders"]) == (True, True, 2)


def test_a_codebook_brings_filters_and_labels(figures, tmp_path):
    gate = {"name": "relevant", "type": "binary", "categories": [{"code": "no"}, {"code": "yes"}]}
    topics = {"name": "topics", "type": "multilabel", "categories": [{"code": "x"}, {"code": "y"}]}
    topics["filter"] = {"variable": "relevant", "codes": ["yes"]}
    (tmp_path / "codebook.json").write_text(json.dumps({"variables": [gate, topics]}))
    text = "id,coder,relevant,topics\n1,a,yes,x|y\n1,b,yes,y|x\n2,a,yes,x\n2,b,yes,x\n3,a,no,\n3,b,yes,y\n"
    found = figures(text, *LONG[:4], "--codebook", str(tmp_path / "codebook.json"))["variables"]
    assert (found["topics"]["level"], found["topics"]["alpha"]["value"]) == ("masi", 1)
    assert found["topics"]["left_out"]["not_applicable"] == 1
    assert found["topics"]["filter_alpha"] == found["relevant"]["alpha"]


def test_the_readable_output(run):
    printed = run(THREE, *LONG, "--second-opinion", second=THREE).stdout
    for part in (
        "Krippendorff's alpha",
        "Too few units to tell",
        "a & c",
        "earlier coding",
        "agrees",
        "seed 0",
    ):
        assert part in printed
    assert "Reference \\ coder" in run(THREE, *LONG, "--reference", "c").stdout


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (THREE, LONG[:4], "--variable"),
        (THREE, [*LONG[:5], "mood"], "mood"),
        (THREE, [*LONG[:5], "tone:scale"], "not a level"),
        (THREE, [*LONG, "--variable", "TONE"], "twice"),
        (THREE, [*LONG, "--categories", "1,3"], "“2” is not a category"),
        (THREE, [*LONG, "--reference", "d"], "no coder “d”"),
        (THREE, [*LONG, "--threshold", "70"], "between 0 and 1"),
        (THREE, [*LONG, "--level", "ordinal"], "NAME:LEVEL"),
        (THREE, [*LONG, "--missing", " "], "--missing"),
        (THREE + "0,a,2\n", LONG, "--round"),
        ("1,1\n1,2\n2,2\n", ["--layout", "wide"], "--no-header"),
        ("id,coder,tone,w\n1,a,1,.2\n1,b,1,.3\n", [*LONG, "--probability", "w"], "another value"),
        ("id,coder,tone,w\n1,a,1,0\n1,b,1,0\n", [*LONG, "--probability", "w"], "above 0"),
    ],
)
def test_refused_input_exits_with_2_and_one_message(run, text, options, message):
    result = run(text, *options)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_the_command_loads_no_numpy_until_it_runs():
    check = "import sys, assay.commands.reliability; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
