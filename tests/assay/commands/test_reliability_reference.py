"""Published and independently computed values, through the command."""

import json

import pandas as pd
import pytest
from pytest import approx
from typer.testing import CliRunner

from assay_site.cli import app


@pytest.fixture
def run(reference_data):
    def invoke(file, options):
        result = CliRunner().invoke(
            app, ["reliability", str(reference_data / file), *options.split(), "--json"]
        )
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return invoke


LONG, POSTS = (
    "--unit id --coder coder --variable value:",
    "--unit post_id --coder coder_id --variable n_pictures:",
)
WIDE, ROWS = "--layout wide --level ", "--layout transposed --level "
ALPHAS = [
    ("ecosent/crowdcodings.csv", LONG, {"nominal": 0.533458, "ordinal": 0.675314, "interval": 0.675590}),
    ("ecosent/manual_coding.csv", LONG, {"nominal": 0.656302, "ordinal": 0.813718}),
    ("ecosent/icr_data.csv", "--unit ID --coder Codeur --variable Economisch:", {"nominal": 0.642391}),
    ("fbposts/fbposts.csv", POSTS, {"ordinal": 0.926958, "interval": 0.767680, "ratio": 0.907839}),
    (
        "recal/hayes-krippendorff-2007.csv",
        WIDE,
        {"nominal": 0.476510, "ordinal": 0.759829, "interval": 0.757378, "ratio": 0.662123},
    ),
    (
        "recal/krippendorff-2018-p290.csv",
        ROWS,
        {"nominal": 0.743421, "ordinal": 0.815388, "interval": 0.849107, "ratio": 0.797403},
    ),
    ("recal/krippendorff-2018-p306.csv", ROWS, {"nominal": 0.234375}),
    ("recal/krippendorff-2018-p310.csv", ROWS, {"nominal": 0.759162}),
    ("recal/wikipedia.csv", ROWS, {"nominal": 0.691358}),
    ("recal/chan-saeltzer-2020.csv", ROWS, {"nominal": 0.072}),
]


@pytest.mark.parametrize(("file", "options", "expected"), ALPHAS, ids=[file for file, *_ in ALPHAS])
def test_alpha(run, file, options, expected):
    for level, value in expected.items():
        (found,) = run(file, options + level)["variables"].values()
        assert found["alpha"]["value"] == approx(value, abs=1e-6)


def test_fbposts(run):
    expected = {
        "type": [1, 1, 1, 1],
        "n_pictures": [0.879728, 0.930370, 0.822222, 0.879281],
        "pop_elite": [0.339101, 0.860741, 0.733333, 0.336644],
        "pop_people": [0.287003, 0.915556, 0.777778, 0.284352],
        "pop_othering": [0.565656, 0.945185, 0.866667, 0.564041],
    }
    options = "--unit post_id --coder coder_id --variable " + " --variable ".join(expected)
    found = run("fbposts/fbposts.csv", options)["variables"]
    for name, values in expected.items():
        keys = ["alpha", "holsti", "percent_agreement", "fleiss_kappa"]
        assert [found[name][key]["value"] for key in keys] == approx(values, abs=1e-6)
        assert (found[name]["units"], found[name]["coders"]) == (45, 6)


@pytest.mark.parametrize("row", range(10))
@pytest.mark.parametrize(("table", "pooled"), [("09", "scott_pi"), ("10", "fleiss_kappa")])
def test_recal(run, reference_data, table, pooled, row):
    printed = pd.read_csv(reference_data / f"recal/freelon-2010-table-{table}.csv").iloc[row].tolist()
    name = printed[0].lower().replace(".", "")
    found = run(f"recal/freelon-2010-{name}-recal.csv", "--layout wide --no-header")["variables"]["value"]
    assert 100 * found["holsti"]["value"] == approx(printed[1], abs=0.05)
    assert found[pooled]["value"] == approx(printed[3], abs=6e-4)
    rounding = 5e-3 if table == "09" else 5e-4  # table 9 prints Cohen's kappa to two decimals
    cohen = None if pd.isna(printed[5]) else approx(printed[5], abs=rounding)
    assert found["cohen_kappa"]["value"] == cohen
    assert found["alpha"]["value"] == approx(printed[8], abs=6e-5)


def test_the_same_coders_twice(run):
    options = "--unit row --unit condition --coder annotator --variable label1 --retest-column label2"
    found = run("xhatestability/annotations.csv", options)
    alphas = [each["variables"]["label1"]["alpha"]["value"] for each in found["rounds"].values()]
    assert alphas == approx([0.289284, 0.277051], abs=1e-6)
    intra = found["intra_coder"]["variables"]["label1"]
    assert len(intra["coders"]) == 22
    assert [intra["pooled"][key]["value"] for key in ("agreement", "alpha")] == approx(
        [0.793301, 0.5867], abs=1e-6
    )
