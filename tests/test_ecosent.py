"""The files of van Atteveldt, van der Velden and Boukes (2021), sent through the REST API as they are."""

import pandas as pd
import pytest
from pytest import approx

from tests.importing import Importing

TONE = {"name": "value", "type": "ordinal", "categories": [{"code": code} for code in ("-1", "0", "1")]}


def near(expected):
    return approx(expected, abs=1e-6)


class Ecosent(Importing):
    def __init__(self, study, client, folder):
        super().__init__(study, client)
        self.folder = folder

    def get(self, path, **query):
        response = self.client.get(self.study.api(path), query)
        assert response.status_code == 200, response.content
        return response.json()

    def send(self, path, name, **options):
        """The id of what the file made, and its job's result."""
        response = self.upload(path, (self.folder / name).read_bytes(), name, **options)
        return response.json().get("id"), self.result(response)

    def result(self, response):
        job = self.finish(response)
        assert job["status"] == "done", job["error"]
        return job["result"]

    def score(self, name, /, **options):
        url = self.send("runs/", name, **options)[1]["score_url"]
        return self.client.get(url).json()


@pytest.fixture
def ecosent(study, api, reference_data):
    client = Ecosent(study, api(study.owner), reference_data / "ecosent")
    published = client.client.post(study.api("codebook/versions/"), {"codebook": {"variables": [TONE]}})
    assert published.status_code == 201, published.content
    client.send("imports/units/", "gold_sentences.csv")
    return client


@pytest.fixture
def expert_gold(ecosent):
    return ecosent.send("imports/gold/", "gold.csv")[1]["gold_set"]


def test_the_crowd_from_votes_to_gold(ecosent):
    round_ = ecosent.send("imports/codings/", "crowdcodings.csv")[1]["rounds"][0]["id"]
    assert ecosent.get(f"rounds/{round_}/reliability/")["variables"]["value"]["alpha"]["value"] == near(
        0.675314
    )

    response = ecosent.client.post(ecosent.study.api("gold-sets/"), {"rounds": [round_]})
    ecosent.result(response)
    path = f"gold-sets/{response.json()['id']}/"
    counts = ecosent.get(path)["variables"]["value"]
    assert (counts["labelled"], counts["undecided"]) == (288, 12)

    ecosent.result(ecosent.client.post(ecosent.study.api(path + "freeze/"), {"undecided": "leave_out"}))
    # Accuracy is symmetric, so the experts can stand in for a model.
    experts = ecosent.score("gold.csv")["variables"]["value"]["answered"]
    assert (experts["units"], experts["accuracy"]["value"]) == (272, near(0.772059))


def test_the_svm_against_the_expert_gold(ecosent, expert_gold):
    assert ecosent.get(f"gold-sets/{expert_gold}/")["variables"]["value"]["categories"] == {
        "-1": 99,
        "0": 112,
        "1": 73,
    }
    score = ecosent.score("svm_predictions.csv")
    tone = score["variables"]["value"]
    expected = {"accuracy": 0.573944, "macro_f1": 0.552660, "alpha": 0.405286}
    expected |= {"kappa": 0.330711, "pearson": 0.416194, "spearman": 0.413034}
    assert {name: tone[name]["value"] for name in expected} == near(expected)
    assert tone["confusion"]["counts"] == [[48, 46, 5], [17, 88, 7], [10, 36, 27]]

    ecosent.send("imports/units/", "gold_en.csv", text="")
    groups = ecosent.get(f"scores/{score['id']}/groups/", column="medtype")["groups"]
    accuracies = {name: group["accuracy"]["value"] for name, group in groups.items()}
    assert accuracies == near({"Internet": 0.542857, "Newspaper": 0.584112})


def test_naive_bayes_cannot_be_told_from_the_svm(ecosent, expert_gold):
    ecosent.score("svm_predictions.csv", model="svm")
    tone = ecosent.score("nb_predictions.csv", model="nb")["variables"]["value"]
    assert (tone["accuracy"]["value"], tone["macro_f1"]["value"]) == near((0.580986, 0.552792))
    (pair,) = ecosent.get(f"gold-sets/{expert_gold}/leaderboard/comparison/", variable="value")["pairs"]
    test = pair["mcnemar"]
    alone_right = {pair["first"]: test["only_first_right"], pair["second"]: test["only_second_right"]}
    assert alone_right == {"nb": 17, "svm": 15}
    assert (test["p"], pair["distinguishable"]) == (near(0.860050), False)


def test_the_cnn_is_averaged_over_its_repetitions(ecosent, expert_gold):
    score = ecosent.score("cnn_predictions.csv")
    assert score["repetitions"] == 10
    assert score["variables"]["value"]["accuracy"]["value"] == near(0.631338)


def test_every_cell_of_table_2(ecosent, expert_gold):
    table, names = (
        pd.read_csv(ecosent.folder / f"{name}.csv") for name in ("table_performance", "report_names")
    )
    printed = table.merge(names, on=["section", "name"]).set_index("variable")
    found = {}
    for method in printed.index:
        score = ecosent.score(
            "combined_predictions.csv",
            model=method,
            where={"variable": method},
            readings={"value": {"cuts": [-0.5, 0.5]}},
        )["variables"]["value"]
        answered = score.get("answered") or score
        found[method, "acc"] = answered["accuracy"]["value"]
        found[method, "alpha"] = answered["alpha"]["value"]
        for prefix, code in (("pos", "1"), ("neut", "0"), ("neg", "-1")):
            for metric in ("precision", "recall", "f1"):
                # The paper prints 0 where precision is undefined.
                found[method, f"{prefix}_{metric}"] = answered["categories"][code][metric]["value"] or 0
    assert len(found) == 23 * 11
    assert found == approx({cell: printed.at[cell] for cell in found}, abs=1e-9)
