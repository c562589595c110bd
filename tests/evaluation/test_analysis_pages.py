"""A page has the worker compute its analysis, and then shows what the API gives."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from assay_jobs.models import Job
from assay_jobs.running import run_jobs
from tests.gold import frozen_gold
from tests.runs import scored_run

TONES = [str(n % 3 - 1) for n in range(40)]


def import_column(study, column, value_of):
    for number, unit in enumerate(study.project.units.order_by("pk")):
        unit.metadata = {column: value_of(number)}
        unit.save()
    return study.project.imports.create(kind="units", complete=True, metadata_columns=[column])


@pytest.fixture
def score(study):
    answered = list(zip(study.add_units(len(TONES)), TONES, strict=True))
    frozen_gold(study, [study.add_round([(u, c, {"tone": t}) for u, t in answered for c in study.coders])])
    rows = [{"id": unit.key, "tone": tone} for unit, tone in answered]
    scored_run(study, rows[5:])
    return scored_run(study, rows)


def test_each_page_waits_for_one_job_and_then_has_its_figures(study, api, signed_in, score):
    import_column(study, "size", lambda number: str(number % 2))
    browser, client = signed_in(study.researcher), api(study.researcher)
    tabs = [
        "coders/?skill=experts",
        "groups/?column=size",
        "shares/",
        "criterion/?measure=size",
        "corrected/",
    ]
    pages = {f"runs/scores/{score.pk}/{tab}": f"scores/{score.pk}/{tab}" for tab in tabs}
    gold = score.gold_set_id
    pages[f"runs/comparison/{gold}/?variable=tone"] = (
        f"gold-sets/{gold}/leaderboard/comparison/?variable=tone"
    )
    for page, endpoint in pages.items():
        job = browser.get(study.page(page)).context["job"]
        assert browser.get(study.page(page)).context["job"] == job
        assert [(each, each.status) for each in run_jobs()] == [(job, "done")]
        context = browser.get(study.page(page)).context
        shown = next(context[key] for key in ("analysis", "corrected", "found") if key in context)
        assert shown.model_dump(mode="json") == client.get(study.api(endpoint)).json()


def test_no_analysis_reads_the_rows_of_a_gold_set_that_was_scored_on(study, api, score):
    client = api(study.researcher)
    with CaptureQueriesContext(connection) as queries:
        for analysis in ("coders", "corrected", "shares"):
            assert client.get(study.api(f"scores/{score.pk}/{analysis}/")).status_code == 200
    assert [query["sql"] for query in queries if "evaluation_goldunit" in query["sql"]] == []


def test_a_refusal_shows_on_the_page_and_not_in_the_job(study, signed_in, score):
    browser, url = signed_in(study.researcher), study.page(f"runs/scores/{score.pk}/groups/?column=secret")
    browser.get(url)
    assert [(job.status, job.error) for job in run_jobs()] == [("done", "")]
    assert "no metadata column “secret”" in browser.get(url).text


def test_a_failed_job_is_shown_and_not_repeated_at_once(study, signed_in, score):
    browser, url = signed_in(study.modeller), study.page(f"runs/scores/{score.pk}/corrected/summary/")
    job = browser.get(url).context["job"]
    Job.objects.filter(pk=job.pk).update(status="failed", error="Out of memory.", finished_at=timezone.now())
    assert "Out of memory." in browser.get(url).text
    assert run_jobs() == []


def test_an_import_in_place_of_an_undone_one_gives_new_figures(study, api, score):
    client, url = api(study.researcher), study.api(f"scores/{score.pk}/groups/?column=outlet")
    undone = import_column(study, "outlet", lambda number: "AB"[number % 2])
    assert set(client.get(url).json()["groups"]) == {"A", "B"}
    undone.delete()
    import_column(study, "outlet", lambda number: "CD"[number % 2])
    assert set(client.get(url).json()["groups"]) == {"C", "D"}
