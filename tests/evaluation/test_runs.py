import csv
import io
import json

import pytest
from django.core.files.storage import default_storage
from django.db import IntegrityError
from sklearn.metrics import brier_score_loss, f1_score

from assay.scoring.options import Target
from assay_jobs.running import run_jobs
from evaluation.gold.adjudication import adjudicate
from evaluation.gold.commitments import set_target
from evaluation.gold.drafts import start_correction
from evaluation.gold.options import Decision
from evaluation.models import Run, Score
from evaluation.scores.view import ScoreView
from tests.gold import draft_gold, finished, freeze_gold, frozen_gold
from tests.runs import scored_run
from tests.study import CODEBOOK

GOLD = [str(n % 3 - 1) for n in range(60)]
# Wrong on every fifth unit.
SAID = [GOLD[n - 1] if n % 5 == 0 else tone for n, tone in enumerate(GOLD)]
ROWS = [{"id": f"u{n + 1}", "tone": tone} for n, tone in enumerate(SAID)]


@pytest.fixture
def coded(study):
    units = study.add_units(100)
    return study.add_round(
        [(u, c, {"tone": t}) for u, t in zip(units, GOLD, strict=False) for c in study.coders]
    )


@pytest.fixture
def gold_set(study, coded):
    return frozen_gold(study, [coded])


@pytest.fixture
def client(study, api):
    return api(study.owner)


def finish(client, response):
    assert response.status_code == 202, response.json()
    run_jobs()
    return client.get(response.json()["job"]["url"]).json()


def tone_of(client, job):
    assert job["status"] == "done", job["error"]
    return client.get(job["result"]["score_url"]).json()["variables"]["tone"]


def as_csv(rows):
    return "id;tone\n" + "".join(f"{row['id']};{row['tone']}\n" for row in rows)


@pytest.mark.parametrize(
    "send",
    [
        lambda client, url: client.post(url, ROWS),
        lambda client, url: client.post(url, {"model": "m", "rows": ROWS}),
        lambda client, url: client.post(url, as_csv(ROWS), content_type="text/csv"),
        lambda client, url: client.post(
            url, "\n".join(map(json.dumps, ROWS)), content_type="application/jsonl"
        ),
        lambda client, url: client.upload(url, {"file": io.StringIO(as_csv(ROWS))}),
        lambda client, url: client.post(
            url + "?variable=TONE", as_csv(ROWS).replace("tone", "value"), content_type="text/csv"
        ),
    ],
    ids=["list", "object", "csv", "jsonl", "form", "value column"],
)
def test_one_call_scores_predictions_in_any_form(study, client, gold_set, send):
    tone = tone_of(client, finish(client, send(client, study.api("runs/"))))
    assert tone["accuracy"]["value"] == pytest.approx(0.8)
    assert tone["macro_f1"]["value"] == pytest.approx(f1_score(GOLD, SAID, average="macro"))


def test_a_retry_makes_no_second_run_or_score(study, client, gold_set):
    first, early_retry = (client.post(study.api("runs/"), ROWS) for _ in "12")
    results = [finish(client, response)["result"] for response in (first, early_retry)]
    results.append(finish(client, client.post(study.api("runs/"), ROWS))["result"])
    assert results[0] == results[1] == results[2]
    assert (Run.with_unstored.count(), Score.objects.count()) == (1, 1)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([*ROWS, {"id": "u1", "tone": "0"}], "u1"),
        ([{"id": "x1", "tone": "0"}], "No id of the predictions"),
        ([{"id": "u1", "colour": "red", "size": "9"}], "tone"),
    ],
)
def test_a_refused_file_says_why_and_leaves_nothing(study, client, gold_set, rows, cause):
    folder = f"projects/{study.project.pk}/uploads"
    response = client.post(study.api("runs/"), rows)
    before = set(default_storage.listdir(folder)[1])
    job = finish(client, response)
    assert (job["status"], cause in job["error"]) == ("failed", True), job
    assert client.get(study.api("runs/")).json()["items"] == []
    assert len(before - set(default_storage.listdir(folder)[1])) == 1


def test_invalid_and_missing_answers_count_against_the_model(study, client, gold_set):
    rows = [{"id": "u1", "tone": "no idea"}, {"id": "nowhere", "tone": "1"}, {"id": "u99", "tone": "1"}]
    rows += [{"id": f"u{n + 1}", "tone": GOLD[n]} for n in range(3, 60)]
    score = client.get(finish(client, client.post(study.api("runs/"), rows))["result"]["score_url"]).json()
    tone = score["variables"]["tone"]
    assert (tone["invalid"], tone["missing"], score["unknown_ids"]) == (1, 2, ["nowhere"])
    assert (tone["accuracy"]["value"], tone["answered"]["accuracy"]["value"]) == (pytest.approx(0.95), 1)


def test_values_that_match_nothing_get_no_score_until_they_are_mapped(study, client, gold_set):
    words = {"-1": "neg.", "0": "neu.", "1": "pos."}
    job = finish(
        client, client.post(study.api("runs/"), [row | {"tone": words[row["tone"]]} for row in ROWS])
    )
    assert (tone_of(client, job)["needs_mapping"], "accuracy" in tone_of(client, job)) == (True, False)
    mapping = {"readings": {"tone": {"mapping": {word: code for code, word in words.items()}}}}
    mapped = finish(client, client.post(study.api(f"runs/{job['result']['run']}/scores/"), mapping))
    assert tone_of(client, mapped)["accuracy"]["value"] == pytest.approx(0.8)
    assert tone_of(client, job)["needs_mapping"]


def test_units_that_the_model_has_seen_are_left_out(study, client, gold_set):
    study.publish(CODEBOOK | {"examples": [{"text": "An example.", "unit": "u2"}]})
    body = {"rows": ROWS, "training_units": ["u1\nu6", "u100"]}
    tone = tone_of(client, finish(client, client.post(study.api("runs/"), body)))
    assert (tone["seen"], tone["units"], tone["accuracy"]["value"]) == (3, 57, pytest.approx(47 / 57))


def test_a_run_can_come_before_the_gold_set_and_stratify_its_sample(study, client, coded):
    rows = [{"id": f"u{n}", "tone": "1" if n <= 10 else "Neutral"} for n in range(1, 91)]
    result = finish(client, client.post(study.api("runs/"), rows))["result"]
    assert result["score"] is None
    sample = client.post(study.api(f"runs/{result['run']}/samples/"), {"variable": "tone", "size": 15}).json()
    assert [(s["name"], s["probability"]) for s in sample["strata"]] == [
        ("(no value)", 0.5),
        ("0", 5 / 80),
        ("1", 0.5),
    ]
    frozen_gold(study, [coded])
    assert (
        tone_of(client, finish(client, client.post(study.api(f"runs/{result['run']}/scores/"), {})))["units"]
        == 60
    )


def test_a_sealed_test_part_shows_by_no_route(study, client, coded):
    gold_set = frozen_gold(study, [coded], test_share=0.5)
    sealed = set(gold_set.units.filter(is_test=True).values_list("unit__key", flat=True))
    url = study.api(f"scores/{scored_run(study, ROWS).pk}/")
    board = study.api(f"gold-sets/{gold_set.pk}/leaderboard/")
    for route in (url, url + "units/", url + "shares/", url + "inference-table/", board):
        assert [client.get(route, {"part": part}).status_code for part in ("test", "all")] == [403, 403]
    assert client.get(url).json()["variables"]["tone"]["units"] == 30
    assert not sealed & {unit["unit"] for unit in client.get(url + "units/?outcome=all").json()["items"]}
    exported = csv.DictReader(
        io.StringIO(client.get(study.api("exports/scores/")).getvalue().decode("utf-8-sig"))
    )
    assert {row["part"] for row in exported} == {"development"}
    client.post(study.api(f"gold-sets/{gold_set.pk}/reveal/"))
    assert client.get(url).json()["part"] == "test"


def test_a_run_for_one_part_has_missed_the_other(study, client, coded):
    gold_set = frozen_gold(study, [coded], test_share=0.5)
    development = set(gold_set.units.filter(is_test=False).values_list("unit__key", flat=True))
    score = scored_run(study, [row for row in ROWS if row["id"] in development])
    client.post(study.api(f"gold-sets/{gold_set.pk}/reveal/"))
    tone = client.get(study.api(f"scores/{score.pk}/")).json()["variables"]["tone"]
    assert (tone["missing"], tone["accuracy"]["value"]) == (30, 0)


def test_a_confusion_cell_opens_as_many_units_as_it_counts(study, client, gold_set):
    url = study.api(f"scores/{scored_run(study, ROWS).pk}/")
    confusion = client.get(url).json()["variables"]["tone"]["confusion"]
    cell = client.get(url + "units/", {"gold": "-1", "predicted": "1"}).json()
    assert cell["count"] == confusion["counts"][0][2] == 4
    assert (cell["items"][0]["text"], cell["items"][0]["votes"]) == ("Text number 1.", ["-1"] * 3)
    assert client.get(url + "units/").json()["count"] == 12


def test_the_leaderboard_ranks_runs_and_says_which_cannot_be_told_apart(study, client, gold_set):
    scored_run(study, [row | {"tone": "0"} for row in ROWS], name="Model")
    scored_run(study, ROWS, name="Model")
    scored_run(study, [ROWS[0] | {"tone": GOLD[0]}, *ROWS[1:]], name="Close")
    url = study.api(f"gold-sets/{gold_set.pk}/leaderboard/")
    board = client.get(url, {"variable": "tone"}).json()
    assert ([entry["name"] for entry in board["entries"]], board["runs_tried"]) == (
        ["Close", "Model (2)", "Model"],
        3,
    )
    assert client.get(url + "comparison/", {"variable": "tone"}).json()["ranking"][0]["tied_with"] == [
        "Model (2)"
    ]


def test_trying_a_model_on_another_gold_set_is_a_second_look(study, coded, gold_set):
    first = scored_run(study, ROWS, model="m")
    frozen_gold(study, [coded])
    assert (
        first.look,
        scored_run(study, ROWS[1:], model="m").look,
        scored_run(study, ROWS, model="n").look,
    ) == (1, 2, 1)


def test_predictions_come_back_as_they_were_sent(study, client, gold_set):
    rows = [
        {"id": "u1", "tone": " Positive!", "confidence": "0.50"},
        {"id": "007", "tone": "NA", "confidence": None},
    ]
    url = study.api(f"runs/{scored_run(study, rows).run_id}/export/?format=jsonl")
    back = [json.loads(line) for line in client.get(url).getvalue().splitlines()]
    assert [(row["unit"], row["tone"]) for row in back] == [("u1", " Positive!"), ("007", "NA")]
    assert back[0]["confidence"] == "0.50"


def test_the_database_keeps_a_run_from_changing(study, gold_set):
    scored_run(study, ROWS)
    with pytest.raises(IntegrityError, match="does not change"):
        Run.objects.update(training_units=["u1"])


def sealed_ids(gold_set):
    return set(gold_set.units.filter(is_test=True).values_list("unit__key", flat=True))


def test_another_gold_set_of_the_same_units_does_not_break_the_seal(study, client, coded, gold_set):
    sealed = frozen_gold(study, [coded], test_share=0.5)
    job = finish(client, client.post(study.api("runs/"), {"rows": ROWS, "gold_set": gold_set.pk}))
    assert f"30 units of the sealed test part of “{sealed.name}”" in job["error"]
    freezing = client.post(study.api(f"gold-sets/{draft_gold(study, [coded]).pk}/freeze/"), {})
    assert "Give this one a test part too" in finish(client, freezing)["error"]
    assert not Score.objects.exists()


def test_a_larger_gold_set_keeps_each_unit_on_its_side(study, client, coded):
    first = frozen_gold(study, [coded], test_share=0.5, seed=1)
    more = study.add_round(
        [(u, study.coders[0], {"tone": "0"}) for u in study.project.units.order_by("pk")[60:]]
    )
    larger = frozen_gold(study, [coded, more], test_share=0.5, seed=2)
    assert sealed_ids(larger) & {row["id"] for row in ROWS} == sealed_ids(first)
    assert (len(sealed_ids(larger)), larger.test_share) == (50, 0.5)
    assert "Reveal that one" in client.post(study.api(f"gold-sets/{first.pk}/reveal/")).json()["detail"]
    client.post(study.api(f"gold-sets/{larger.pk}/reveal/"))
    assert study.project.events.filter(action="test_scores_revealed").count() == 2


def test_units_that_a_model_was_scored_on_make_no_test_part(study, client, coded, gold_set):
    scored_run(study, ROWS)
    freezing = client.post(
        study.api(f"gold-sets/{draft_gold(study, [coded]).pk}/freeze/"), {"test_share": 0.5}
    )
    assert "none is unseen" in finish(client, freezing)["error"]


@pytest.mark.parametrize(
    "columns", [("tone_-1", "tone_0", "tone_1"), ("P Negative", "P Neutral", "P Positive")]
)
def test_probabilities_in_a_column_for_each_category(study, gold_set, columns):
    rows = [
        {"id": row["id"], "relevant": "1"}
        | {
            column: "0,8" if row["tone"] == code else "0,1"
            for column, code in zip(columns, GOLD, strict=False)
        }
        for row in ROWS
    ]
    rows[1] |= dict.fromkeys(columns)
    rows[2] |= {columns[0]: 'an "error"'}
    tone = ScoreView(scored_run(study, rows)).variable("tone")
    assert (tone.missing, tone.invalid, tone.accuracy.value) == (1, 1, pytest.approx(46 / 60))
    kept = [0, *range(3, 60)]
    expected = brier_score_loss(
        [GOLD[n] == "1" for n in kept], [0.8 if SAID[n] == "1" else 0.1 for n in kept]
    )
    assert tone.curves["1"].brier.value == pytest.approx(expected)


def test_a_correction_keeps_the_reading_that_a_run_had_on_its_gold_set(study, coded, gold_set, client):
    run = scored_run(study, ROWS).run
    other = frozen_gold(study, [coded])
    turned = {"gold_set": other.pk, "readings": {"tone": {"mapping": {"-1": "1", "1": "-1"}}}}
    tone_of(client, finish(client, client.post(study.api(f"runs/{run.pk}/scores/"), turned)))

    draft = finished(start_correction(member=study.owner, gold_set=gold_set, note="A slip."))
    decision = Decision(unit="u1", variable="tone", label=SAID[0], reason="Read again.")
    adjudicate(member=study.owner, gold_set=draft, decision=decision)
    score = freeze_gold(study, draft).scores.get()

    assert score.readings == {}
    assert ScoreView(score).variable("tone").accuracy.value == pytest.approx(49 / 60)


@pytest.mark.parametrize(("metric", "aim"), [("mae", "stay below"), ("accuracy", "reach")])
def test_the_score_page_says_on_which_side_of_its_threshold_a_figure_had_to_be(
    study, signed_in, gold_set, metric, aim
):
    set_target(
        member=study.owner, gold_set=gold_set, name="tone", target=Target(metric=metric, threshold=0.5)
    )
    url = f"/projects/{study.project.pk}/runs/scores/{scored_run(study, ROWS).pk}/"
    assert f"had to {aim} 0.5." in signed_in(study.owner).get(url).text


def test_the_errors_page_names_only_the_sides_that_were_chosen(study, signed_in, gold_set):
    url = f"/projects/{study.project.pk}/runs/scores/{scored_run(study, ROWS).pk}/errors/"
    page = signed_in(study.owner).get(url, {"predicted": "1"}).text
    assert "with model “Positive”</h2>" in page
