import pytest

from assay.simulation import engine
from assay.simulation.options import Design
from assay_jobs.models import Job
from assay_jobs.running import claim, run, run_jobs
from evaluation.models import SimulationBatch

SMALL = {
    "corpus_size": 500,
    "training_size": 100,
    "sizes": "50 200",
    "coders": [3],
    "alphas": [0.6],
    "runs": 16,
}


@pytest.fixture
def client(study, api):
    return api(study.researcher)


@pytest.fixture
def batches_run(monkeypatch):
    seen, run_batch = [], engine.run_batch

    def noting(design, runs, after_run):
        seen.append(runs[0])
        return run_batch(design, runs, after_run)

    monkeypatch.setattr(engine, "run_batch", noting)
    return seen


def work_side_jobs(count):
    for job in Job.objects.filter(kind="share_simulation", status="queued").order_by("pk")[:count]:
        run(claim(job.pk), raise_unexpected=True)


def test_workers_share_the_batches_and_get_the_library_s_result(study, client, batches_run):
    started = client.post(study.api("simulations/"), SMALL).json()
    work_side_jobs(2)
    assert batches_run == [15, 8, 1, 14, 7, 0]
    run_jobs()
    assert sorted(batches_run) == list(range(16))
    found = client.get(study.api(f"simulations/{started['id']}/")).json()
    assert found["status"] == "done"
    assert found["result"] == engine.simulate(Design(**SMALL)).model_dump(mode="json")
    assert not SimulationBatch.objects.exists()
    assert client.post(study.api("simulations/"), SMALL).json()["job"]["id"] == started["job"]["id"]


def test_cancelling_stops_all_workers_and_asking_again_resumes(study, client, signed_in, batches_run):
    started = client.post(study.api("simulations/"), SMALL).json()
    work_side_jobs(1)
    client.post(started["job"]["url"] + "cancel/")
    run_jobs()
    assert len(batches_run) == 3
    url = f"simulations/{started['id']}/"
    assert client.get(study.api(url + "chart/?kind=error")).status_code == 400
    assert "Resume" in signed_in(study.researcher).get(study.page("planner/" + url)).text

    assert client.post(study.api("simulations/"), SMALL).json()["id"] == started["id"]
    run_jobs()
    assert sorted(batches_run) == list(range(16))
    assert "Sample size 200" in signed_in(study.researcher).get(study.page("planner/" + url)).text


def test_a_running_simulation_stops_at_its_next_report(study, client, batches_run):
    started = client.post(study.api("simulations/"), SMALL).json()
    attempt = claim(started["job"]["id"])
    client.post(started["job"]["url"] + "cancel/")
    run(attempt, raise_unexpected=True)
    run_jobs()
    assert batches_run == [0]
    assert client.get(study.api("simulations/")).json()["items"][0]["status"] == "cancelled"


def test_the_paper_s_design_comes_with_its_table(study, client):
    started = client.post(study.api("simulations/paper/"), {"runs": 2}).json()
    run_jobs()
    result = client.get(study.api(f"simulations/{started['id']}/")).json()["result"]
    assert result["sml"]["groups"]["sole"]["factors"]["alpha"]["0.5"]["published"] == 0.055
