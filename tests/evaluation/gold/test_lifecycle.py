import pytest
from django.db import IntegrityError, transaction

from annotation.models import Round
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from assay.scoring.results import RunScore
from assay_jobs.running import run_jobs
from evaluation.gold.commitments import mark_scored
from evaluation.gold.drafts import start_correction
from evaluation.gold.finding import current_gold_sets
from evaluation.gold.frames import read_gold_design, read_labels, read_votes
from evaluation.gold.freezing import prepare_freeze
from evaluation.gold.options import Split
from evaluation.gold.rows import clear_units
from evaluation.models import GoldSet
from tests.gold import draft_gold, finished, freeze_gold, frozen_gold
from tests.runs import scored_run


@pytest.fixture
def decide(post):
    return lambda gold_set, unit, variable, label: post(
        gold_set, "adjudications/", unit=unit, variable=variable, label=label, reason="See rule 2."
    )


def logged(study, action):
    return study.project.events.filter(action=action).count()


def test_deciding_a_filter_opens_what_it_filters(study, draft, decide, get):
    assert "Decide that first" in decide(draft, "u3", "topic", "jobs").json()["detail"]
    assert decide(draft, "u3", "relevant", 1).json()["labels"]["topic"] == {
        "label": "trade",
        "how": "single vote",
    }
    assert decide(draft, "u4", "relevant", "yes").json()["labels"]["topic"]["how"] == "undecided"
    assert decide(draft, "u4", "relevant", None).json()["labels"]["topic"]["label"] == NOT_APPLICABLE
    assert get(draft).json()["undecided_units"] == 1


def test_running_counts_equal_a_fresh_count_and_decisions_survive_it(draft, decide, post, get):
    for decision in [("u2", "topic", "jobs"), ("u2", "topic", CANNOT_CODE), ("u3", "relevant", "0")]:
        decide(draft, *decision)
    running = get(draft).json()["variables"]
    post(draft, "count/")
    assert "Wait for the job" in decide(draft, "u1", "tone", "0").json()["detail"]
    assert get(finished(draft)).json()["variables"] == running
    assert (running["topic"]["uncodable"], running["topic"]["undecided"]) == (1, 0)


def test_a_decision_needs_a_reason_and_a_valid_label_and_counts_once(study, draft, decide, post, get):
    assert (
        post(draft, "adjudications/", unit="u2", variable="topic", label="jobs", reason=" ").status_code
        == 400
    )
    for refused in [
        ("u2", "topic", "sport"),
        ("u2", "topic", NOT_APPLICABLE),
        ("u2", "topic", ""),
        ("u9", "tone", "0"),
    ]:
        assert decide(draft, *refused).status_code == 400
    decide(draft, "u2", "topic", "jobs")
    decide(draft, "u2", "topic", "jobs")
    [decision] = get(draft, "adjudications/").json()["items"]
    assert (decision["by"], decision["reason"], logged(study, "adjudicated")) == (
        "researcher",
        "See rule 2.",
        1,
    )


def test_freezing_with_undecided_units_takes_an_explicit_choice(study, draft, post):
    assert "still undecided (2)" in post(draft, "freeze/").json()["detail"]
    assert not current_gold_sets(study.project)
    post(draft, "freeze/", undecided="leave_out")
    assert finished(draft) == current_gold_sets(study.project).get()


def test_freezing_waits_for_open_rounds_and_takes_in_their_last_votes(study, post):
    units = study.add_units(1)
    round_ = study.add_round([(units[0], study.coders[0], {"tone": "1"})], closed=False)
    draft = draft_gold(study, [round_])
    assert "Close the round" in post(draft, "freeze/").json()["detail"]
    for coder in study.coders[1:]:
        assignment = round_.assignments.create(unit=units[0], coder=coder, position=0, state="done")
        assignment.codings.create(answers={"tone": "0"})
    Round.objects.filter(pk=round_.pk).update(closed_at=draft.job.finished_at)
    assert read_labels(freeze_gold(study, draft))["tone"].tolist() == ["0"]


def test_the_database_refuses_changes_to_a_frozen_gold_set(study, draft, decide):
    gold = freeze_gold(study, draft)
    assert "start a correction" in decide(gold, "u2", "topic", "jobs").json()["detail"]
    spare = study.project.units.last()
    for change in (
        lambda: GoldSet.objects.update(frozen_at=None),
        lambda: gold.units.update(outcome_data={}),
        lambda: gold.units.create(unit=spare, outcome_data={}),
        lambda: gold.adjudications.create(unit=spare, member=study.owner, at=gold.frozen_at),
    ):
        with pytest.raises(IntegrityError, match="frozen gold set"), transaction.atomic():
            change()


def test_the_hash_depends_on_the_content_alone(study, voted, draft, decide):
    decide(draft, "u2", "topic", "jobs")
    same, again = (frozen_gold(study, [voted]).content_hash for _ in range(2))
    assert same == again != freeze_gold(study, draft).content_hash
    assert frozen_gold(study, [voted], test_share=0.5).content_hash != same


def test_a_correction_is_a_new_version_with_a_diff(study, draft, decide, post, get):
    decide(draft, "u2", "topic", "jobs")
    first = freeze_gold(study, draft, test_share=0.5)
    second = finished(
        GoldSet.objects.get(pk=post(first, "corrections/", note="u1 was misread.").json()["id"])
    )
    assert "version 2 already" in post(first, "corrections/", note="Again.").json()["detail"]
    post(second, "freeze/", undecided="leave_out")
    assert "No label differs" in run_jobs()[0].error

    decide(second, "u1", "relevant", "0")
    assert list(current_gold_sets(study.project)) == [first]
    freeze_gold(study, second)
    assert list(current_gold_sets(study.project)) == [second]
    assert [
        (row["variable"], row["before"], row["after"]) for row in get(second, "diff/").json()["items"]
    ] == [
        ("relevant", "1", "0"),
        ("topic", "jobs", NOT_APPLICABLE),
    ]
    assert read_labels(first).at["u1", "topic"] == read_labels(second).at["u2", "topic"] == "jobs"
    assert read_gold_design(first).equals(read_gold_design(second))
    assert second.is_sealed


def test_the_split_keeps_clusters_whole_and_repeats_with_its_seed(study):
    units = study.add_units(40)
    for place, unit in enumerate(units):
        unit.metadata = {"article": f"a{place // 2}"}
        unit.save()
    study.project.cluster_column = "article"
    study.project.save()
    round_ = study.add_round([(unit, study.coders[0], {"tone": "1"}) for unit in units])
    draft = draft_gold(study, [round_])

    def split(seed):
        prepare_freeze(draft, Split(test_share=0.3, seed=seed))
        return read_gold_design(draft)

    one, again, other = map(split, (1, 1, 2))
    assert one["is_test"].sum() == 12
    assert one.groupby("cluster")["is_test"].nunique().max() == 1
    assert one.equals(again)
    assert not one.equals(other)


def test_revealing_is_logged_once(study, draft, post):
    assert post(draft, "reveal/").status_code == 400
    gold = freeze_gold(study, draft, test_share=0.5)
    assert gold.is_sealed
    assert (
        post(gold, "reveal/").json()["revealed_at"] == post(gold, "reveal/").json()["revealed_at"] is not None
    )
    assert logged(study, "test_scores_revealed") == 1


def test_thresholds_are_fixed_by_the_first_score(study, draft, post):
    gold = freeze_gold(study, draft)
    for refused in [{"threshold": 80}, {"metric": "pearson"}, {"metric": "recall"}, {"category": "sport"}]:
        assert post(gold, "targets/", **{"variable": "topic", "threshold": 0.8} | refused).status_code == 400
    assert post(gold, "targets/", variable="topic", threshold=0.8).status_code == 200
    mark_scored(gold)
    assert "are fixed" in post(gold, "targets/", variable="topic", threshold=0.6).json()["detail"]
    assert gold.targets["topic"].threshold == 0.8


def test_only_drafts_are_discarded_and_a_project_can_still_be_deleted(study, api, voted, draft, decide):
    decide(draft, "u2", "topic", "jobs")
    gold, spare = freeze_gold(study, draft), draft_gold(study, [voted])
    codes = [
        api(study.owner).delete(study.api(f"gold-sets/{each.pk}/")).status_code for each in (gold, spare)
    ]
    assert codes == [400, 204]
    study.project.delete()
    assert not GoldSet.objects.exists()


def test_one_more_vote_decides_a_tie_but_stays_out_of_alpha(study, api, draft, post):
    alpha = draft.evidence["relevant"].alpha
    round_ = Round.objects.get(pk=post(draft, "tie-breaks/").json()["round"])
    assert "Close this gold set's rounds" in post(draft, "tie-breaks/").json()["detail"]
    turns = round_.assignments.order_by("unit_id")
    assert list(turns.values_list("unit__key", "coder__name")) == [("u2", "coder-3"), ("u3", "coder-3")]
    for turn in turns:
        turn.codings.create(answers={"relevant": "1", "topic": "trade", "tone": "1"})
    api(study.owner).post(study.api(f"rounds/{round_.pk}/close/"))
    gold = freeze_gold(study, draft, undecided="refuse")
    assert read_labels(gold).loc[["u2", "u3"], "topic"].tolist() == ["trade", "trade"]
    assert gold.evidence["relevant"].alpha == alpha
    assert (len(read_votes(gold)), len(read_votes(gold, tie_breaks=False))) == (10, 8)


def test_a_researcher_sees_no_counts_from_a_round_that_they_code_blind(study, get):
    round_ = study.add_round([(study.add_units(1)[0], study.researcher, {"tone": "1"})], closed=False)
    assert get(draft_gold(study, [round_])).status_code == 404


def test_a_freeze_that_was_cut_off_while_counting_starts_afresh(study, draft, post):
    post(draft, "freeze/", undecided="leave_out")
    clear_units(draft)
    assert read_labels(finished(draft))["tone"].tolist() == ["1"] * 4
    assert draft.is_frozen


def test_runs_are_scored_again_on_a_correction(study, draft, decide):
    first = freeze_gold(study, draft)
    run = scored_run(study, [{"id": f"u{n}", "tone": "1"} for n in (1, 2, 3, 4)]).run
    second = finished(start_correction(member=study.owner, gold_set=first, note="A slip."))
    decide(second, "u1", "tone", "0")
    freeze_gold(study, second)
    scores = {
        score.gold_set: RunScore.model_validate_json(score.figure_data["all"]) for score in run.scores.all()
    }
    assert [scores[each].variables["tone"].figure("accuracy").value for each in (first, second)] == [1, 0.75]
