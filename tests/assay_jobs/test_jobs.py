from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from assay.figures import Estimate
from assay_jobs import leases
from assay_jobs.faults import DISK_FULL
from assay_jobs.models import Job, Status
from assay_jobs.queue import cancel, enqueue
from assay_jobs.registry import task
from assay_jobs.running import UNEXPECTED, claim, run, run_jobs
from tests.assay_jobs.sample_app import tasks

pytestmark = pytest.mark.django_db


def tidy(**options):
    return enqueue(tasks.sample_tidy.given(), title="Tidy", **options)


def interrupt(job):
    attempt = claim(job.pk)
    leases.give_up(attempt)
    leases.recover_expired()
    job.refresh_from_db()
    return attempt


def test_typed_arguments_and_result_pass_through_json():
    enqueue(tasks.sample_double.given(estimate=Estimate(value=0.25)), title="Double")
    [job] = run_jobs()
    assert (job.status, job.progress, job.attempts) == (Status.DONE, 1, 1)
    assert Estimate.model_validate(job.result).value == 0.5


def test_run_jobs_follows_jobs_that_queue_jobs():
    enqueue(tasks.sample_chain.given(), title="Chain")
    first, second = run_jobs()
    assert (first.result, second.status) == (second.pk, Status.DONE)


def test_a_rolled_back_change_leaves_no_job():
    with transaction.atomic():
        tidy()
        transaction.set_rollback(True)
    assert run_jobs() == []


@pytest.mark.parametrize(
    ("error", "shown"), [("input", "Row 3 has no id."), ("bug", UNEXPECTED), ("disk", DISK_FULL)]
)
def test_a_failed_job_says_why(error, shown, caplog):
    job = enqueue(tasks.sample_fail.given(error=error), title="Fail")
    run(claim(job.pk))
    job.refresh_from_db()
    assert (job.status, job.error) == (Status.FAILED, shown)
    assert ("a private detail" in caplog.text) == (error == "bug")


def test_losing_the_database_leaves_the_job_to_be_tried_again():
    job = enqueue(tasks.sample_fail.given(error="database"), title="Fail")
    attempt = claim(job.pk)
    run(attempt)
    leases.give_up(attempt)
    leases.recover_expired()
    assert claim(job.pk).job.attempts == 2


def test_a_key_reuses_a_job_until_it_starts():
    first = tidy(key="round:1")
    assert tidy(key="round:1") == first != tidy(key="round:2")
    attempt = claim(first.pk)
    second = tidy(key="round:1")
    assert second != first
    assert claim(second.pk) is None
    run(attempt)
    assert claim(second.pk)


def test_an_interrupted_job_keeps_its_place_before_a_newer_one_with_its_key():
    first = tidy(key="round:1")
    attempt = claim(first.pk)
    second = tidy(key="round:1")
    leases.give_up(attempt)
    leases.recover_expired()
    assert claim(second.pk) is None
    assert [job.attempts for job in run_jobs()] == [2, 1]


def test_exclusive_jobs_run_one_at_a_time_in_order():
    first, second, other = tidy(exclusive="import:1"), tidy(exclusive="import:1"), tidy(exclusive="import:2")
    assert claim(second.pk) is None
    attempt = claim(first.pk)
    assert claim(first.pk) is claim(second.pk) is None
    assert claim(other.pk)
    run(attempt)
    assert claim(second.pk)


def test_cancelling_a_queued_job_keeps_it_from_running():
    job = tidy()
    cancel(job)
    assert (job.status, run_jobs()) == (Status.CANCELLED, [])


def test_cancelling_a_finished_job_changes_nothing():
    job = tidy()
    run_jobs()
    cancel(job)
    assert job.status == Status.DONE


def test_progress_is_throttled(django_assert_max_num_queries):
    attempt = claim(enqueue(tasks.sample_count.given(steps=1000), title="Count").pk)
    with django_assert_max_num_queries(10):
        run(attempt)
    assert Job.objects.get().status == Status.DONE


def test_a_live_lease_is_left_alone():
    claim(tidy().pk)
    leases.recover_expired()
    assert Job.objects.get().status == Status.RUNNING


def test_attempts_are_capped():
    job = tidy()
    statuses = [interrupt(job) and job.status for _ in range(leases.MAX_ATTEMPTS)]
    assert statuses == [Status.QUEUED, Status.QUEUED, Status.FAILED]
    assert "interrupted 3 times" in job.error


def test_an_attempt_that_lost_its_lease_cannot_finish_the_job():
    job = tidy()
    stale = interrupt(job)
    claim(job.pk)
    run(stale)
    assert Job.objects.get().status == Status.RUNNING


def test_only_old_finished_housekeeping_is_deleted():
    old, recent = tidy(), tidy()
    kept = enqueue(tasks.sample_count.given(steps=1), title="Count")
    run_jobs()
    waiting = tidy()
    Job.objects.filter(pk__in=[old.pk, kept.pk]).update(finished_at=timezone.now() - timedelta(days=1))
    leases.delete_old_housekeeping()
    assert set(Job.objects.all()) == {recent, kept, waiting}


def test_two_tasks_cannot_share_a_name():
    def sample_tidy():
        pass

    with pytest.raises(ValueError, match="Two tasks"):
        task()(sample_tidy)
