import copy
import csv
import io

import krippendorff
import pandas as pd
import pytest

from annotation.codings.frames import read_codings
from annotation.models import Assignment, Coding, RoundCoder, Sample, SampleUnit
from annotation.reliability.stored import current_reliability
from assay.reliability.alpha import alpha
from assay_jobs.models import Job
from assay_jobs.running import run_jobs
from tests.study import CODEBOOK


def figures(api, study, round_, path="", **query):
    response = api(study.researcher).get(study.api(f"rounds/{round_.pk}/reliability/{path}"), query)
    assert response.status_code == 200, response.content
    return response


def package_alpha(round_):
    table = read_codings(round_)["tone"].astype(float).unstack("unit")
    return krippendorff.alpha(table.to_numpy(), level_of_measurement="ordinal")


def revise(round_, coder, answers, **fields):
    turn = round_.assignments.filter(coder=coder).first()
    if fields.get("counts", True):
        turn.codings.update(counts=False)
    Coding.objects.create(assignment=turn, revision=turn.codings.count() + 1, answers=answers, **fields)


def test_alpha_follows_new_codings_and_revisions(study, api, coded, answers_of):
    seen = set()
    changes = [
        lambda: None,
        lambda: study.add_codings(
            coded, [(u, study.owner, {"tone": "1"}) for u in study.project.units.all()[:9]]
        ),
        lambda: revise(coded, study.coders[0], {"relevant": "0", "tone": "-1"}),
        lambda: revise(coded, study.coders[0], {"relevant": "0", "tone": "1"}),
    ]
    for change in changes:
        change()
        value = figures(api, study, coded).json()["variables"]["tone"]["alpha"]["value"]
        assert value == pytest.approx(package_alpha(coded))
        seen.add(value)
    assert len(seen) >= 3


def test_dependent_and_late_codings_and_tie_breaks_enter_no_figure(study, api, coded):
    before = figures(api, study, coded).json()
    revise(coded, study.coders[0], {"tone": "1"}, independent=False, counts=False)
    revise(coded, study.coders[1], {"tone": "1"}, late=True, counts=False)
    study.add_codings(
        coded, [(u, study.owner, {"tone": "1"}) for u in study.project.units.all()], "tie_break"
    )
    after = figures(api, study, coded).json()
    assert after["variables"] == before["variables"]
    assert (after["not_independent"], after["late"], after["codings"]) == (1, 1, 360)


def test_a_page_reads_stored_figures_and_asks_for_newer_ones(study, signed_in, coded):
    client, url = signed_in(study.researcher), study.page(f"reliability/{coded.pk}/")
    assert "Computing the figures" in client.get(url).text
    client.get(url)
    assert len(run_jobs()) == 1

    page = client.get(url)
    seen = {"X-Seen": page.context["token"]}
    assert "From 360 independent codings" in page.text
    assert client.get(url, headers=seen).status_code == 204
    assert run_jobs() == []

    study.add_codings(coded, [(study.project.units.first(), study.owner, {"tone": "1"})])
    assert "Updating" in client.get(url, headers=seen).text
    run_jobs()
    assert "From 361 independent codings" in client.get(url, headers=seen).text


def test_a_failed_update_is_shown(study, signed_in, coded):
    client, url = signed_in(study.researcher), study.page(f"reliability/{coded.pk}/embedded/")
    client.get(url)
    Job.objects.update(status="failed", error="The disk is full.")
    assert "The disk is full." in client.get(url).text


def test_a_new_threshold_changes_the_verdicts_of_a_closed_round(study, api, answers_of):
    round_ = study.add_round([(u, c, answers_of(u)) for u in study.add_units(80) for c in study.coders])
    assert figures(api, study, round_).json()["variables"]["tone"]["verdict"] == "ready"
    api(study.owner).patch(study.api(), {"alpha_threshold": 0.99})
    assert figures(api, study, round_).json()["variables"]["tone"]["verdict"] == "too_few_units"


def test_unequal_probabilities_weight_alpha(study, api, coded):
    units = list(study.project.units.order_by("key"))
    weights = [1 + 9 * (at % 2) for at in range(len(units))]
    coded.sample = Sample.objects.create(
        project=study.project, design="stratified", size=120, frame_size=660, frame_last_unit=0
    )
    coded.save()
    SampleUnit.objects.bulk_create(
        SampleUnit(sample=coded.sample, unit=u, probability=1 / w)
        for u, w in zip(units, weights, strict=True)
    )
    table = read_codings(coded)["tone"].astype(float).unstack("coder")
    summary = figures(api, study, coded).json()
    assert summary["weighted"]
    expected = alpha(table.to_numpy(), "ordinal", weights=weights).value
    assert summary["variables"]["tone"]["alpha"]["value"] == pytest.approx(expected)


def test_fixes_start_with_the_weakest_variable_and_name_the_cause(study, api, coded):
    summary = figures(api, study, coded).json()
    weakest, fix = summary["fixes"][:2]
    assert (weakest["variable"], fix["variable"]) == ("tone", "topic")
    assert summary["variables"]["tone"]["alpha"]["value"] < summary["variables"]["topic"]["alpha"]["value"]
    assert "Without coder-3" in fix["hints"][0]
    assert "“jobs” against “trade” makes up 100%" in fix["hints"][1]


def test_a_drifting_coder_comes_first_and_the_alert_opens_their_units(study, api, signed_in, answers_of):
    units = study.add_units(240)
    codings = [
        (unit, coder, answers_of(unit, 0.2 if coder == study.coders[1] and at >= 120 else 1))
        for coder in study.coders
        for at, unit in enumerate(units)
    ]
    round_ = study.add_round(codings)
    assert figures(api, study, round_).json()["fixes"][0]["title"] == "Drift: coder-2"
    client = signed_in(study.researcher)
    _, query = client.get(study.page(f"reliability/{round_.pk}/?tab=drift")).context["alerts"][0]
    cases = client.get(study.page(f"reliability/{round_.pk}/units/?{query}")).context["cases"]
    assert len(cases) > 30
    assert all(int(shown["case"].unit[1:]) > 120 for shown in cases)


@pytest.mark.parametrize("how", ["mixed in", "retest round", "imported with a link", "imported alone"])
def test_a_retest_is_compared_with_the_first_coding_and_is_no_second_coder(study, api, how):
    units, coder = study.add_units(10), study.coders[0]
    first = [(unit, coder, {"tone": str(at % 2)}) for at, unit in enumerate(units)]
    second = [(units[0], coder, {"tone": "1"}), *first[1:]]
    round_ = study.add_round(first, closed=how != "mixed in")
    if how == "mixed in":
        study.add_codings(round_, second, Assignment.Kind.RETEST)
    else:
        kind = "retest" if how == "retest round" else "regular"
        round_ = study.add_round(second, kind=kind, retest_of=None if how == "imported alone" else round_)
    summary = figures(api, study, round_).json()
    own = summary["intra"]["variables"]["tone"]["coders"]["coder-1"]
    assert (own["units"], own["agreement"]["value"]) == (10, pytest.approx(0.9))
    assert summary["variables"]["tone"]["alpha"]["value"] is None
    (case,) = figures(api, study, round_, "units/", variable="tone", against="retest").json()["items"]
    assert (case["unit"], [coding["answer"] for coding in case["codings"]]) == ("u1", ["0", "1"])


def test_a_corrected_reference_answer_changes_the_comparison(study, api):
    (unit,) = study.add_units(1)
    round_ = study.add_round([(unit, study.coders[0], {"tone": "1"})], closed=False)
    study.add_codings(round_, [(unit, study.owner, {"tone": "0"})], Assignment.Kind.REFERENCE)

    def agreement():
        return current_reliability(round_).reference.variables["tone"].pooled.agreement.value

    assert agreement() == 0
    revise(round_, study.owner, {"tone": "1"})
    assert agreement() == 1


def test_published_intra_coder_figures(study, api, reference_data):
    (path,) = (reference_data / "xhatestability").glob("*.csv")
    table = pd.read_csv(path, skipinitialspace=True, dtype=str)
    keys = table["row"] + table["condition"]
    units = dict(zip(keys.unique(), study.add_units(keys.nunique()), strict=True))
    names = table["annotator"]
    coders = {name: study.project.members.create(name=name, role="coder") for name in names.unique()}
    codes = [{"code": code} for code in table["label1"].dropna().unique()]
    study.publish({"variables": [{"name": "label", "categories": codes}]})
    rounds = [
        study.add_round(
            [(units[k], coders[n], {"label": v}) for k, n, v in zip(keys, names, table[c], strict=True)]
        )
        for c in ("label1", "label2")
    ]
    history = api(study.researcher).get(study.api("reliability/")).json()["variables"]["label"]
    assert [point["alpha"]["value"] for point in history] == pytest.approx([0.289284, 0.277051], abs=1e-6)
    pooled = current_reliability(rounds[1]).intra.variables["label"].pooled
    assert (pooled.agreement.value, pooled.alpha.value) == pytest.approx((0.793301, 0.586700), abs=1e-6)


def test_each_cell_of_the_confusion_matrix_opens_as_many_units(study, api, signed_in, coded, answers_of):
    reference = [(unit, study.owner, answers_of(unit)) for unit in study.project.units.all()]
    study.add_codings(coded, reference, Assignment.Kind.REFERENCE)
    assert figures(api, study, coded, "variable/", variable="tone").json()["between"]["coders"] == 3
    url = study.page(f"reliability/{coded.pk}/?tab=reference&variable=tone&coder=coder-3")
    table, _ = signed_in(study.researcher).get(url).context["tables"]["confusion"]
    cells = [cell for row in table.rows for cell in row[1:] if cell.value]
    assert sum(cell.value for cell in cells) == 120
    for cell in cells:
        assert figures(api, study, coded, f"units/?{cell.query}").json()["count"] == cell.value


def test_history_marks_only_the_variables_that_the_codebook_changed(study, api, answers_of):
    def new_round():
        study.add_round(
            [(u, coder, answers_of(u, 0.8)) for u in study.add_units(10) for coder in study.coders]
        )

    new_round()
    revised = copy.deepcopy(CODEBOOK)
    revised["variables"][1]["categories"].append({"code": "tax"})
    revised["variables"][2]["rules"] = "Irony is negative."
    study.publish(revised)
    new_round()
    history = api(study.researcher).get(study.api("reliability/")).json()["variables"]
    changes = {name: [point["change"] for point in points] for name, points in history.items()}
    assert changes == {
        "relevant": [None, None],
        "topic": [None, "categories"],
        "tone": [None, "instructions"],
    }
    chart = api(study.researcher).get(study.api("reliability/chart/")).text
    assert chart.count(">v2</text>") == 2


def test_a_researcher_sees_no_figure_of_a_round_until_they_hand_in(study, api, signed_in, coded):
    current_reliability(coded)
    part = RoundCoder.objects.create(round=coded, member=study.researcher)
    history = api(study.researcher).get(study.api("reliability/")).json()
    assert (history["variables"], history["withheld"]) == ({}, [coded.pk])
    for path in ("reliability/", f"reliability/{coded.pk}/embedded/"):
        page = signed_in(study.researcher).get(study.page(path)).text
        assert "blind" in page
        assert "topic" not in page
    part.finished_at = coded.created_at
    part.save()
    assert "topic" in signed_in(study.researcher).get(study.page("reliability/")).text


def test_csv_has_the_full_figures_and_no_formula(study, api, coded):
    study.coders[0].name = "=1+1"
    study.coders[0].save()

    def rows(path, **query):
        content = figures(api, study, coded, path, **query).content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(content)))

    tone = rows("tables/variables/")[2]
    assert float(tone["Alpha"]) == pytest.approx(package_alpha(coded))
    assert float(tone["Alpha: low"]) < float(tone["Alpha"]) < float(tone["Alpha: high"])
    assert tone["Alpha: units"] == "120"
    assert rows("variable/tables/coders/", variable="tone")[0]["Coder"].startswith("'")
