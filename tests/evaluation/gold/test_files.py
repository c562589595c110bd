import io

import pandas as pd
import pytest

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from evaluation.gold.frames import read_gold_design, read_labels, read_votes
from evaluation.models import GoldSet
from tests.gold import finished, freeze_gold
from tests.importing import Importing

EXPERTS = "ID;Relevant;Topic;Tone\nu1;yes;Jobs;Positive\n007;no;;\nu2;1;[cannot code];-1\n"


@pytest.fixture
def importing(study, api):
    return Importing(study, api(study.researcher))


def imported(importing, content, **options):
    return GoldSet.objects.get(pk=importing.report("gold", content, **options)["gold_set"])


def table(response):
    return pd.read_csv(io.BytesIO(response.getvalue()), dtype=str, keep_default_na=False, index_col=0)


def test_an_import_is_a_frozen_gold_set_and_makes_the_units_that_it_lacks(study, importing):
    study.publish()
    study.add_units(2)
    gold = imported(importing, EXPERTS, filename="experts.csv")
    assert (gold.name, gold.is_frozen, gold.sampling) == ("experts", True, "unknown")
    assert read_labels(gold).to_dict("split")["data"] == [
        ["1", "jobs", "1"],
        ["1", CANNOT_CODE, "-1"],
        ["0", NOT_APPLICABLE, None],
    ]
    assert study.project.units.get(key="007").text is None
    assert read_votes(gold).empty
    assert gold.fitness["tone"].alpha.reason == "The labels were imported without their votes."


def test_a_bad_file_leaves_nothing(study, importing):
    study.publish()
    assert "row 3" in importing.error("gold", "id,tone\nu1,1\nu2,loud\n")
    assert "one part empty" in importing.error("gold", "id,tone\nu1,1\n", test_share=0.5)
    assert not GoldSet.with_incomplete.exists()
    assert not study.project.units.exists()


def test_an_import_takes_the_design_of_its_sample(study, importing):
    study.publish()
    sample = study.add_sample(study.add_units(8)[:2])
    gold = imported(importing, "id,tone\nu1,1\nu2,0\n", sample=sample.pk, test_share=0.5)
    design = read_gold_design(gold)
    assert (gold.sampling, design["probability"].tolist(), design["is_test"].sum()) == (
        "random",
        [0.25] * 2,
        1,
    )


def test_an_imported_gold_set_can_be_corrected(study, importing, post):
    study.publish()
    first = imported(importing, EXPERTS)
    second = finished(GoldSet.objects.get(pk=post(first, "corrections/", note="A gap.").json()["id"]))
    post(second, "adjudications/", unit="007", variable="tone", label="0", reason="Plainly neutral.")
    assert read_labels(freeze_gold(study, second)).at["007", "tone"] == "0"


def test_sets_and_numbers_from_votes_to_file_and_back(study, importing, post, get):
    frames = {"name": "frames", "type": "multilabel", "categories": [{"code": "a"}, {"code": "b"}]}
    study.publish({"variables": [frames, {"name": "words", "type": "ratio"}]})
    codings = "id,coder,frames,words\nu1,x,a|b,1\nu1,y,a|b,2\nu2,x,a,3\nu2,y,b,3\n"
    round_ = importing.report("codings", codings)["rounds"][0]["id"]
    draft = finished(
        GoldSet.objects.get(
            pk=importing.client.post(study.api("gold-sets/"), {"rounds": [round_]}).json()["id"]
        )
    )
    post(draft, "adjudications/", unit="u2", variable="frames", label=[], reason="Neither.")
    gold = freeze_gold(study, draft, undecided="refuse")
    assert read_labels(gold).to_dict("list") == {"frames": [["a", "b"], []], "words": [1.5, 3]}
    again = imported(importing, get(gold, "table/").getvalue())
    assert again.content_hash == gold.content_hash


def test_the_table_says_how_each_label_was_decided(study, draft, get):
    found = table(get(draft, "table/"))
    assert found.loc["u2", ["topic", "topic_decided_by", "topic_votes"]].tolist() == ["", "undecided", "2"]
    assert found.loc["u4", ["topic", "topic_votes", "probability"]].tolist() == [NOT_APPLICABLE, "0", "0.5"]
    assert study.project.events.filter(action="exported").count() == 1


def test_a_modeller_gets_the_ids_and_their_parts_alone(study, api, draft):
    gold = freeze_gold(study, draft, test_share=0.5)
    found = table(api(study.modeller).get(study.api(f"gold-sets/{gold.pk}/ids/")))
    assert list(found.columns) == ["part"]
    assert sorted(found["part"]) == ["development", "development", "test", "test"]


def test_the_ecosent_crowd_and_experts_by_the_api(study, importing, reference_data):
    folder, client = reference_data / "ecosent", importing.client
    crowd = importing.report(
        "codings", (folder / "crowdcodings.csv").read_bytes(), variables=["value:ordinal"]
    )
    accepted = client.post(study.api("gold-sets/"), {"rounds": [crowd["rounds"][0]["id"]]})
    importing.finish(accepted)
    gold = client.get(study.api(f"gold-sets/{accepted.json()['id']}/")).json()
    assert (gold["variables"]["value"]["labelled"], gold["variables"]["value"]["undecided"]) == (288, 12)
    assert gold["evidence"]["value"]["alpha"]["value"] == pytest.approx(0.675314, abs=1e-6)
    assert gold["evidence"]["value"]["second_opinion"]["agrees"]

    experts = imported(importing, (folder / "gold.csv").read_bytes())
    assert experts.summary["value"].categories == {"-1": 99, "0": 112, "1": 73}
