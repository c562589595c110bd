import html
import io

import docx
import pytest

from annotation.models import Sample
from annotation.rounds.opening import close_round
from assay.scoring.options import Target
from assay_jobs.running import run_jobs
from evaluation.gold.commitments import reveal_test_scores, set_target
from evaluation.gold.drafts import start_correction
from evaluation.models import GoldSet
from evaluation.reports.methods import methods_paragraph
from evaluation.reports.subject import Subject
from evaluation.reports.wording import bracketed
from evaluation.reports.writing import compose
from evaluation.scores.view import ScoreView
from tests.coding import Desk, open_round
from tests.gold import draft_gold, finished, freeze_gold, frozen_gold
from tests.importing import Importing
from tests.reports import HOSTILE, awkward_study, recompute, unpacked
from tests.runs import scored_run

TONES = ["-1", "0", "1"]


def written(study, client, **options):
    answer = client.post(study.api("reports/"), options)
    assert answer.status_code == 202, answer.content
    run_jobs()
    report = client.get(study.api(f"reports/{answer.json()['id']}/")).json()
    assert report["job"]["status"] == "done", report["job"]["error"]
    return report


def tone_gold(study, units, coders=3, design=None, **freezing):
    codings = [(u, c, {"tone": TONES[u.pk % 3]}) for u in units for c in study.coders[:coders]]
    round_ = study.add_round(codings, design=design or {})
    return freeze_gold(study, draft_gold(study, [round_], variables=[{"name": "tone"}]), **freezing)


def tone_run(study, units, wrong=(), **options):
    rows = [{"id": unit.key, "tone": TONES[(unit.pk + (unit in wrong)) % 3]} for unit in units]
    return scored_run(study, rows, **options)


def test_an_awkward_study_in_every_format(study, api, signed_in):
    gold_set, client = awkward_study(study), api(study.researcher)
    report = written(study, client, group_by="outlet")
    files = {format: client.get(url).getvalue() for format, url in report["files"].items()}
    page = files["html"].decode()
    word = docx.Document(io.BytesIO(files["docx"]))
    word_text = "\n".join(word.element.xpath("//w:t/text()"))

    view = ScoreView(gold_set.scores.get(run=report["run"]))
    assert view.score.run.name == HOSTILE
    for text in (html.unescape(page), word_text):
        for expected in (
            HOSTILE,
            gold_set.content_hash,
            report["methods"],
            "agrees",
            "Corrected",
            "Told apart",
            "Alternative annotator test",
            "“tone” by outlet",
            "Shares of “tone” by outlet",
            "may not be the order of coding",
        ):
            assert expected in text
        for found in view.figures.variables.values():
            assert bracketed(found.headline.estimate) in text
    for text in (page, word_text, files["tex"].decode()):
        assert "coder-" not in text
        assert "Text number" not in text
    assert "<b>50%" not in page
    assert len(word.inline_shapes) == page.count("<img") > 0
    for claim in (
        # The codebook's example is kept out of the frame.
        "70 units: a stratified random sample from 119 units, in 2 strata",
        "weighted by their inverse",
        "3 coders, 1 to 3 per unit",
        "whether they were made independently is not recorded",
        "Coder training is not recorded",
        "rest on a single vote",
        "stayed undecided",
        "with them counted as disagreement, alpha was",
        "one of 2 that",
        "may be optimistic",
        "means over 2 repetitions",
    ):
        assert claim in report["methods"]
    assert study.project.events.filter(action="exported", member=study.researcher).count() == 4
    assert html.escape(report["methods"]) in signed_in(study.owner).get(study.page("report/")).text


def test_units_that_the_draw_could_not_reach_are_named(study):
    study.publish()
    study.add_units(50)
    open_round(study, purpose="training", units=10)
    round_ = open_round(study, units="all")
    for coder in study.coders:
        Desk(round_, coder).code()
    study.add_units(7)
    said = methods_paragraph(Subject(frozen_gold(study, [close_round(member=study.owner, round_=round_)])))
    assert said.startswith(
        "The gold set holds 40 units: all 40 eligible units. The draw could not reach 10 units kept out to "
        "separate training from validation and 7 units added to the corpus later."
    )


def test_the_best_run_is_chosen_on_the_development_part(study):
    units = study.add_units(40)
    gold_set = tone_gold(study, units, design={"kind": "all"}, test_share=0.5)
    test = [row.unit for row in gold_set.units.filter(is_test=True)]
    lucky = tone_run(study, units, [unit for unit in units if unit not in test][:3], name="lucky")
    steady = tone_run(study, units, test[:7], name="steady")
    development_figure = bracketed(ScoreView(steady).variable("tone").headline.estimate)

    sealed = methods_paragraph(Subject(gold_set))
    assert "still sealed" in sealed
    assert f"Macro F1 was {development_figure}" in sealed
    assert "all 40 units of the corpus" in sealed
    assert "worked independently" in sealed

    reveal_test_scores(member=study.owner, gold_set=gold_set)
    tone_run(study, units, units, name="late")
    revealed = methods_paragraph(Subject(gold_set))
    assert "“steady” with the test part" in revealed
    assert "ranked first on the development part" in revealed
    assert "1 run was scored after that" in revealed
    assert "Macro F1 was 1.000" not in revealed
    assert "ranked first" not in methods_paragraph(Subject(gold_set, lucky.run_id))


@pytest.mark.parametrize(
    ("options", "claim"),
    [({}, "how they were chosen is not recorded"), ({"drawn_at_random": True}, "declared to be random")],
)
def test_imported_gold_claims_nothing_about_coders(study, api, tmp_path, options, claim):
    study.publish()
    units, client = study.add_units(30), api(study.owner)
    labels = "id,tone\n" + "".join(f"{unit.key},{TONES[unit.pk % 3]}\n" for unit in units[:12])
    gold_set = GoldSet.objects.get(pk=Importing(study, client).report("gold", labels, **options)["gold_set"])
    tone_run(study, units, units[:2])
    report = written(study, client)
    assert claim in report["methods"]
    assert "their reliability are not recorded" in report["methods"]
    assert "alpha" not in report["methods"]
    page = client.get(report["files"]["html"]).getvalue().decode()
    assert ("Corrected" in page) == (gold_set.sampling == "random")
    assert recompute(unpacked(client.get(report["files"]["zip"]).getvalue()), tmp_path)[0] == 0


def test_a_variable_that_nobody_coded_is_not_said_to_be_coded(study):
    codings = [(u, c, {"tone": TONES[u.pk % 3]}) for u in study.add_units(9) for c in study.coders[:2]]
    draft = draft_gold(study, [study.add_round(codings)], variables=[{"name": "tone"}, {"name": "relevant"}])
    text = methods_paragraph(Subject(freeze_gold(study, draft)))
    assert "were coded for “tone” by 2 coders" in text
    assert "No unit was coded for “relevant”." in text
    assert text.count("“relevant”") == 1


def test_figures_that_skip_unanswered_units_say_so(study, api, signed_in):
    units = study.add_units(12)
    tone_gold(study, units)
    rows = [{"id": u.key, "repetition": n, "tone": TONES[u.pk % 3]} for u in units[3:] for n in (1, 2)]
    score, client = scored_run(study, rows), api(study.owner)
    report = client.get(written(study, client)["files"]["html"]).getvalue().decode()
    browser = signed_in(study.owner)
    for page in (report, browser.get(study.page(f"runs/scores/{score.pk}/")).text):
        assert "6 missing and 0 invalid predictions, of 24 in 2 repetitions, count as wrong." in page
        assert "Correlations and mean errors leave them out" in page
    assert "in 2 repetitions" in browser.get(study.page("runs/")).text


def test_one_coder_on_a_list_and_a_second_look(study):
    units = study.add_units(60)
    first = tone_gold(study, units[:9])
    tone_run(study, units, model="m", gold_set=first.pk)
    listed = Sample.objects.create(
        project=study.project,
        name="Picked",
        design="list",
        size=51,
        frame_size=60,
        frame_last_unit=units[-1].pk,
    )
    for unit in units[9:]:
        listed.units.create(unit=unit)
    study.add_sample = lambda _: listed
    gold_set = tone_gold(study, units[9:], coders=1)
    set_target(member=study.owner, gold_set=gold_set, name="tone", target=Target(threshold=0.5))
    tone_run(study, units[1:], model="m")
    text = methods_paragraph(Subject(GoldSet.objects.get(pk=gold_set.pk)))
    for claim in (
        "not known to be a random sample",
        "1 coder, 1 per unit",
        "alpha could not be computed",
        "51 (100%) rest on a single vote",
        "in size and sampling",
        "was met for “tone” (Macro F1 at least 0.5)",
        "1 other gold set before, so verdicts use 98.75% intervals",
    ):
        assert claim in text
    assert "majority" not in text


def test_only_training_before_the_coding_is_reported(study):
    units = study.add_units(12)

    def train(coder, practice):
        round_ = study.add_round(
            [(unit, coder, {"tone": "1"}) for unit in practice],
            purpose="training",
            closed=False,
            pass_mark=0.8,
        )
        study.add_codings(round_, [(unit, study.owner, {"tone": "1"}) for unit in practice], "reference")

    train(study.coders[0], units[:3])
    gold_set = tone_gold(study, units[6:])
    train(study.coders[1], units[3:6])
    text = repr(compose(Subject(gold_set)))
    assert "Of the 3 coders, 1 coded 3 training units, and 1 reached the pass mark" in text
    assert "coder-" not in text


def test_refusals_and_a_report_that_goes_out_of_date(study, api, signed_in):
    client, browser = api(study.owner), signed_in(study.owner)
    assert "needs a frozen gold set" in client.post(study.api("reports/"), {}).json()["detail"]
    assert "No gold set is frozen yet" in browser.get(study.page("report/")).text
    units = study.add_units(6)
    codings = [(unit, coder, {"tone": "1"}) for unit in units for coder in study.coders]
    frozen_gold(study, [study.add_round(codings)])
    assert "has no score" in client.post(study.api("reports/"), {"run": 99}).json()["detail"]
    waiting = client.post(study.api("reports/"), {}).json()["id"]
    assert client.get(study.api(f"reports/{waiting}/file/")).status_code == 400

    assert written(study, client)["run"] is None
    assert "have changed since" not in browser.get(study.page("report/")).text
    tone_run(study, units)
    assert "have changed since" in browser.get(study.page("report/")).text
    written(study, client)
    assert "have changed since" not in browser.get(study.page("report/")).text


def test_the_paragraph_owns_up_to_earlier_scores_tuned_readings_and_corrections(study, api):
    units, client = study.add_units(9), api(study.owner)
    run = tone_run(study, units, gold_set=tone_gold(study, units).pk).run
    again = tone_gold(study, units)
    for cuts in ([-0.5, 0.5], [-0.5, 1.5]):
        client.post(study.api(f"runs/{run.pk}/scores/"), {"readings": {"tone": {"cuts": cuts}}})
        run_jobs()
    draft = finished(start_correction(member=study.owner, gold_set=again, note="A slip."))
    decision = {"unit": "u1", "variable": "tone", "label": TONES[(units[0].pk + 1) % 3], "reason": "Reread."}
    client.post(study.api(f"gold-sets/{draft.pk}/adjudications/"), decision)
    text = methods_paragraph(Subject(freeze_gold(study, draft)))
    assert "1 run had been scored on 9 of these units" in text
    assert "2 ways of reading its output" in text
    assert "1 label corrected after models had been scored" in text
