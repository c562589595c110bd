"""The Celery app. A message carries only a job's id, so losing or repeating one does no harm."""

import logging

from celery import Celery
from django.conf import settings

from assay_jobs.models import Job

logger = logging.getLogger(__name__)

# Celery's Django fixup would load every view into the worker and reconnect for every task.
app = Celery("assay", broker=settings.REDIS_URL or "memory://localhost", fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_max_retries=None,
    worker_enable_remote_control=False,
    # No limit. With one, a message that a dying Redis could not acknowledge would keep its place for good.
    worker_prefetch_multiplier=0,
)
if settings.REDIS_URL:
    app.conf.broker_transport_options = {"socket_connect_timeout": 1, "socket_timeout": 2, "max_retries": 0}
else:
    app.conf.broker_transport_options = {"polling_interval": 0.02}


def queue_name(lane: str) -> str:
    # Installations may share a Redis, and a job's id means something only in its own database.
    return f"assay.{settings.DATABASES['default']['NAME']}.{lane}"


def send(job: Job) -> None:
    """Wake a worker for the job. If that fails, the job is still in the table, and is sent again later."""
    try:
        app.send_task(job.kind, args=(job.pk,), queue=queue_name(job.lane), ignore_result=True)
    except Exception as error:
        logger.warning("Job %s waits for the broker: %s", job.pk, error)


def check_broker() -> None:
    """Raise if the broker does not answer."""
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
