import json

import pytest
from typer.testing import CliRunner

from assay_site.cli import app

CODINGS = "ID;Coder;Tone;Words\n007;a;low;1\n007;b;low;2\nNA;a;low;3\nNA;b;high;3\n9;a;high;\n"


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "codings.csv").write_text(CODINGS)

    def run(*options, file=tmp_path / "codings.csv", out=tmp_path / "gold.csv"):
        arguments = ["gold", str(file), "--unit", "id", "--coder", "coder", "--out", str(out), *options]
        result = CliRunner().invoke(app, arguments)
        return result, out.read_text("utf-8-sig").splitlines() if out.exists() else None

    return run


def test_keeps_the_files_names_and_leaves_a_tie_empty(gold):
    result, lines = gold("--variable", "tone:ordinal", "--variable", "words:ratio")
    assert lines == ["ID,Tone,Words", "007,low,1.5", "NA,,3", "9,high,"]
    assert "Undecided cells are empty" in result.stdout


def test_details_say_how_each_label_was_decided(gold):
    _, lines = gold("--variable", "Tone", "--details")
    assert lines[1:] == ["007,low,majority,2", "NA,,undecided,2", "9,high,single vote,1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--variable", "tone", "--method", "median"], "median does not apply"),
        (["--variable", "mood"], "mood"),
    ],
)
def test_a_refusal_writes_nothing(gold, options, message):
    result, lines = gold(*options)
    assert (result.exit_code, lines) == (2, None)
    assert message in result.stderr


def test_the_codings_are_never_overwritten(gold, tmp_path):
    result, lines = gold("--variable", "tone", out=tmp_path / "codings.csv")
    assert (result.exit_code, lines) == (2, CODINGS.splitlines())


def test_the_ecosent_crowd(gold, reference_data):
    result, lines = gold(
        "--variable", "Value:ordinal", "--json", file=reference_data / "ecosent/crowdcodings.csv"
    )
    counts = json.loads(result.stdout)["variables"]["Value"]
    assert (counts["labelled"], counts["undecided"]) == (288, 12)
    assert {line.split(",")[1] for line in lines[1:]} == {"-1", "0", "1", ""}


def test_a_missing_code_is_no_vote_and_an_encoding_can_be_named(gold, tmp_path):
    (tmp_path / "codings.csv").write_text("id,coder,tone\n1,a,99\n1,b,99\n1,c,да\n", "cp1251")
    _, lines = gold("--variable", "tone", "--missing", "99", "--encoding", "cp1251")
    assert lines == ["id,tone", "1,да"]
