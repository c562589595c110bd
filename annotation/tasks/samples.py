from annotation.models import Sample
from assay_jobs.registry import task


@task(lane="long", housekeeping=True)
def compare_sample(*, sample_id: int) -> None:
    from annotation.samples.balance import store_balance

    store_balance(Sample.objects.get(pk=sample_id))
