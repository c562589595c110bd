"""The job table, which is the truth about background work. A broker only wakes the workers."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.QUEUED, Status.RUNNING)


class Job(models.Model):
    # Projects live in a higher layer, so this is no foreign key.
    project_id = models.BigIntegerField(null=True, db_index=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=100)
    lane = models.CharField(max_length=10)
    title = models.TextField()
    params = models.JSONField(default=dict)
    key = models.CharField(max_length=200, blank=True)
    exclusive = models.CharField(max_length=200, blank=True)
    housekeeping = models.BooleanField(default=False)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    cancel_requested = models.BooleanField(default=False)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)

    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key"],
                condition=Q(status=Status.QUEUED, attempts=0) & ~Q(key=""),
                name="one_waiting_job_per_key",
            ),
            models.UniqueConstraint(
                fields=["exclusive"],
                condition=Q(status=Status.RUNNING) & ~Q(exclusive=""),
                name="one_running_job_per_exclusive_key",
            ),
        ]

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED


class Worker(models.Model):
    """When a worker last served a lane, for the health check."""

    lane = models.CharField(max_length=10, primary_key=True)
    seen_at = models.DateTimeField()
