"""The client against a real server, and the manual's recipes as they stand."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from assay.notebook import AssayError, Client, Reading
from tests.study import CODEBOOK

MANUAL = (Path(__file__).parents[2] / "docs" / "notebooks.md").read_text()
IDS = ["007", "7", "1234567890123456789", "1.10"]
TEXTS = ["Shops close.", "Banks close.", "NA", "A fair opens."]


def recipes(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S)


@pytest.fixture
def client(server, monkeypatch):
    project = server.api.post("projects/", json={"name": "Tone"}).json()["id"]
    for name, value in {"URL": server.url, "TOKEN": server.token, "PROJECT": project}.items():
        monkeypatch.setenv(f"ASSAY_{name}", str(value))
    texts = [{"id": unit, "text": text} for unit, text in zip(IDS, TEXTS, strict=True)]
    gold = [{"id": unit, "tone": tone} for unit, tone in zip(IDS, ["-1", "-1", "0", "1"], strict=True)]
    with Client(project) as client:
        client.request(
            "POST", "codebook/versions/", json={"codebook": {"variables": CODEBOOK["variables"][2:3]}}
        )
        client.wait(client.request("POST", "imports/units/", json=texts))
        client.wait(client.request("POST", "imports/gold/", json=gold))
        yield client


def test_the_python_recipes(client, capsys):
    for recipe in recipes("python"):
        exec(recipe, {})
    assert capsys.readouterr().out.splitlines() == [
        "0.75",
        str({"value": 2 / 3, "units": 3.0, "undecided": 1.0}),
    ]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="The recipe needs R with httr2 and jsonlite.")
def test_the_r_recipe(client):
    done = subprocess.run(
        ["Rscript", "-"], input=recipes("r")[0], capture_output=True, text=True, timeout=120
    )
    assert done.stdout.strip() == "[1] 0.75", done.stderr


def test_the_client_keeps_ids_and_passes_on_refusals(client):
    assert client.units()["text"].to_dict() == dict(zip(IDS, TEXTS, strict=True))
    assert client.units(client.items("gold-sets")[0]["id"])["part"].to_dict() == dict.fromkeys(IDS, "all")
    assert client.codebook().variables[0].codes == ["-1", "0", "1"]

    predictions = pd.DataFrame({"id": IDS, "tone": ["bad", -1, 0, 1.0]})
    options = {"unit": "id", "training_units": ["7"], "parameters": {"temperature": 0}, "saw_examples": False}
    run = client.upload(predictions, **options)
    assert (run.score.variables["tone"].invalid, run.score.variables["tone"].seen) == (1, 1)
    assert "<table" in run._repr_html_()
    assert client.upload(predictions, **options).id == run.id
    mapped = client.rescore(run.id, readings={"tone": Reading(mapping={"bad": "-1"})})
    assert mapped.variables["tone"].accuracy.value == 1

    codings = [{"id": unit, "coder": coder, "tone": n % 2} for n, unit in enumerate(IDS) for coder in "ab"]
    made = client.wait(client.request("POST", "imports/codings/", json=codings))
    figures = client.reliability(made["rounds"][0]["id"])
    assert figures.to_frame().set_index("coefficient").loc["alpha", "value"] == 1
    assert "Too few units" in figures._repr_html_()

    with pytest.raises(AssayError, match="no column “unit”"):
        client.upload(predictions)
    with Client(1, token="wrong") as stranger, pytest.raises(AssayError, match="valid token"):
        stranger.units()
