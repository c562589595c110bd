import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from typer.testing import CliRunner

from assay.codebook import Codebook
from assay.errors import InputError
from assay.notebook import Reading, gold, reliability, score
from assay_site.cli import app
from tests.study import CODEBOOK


@pytest.fixture
def codings():
    """As pandas reads a sheet with gaps: whole numbers have become floats."""
    random = np.random.default_rng(0)
    votes = np.clip(random.integers(1, 5, (40, 1)) + random.integers(-1, 2, (40, 3)), 1, 4).astype(float)
    votes[random.random(votes.shape) < 0.1] = np.nan
    index = pd.MultiIndex.from_product([range(40), list("abc")], names=["id", "coder"])
    return pd.DataFrame({"Tone": votes.ravel()}, index)


def test_reliability_equals_the_oracle_and_the_command(codings, tmp_path):
    result = reliability(codings.fillna(99), {"Tone": "ordinal"}, unit="id", missing=[99])
    expected = krippendorff.alpha(codings["Tone"].unstack().T.to_numpy(), level_of_measurement="ordinal")
    assert result.to_frame().set_index("coefficient").loc["alpha", "value"] == pytest.approx(expected)
    assert f"{expected:.3f}" in result._repr_html_()

    codings.to_csv(file := tmp_path / "codings.csv")
    options = ["--unit", "id", "--coder", "coder", "--variable", "Tone:ordinal", "--json"]
    printed = json.loads(CliRunner().invoke(app, ["reliability", str(file), *options]).stdout)
    assert printed["variables"]["Tone"]["alpha"] == result.variables["Tone"].alpha.model_dump()


def test_a_retest_and_a_reference_are_shown(codings):
    twice = pd.concat({1: codings, 2: codings}, names=["wave"])
    result = reliability(twice, "Tone", unit="id", round="wave", reference="c")
    assert set(result.intra_coder.to_frame().query("coefficient == 'alpha'")["value"]) == {1}
    assert "Against the reference" in result._repr_html_()


def test_gold_goes_into_score_with_its_ties_left_out(codings):
    decided = gold(codings, "Tone", unit="id")
    labels = decided.labels["Tone"].dropna()
    predictions = codings.xs("a", level="coder").fillna(1).astype(int)
    result = score(decided, predictions, "Tone", unit="id")
    expected = f1_score(labels.astype(int), predictions["Tone"][labels.index.astype(int)], average="macro")
    assert result.variables["Tone"].macro_f1.value == pytest.approx(expected)
    assert result.variables["Tone"].undecided == 40 - len(labels) > 0
    assert decided.summary.to_frame().loc["Tone", "labelled"] == len(labels)
    assert "undecided" in decided._repr_html_()


def test_a_codebook_brings_its_filters():
    rows = [
        (unit, coder, *answers)
        for unit, answers in (("007", (1, "jobs", 1)), ("7", (0, None, 0)))
        for coder in "ab"
    ]
    codings = pd.DataFrame(rows, columns=["unit", "coder", "relevant", "topic", "tone"])
    codebook = Codebook(variables=CODEBOOK["variables"][:3])
    decided = gold(codings, codebook)
    assert decided.labels["topic"].to_dict() == {"007": "jobs", "7": "[not applicable]"}
    assert "topic: Codings left out: 2 not applicable" in reliability(codings, codebook)._repr_html_()
    assert score(decided, decided.labels, codebook).variables["topic"].accuracy.value == 1


def test_values_are_mapped_on_request_and_stay_text_in_html():
    truth = pd.DataFrame({"unit": [1, 2], "<b>": ["<i>", "<u>"]})
    answers = truth.assign(**{"<b>": ["x", "y"]})
    with pytest.raises(InputError, match="Reading"):
        score(truth, answers, "<b>")
    result = score(truth, answers, "<b>", readings={"<b>": Reading(mapping={"x": "<i>", "y": "<u>"})})
    assert result.variables["<b>"].accuracy.value == 1
    assert "&lt;i&gt;" in (html := result._repr_html_())
    assert not any(tag in html for tag in ("<b>", "<i>", "<u>"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({}, "no column “unit”"), ({"unit": "id", "categories": {"mood": [1]}}, "not among the variables")],
)
def test_bad_input_names_its_cause(codings, options, cause):
    with pytest.raises(InputError, match=cause):
        reliability(codings, "Tone", **options)
