"""Asking for a sample to be compared with its corpus."""

from annotation.models import Sample
from annotation.tasks.samples import compare_sample
from assay_jobs.models import Job
from assay_jobs.queue import enqueue


def request_balance(sample: Sample) -> Job:
    return enqueue(
        compare_sample.given(sample_id=sample.pk),
        title="Comparing the sample with the corpus",
        project_id=sample.project_id,
        key=f"balance:{sample.pk}",
    )
