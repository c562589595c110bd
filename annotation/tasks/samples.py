from annotation.models import Sample
from assay_jobs.models import Job
from assay_jobs.queue import enqueue
from assay_jobs.registry import task


@task(lane="long", housekeeping=True)
def compare_sample(*, sample_id: int) -> None:
    from annotation.samples.balance import store_balance

    store_balance(Sample.objects.get(pk=sample_id))


def request_balance(sample: Sample) -> Job:
    return enqueue(
        compare_sample.given(sample_id=sample.pk),
        title="Comparing the sample with the corpus",
        project_id=sample.project_id,
        key=f"balance:{sample.pk}",
    )
