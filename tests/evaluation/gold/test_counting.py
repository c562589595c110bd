from copy import deepcopy

import krippendorff
import numpy as np
import pytest

from annotation.models import SampleUnit
from annotation.samples.design import SampleDesign
from annotation.samples.draw import draw_sample
from assay.codebook import NOT_APPLICABLE
from assay.errors import InputError
from assay_jobs.running import run_jobs
from evaluation.gold.design import pooled_design
from evaluation.gold.frames import read_gold_design, read_labels, read_votes
from tests.gold import draft_gold
from tests.study import CODEBOOK

TONE = [{"name": "tone"}]


def tones(study, units, *rows, **options):
    """A round with a row of tones for each coder."""
    return study.add_round(
        [
            (unit, coder, {"tone": str(tone)})
            for coder, row in zip(study.coders, rows, strict=False)
            for unit, tone in zip(units, row, strict=False)
        ],
        **options,
    )


def test_a_draft_by_the_api(study, api, voted):
    client = api(study.researcher)
    accepted = client.post(study.api("gold-sets/"), {"rounds": [voted.pk]})
    assert accepted.status_code == 202
    run_jobs()
    url = study.api(f"gold-sets/{accepted.json()['id']}/")
    gold = client.get(url).json()
    assert (gold["name"], gold["units"], gold["undecided_units"]) == ("Gold set 1", 4, 2)
    assert [gold["variables"]["topic"][key] for key in ("labelled", "undecided", "not_applicable")] == [
        1,
        2,
        1,
    ]
    assert (gold["sampling"], gold["fitness"]["topic"]["verdict"]) == ("random", "falls short")
    queue = client.get(url + "units/?undecided=true")
    assert [(row["unit"], row["labels"]["topic"]["how"]) for row in queue.json()["items"]] == [
        ("u2", "undecided"),
        ("u3", "filter undecided"),
    ]
    assert "coder-" not in queue.text


def test_frames_for_scoring(draft):
    assert read_labels(draft)["topic"].to_dict() == {
        "u1": "jobs",
        "u2": None,
        "u3": None,
        "u4": NOT_APPLICABLE,
    }
    assert read_votes(draft).loc[("u2", "coder-2"), "topic"] == "trade"
    assert read_gold_design(draft)["probability"].tolist() == [0.5] * 4


def test_a_coder_votes_once_and_retests_never(study):
    units = study.add_units(2)
    first = tones(study, units, [1, 1], [0, 1], closed=False)
    study.add_codings(first, [(units[0], study.coders[0], {"tone": "1"})], "retest")
    again = tones(study, units, [0, 0])
    gold = draft_gold(study, [again, first], variables=TONE)
    assert read_labels(gold)["tone"].tolist() == [None, "1"]
    assert "(2 times)" in gold.notes[0]


def test_training_and_known_answer_units_are_left_out(study):
    units = study.add_units(4)
    training = tones(study, units[:1], [1], purpose="training")
    tones(study, units[1:2], [1], kind="known")
    production = tones(study, units, [1, 1, 1, 1])
    tones(study, units[2:3], [1], purpose="training")  # too late to have swayed anyone
    gold = draft_gold(study, [production])
    assert list(read_labels(gold).index) == ["u3", "u4"]
    assert "known answers (2)" in gold.notes[0]
    with pytest.raises(InputError, match="is for training, retests"):
        draft_gold(study, [training])


@pytest.fixture
def two_versions(study):
    units = study.add_units(2)
    old = study.add_round([(units[0], study.coders[0], {"relevant": "1", "topic": "prices", "tone": "0"})])
    merged = deepcopy(CODEBOOK)
    merged["variables"][1]["categories"] = [{"code": "jobs"}, {"code": "markets"}]
    merged["variables"][2]["categories"][0]["label"] = "Gloomy"
    merged["variables"].append({"name": "words", "type": "ratio"})
    study.publish(merged)
    answers = {"relevant": "1", "topic": "jobs", "tone": "1", "words": 7}
    return [old, study.add_round([(units[1], study.coders[0], answers)])]


def mappings(**codes):
    return [{"version": 1, "variable": "topic", "old": old, "new": new} for old, new in codes.items()]


def test_changed_categories_pool_only_where_mapped(study, two_versions):
    unmapped = draft_gold(study, two_versions)
    assert read_labels(unmapped).loc["u1"].tolist() == ["1", None, "0", None]
    assert "“topic”, which has changed since and is not mapped" in unmapped.notes[0]
    mapped = draft_gold(
        study, two_versions, mappings=mappings(jobs="jobs", prices="markets", trade="markets")
    )
    assert read_labels(mapped)["topic"].tolist() == ["markets", "jobs"]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"mappings": mappings(jobs="jobs")}, "“prices” is not mapped"),
        ({"mappings": mappings(jobs="trade")}, "“trade” is not a code of “topic” any more"),
        ({"variables": [{"name": "topic"}]}, "depends on “relevant”"),
        ({"variables": [{"name": "tone", "method": "mean"}]}, "mean does not apply"),
        ({"variables": [{"name": "note"}]}, "free text"),
    ],
)
def test_refusals(study, two_versions, request_, message):
    with pytest.raises(InputError, match=message):
        draft_gold(study, two_versions, **request_)


def test_alpha_is_the_packages_and_leaves_out_a_hand_picked_overlap(study):
    units = study.add_units(8)
    rows = [[-1, 0, 1, 1, 0, -1, 1, 0], [-1, 1, 1, 0, 0, -1, 1, 0]]
    sampled = tones(study, units, *rows)
    picked = tones(study, [units[1], units[3]], [], [], [1, 1], closed=False)
    picked.sample = draw_sample(member=study.owner, design=SampleDesign(design="list", ids=["u2", "u4"]))
    picked.save()
    gold = draft_gold(study, [sampled, picked], variables=TONE)
    found = gold.evidence["tone"]
    assert found.alpha.value == pytest.approx(krippendorff.alpha(rows, level_of_measurement="ordinal"))
    assert (found.second_opinion.agrees, gold.undecided_units, gold.sampling) == (True, 0, "random")


def test_random_samples_pool_to_one_chance_and_a_list_spoils_it(study):
    units = study.add_units(10)
    one, other = study.add_sample(units[:4]), study.add_sample(units[3:8])
    assert pooled_design([one, other])["probability"].tolist() == pytest.approx([1 - 0.6 * 0.5] * 8)
    assert pooled_design([one, study.add_sample(units[:6])])["probability"].tolist() == [0.6] * 6
    other.design = "list"
    assert pooled_design([one, other])["probability"].isna().all()


def test_a_sample_enriched_for_rare_units_is_weighted_back_to_the_corpus(study):
    units = study.add_units(100)
    enriched = study.add_sample([])
    enriched.design, enriched.size = "stratified", 15
    SampleUnit.objects.bulk_create(
        SampleUnit(sample=enriched, unit=unit, stratum=stratum, probability=probability)
        for stratum, probability, drawn in [("rare", 0.5, units[:5]), ("common", 1 / 9, units[20:30])]
        for unit in drawn
    )
    weights = 1 / pooled_design([enriched, study.add_sample(units[::10])])["probability"]
    rare = [unit.key for unit in units[:10]]
    assert (weights.sum(), weights[weights.index.isin(rare)].sum()) == pytest.approx((100, 10))


def test_a_drifting_coder_makes_the_gold_set_fall_short(study):
    random = np.random.default_rng(0)
    truth = random.integers(-1, 2, size=200)
    tired = np.concatenate([truth[:100], random.integers(-1, 2, size=100)])
    gold = draft_gold(study, [tones(study, study.add_units(200), truth, truth, tired)], variables=TONE)
    assert gold.evidence["tone"].drifting_coders == 1
    assert "Drift" in [check.name for check in gold.fitness["tone"].shortfalls]


def by_outlet(study, **sizes):
    design = SampleDesign(design="stratified", column="outlet", sizes=sizes, seed=1)
    sample = draw_sample(member=study.owner, design=design)
    study.add_sample = lambda _: sample
    return [[row.unit for row in sample.units.filter(stratum=outlet)] for outlet in "AB"]


def test_a_stratum_that_was_coded_less_keeps_its_weight(study):
    study.add_units(40)
    a, b = by_outlet(study, A=10, B=10)
    design = read_gold_design(draft_gold(study, [tones(study, a + b[:2], [1] * 12)], variables=TONE))
    assert (1 / design["probability"]).groupby(design["stratum"]).sum().tolist() == pytest.approx([20, 20])
    assert draft_gold(study, [tones(study, a, [1] * 10)], variables=TONE).sampling == "not random"


def test_an_enriched_overlap_within_a_census_gives_no_alpha(study):
    census = tones(study, study.add_units(20), [0] * 20)
    a, b = by_outlet(study, A=2, B=8)
    enriched = tones(study, a + b, [], [0, 1] * 5, [0, 1] * 5)
    assert draft_gold(study, [census, enriched], variables=TONE).evidence["tone"].alpha.value is None
