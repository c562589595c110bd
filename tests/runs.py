"""Runs for tests, uploaded as the endpoint does it."""

import json

from annotation.imports.uploads import store_blocks
from assay_jobs.running import run_jobs
from evaluation.runs.options import NewRun
from evaluation.runs.requests import upload_run


def scored_run(study, rows, member=None, **options):
    """The newest score of a run with these rows."""
    upload = store_blocks(study.project.pk, "predictions.json", [json.dumps(rows).encode()])
    run, job = upload_run(member=member or study.modeller, upload=upload, options=NewRun(**options))
    run_jobs()
    job.refresh_from_db()
    assert job.status == "done", job.error
    return run.scores.latest("pk")
