from functools import cached_property

from django.db import models

from annotation.models import Project
from assay.simulation.options import Design
from assay.simulation.results import SimulationResult
from assay_jobs.models import Job, Status


class Simulation(models.Model):
    """A design and its seed fix the result, so a project runs each design once."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="simulations")
    design_data = models.JSONField()
    fingerprint = models.CharField(max_length=64)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # JSON as text, since PostgreSQL would reorder the levels. Empty until every batch is in.
    result_data = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "fingerprint"], name="simulation_once")]

    @cached_property
    def design(self) -> Design:
        return Design(**self.design_data)

    @property
    def result(self) -> SimulationResult | None:
        return SimulationResult.model_validate_json(self.result_data) if self.result_data else None

    @property
    def status(self) -> Status:
        if self.job is None:
            return Status.DONE if self.result_data else Status.CANCELLED
        is_stopping = self.job.cancel_requested and not self.job.finished
        return Status.CANCELLED if is_stopping else Status(self.job.status)


class SimulationBatch(models.Model):
    """Some runs' sums, from whichever worker came first. Kept until the result is."""

    simulation = models.ForeignKey(Simulation, models.CASCADE, related_name="batches", db_index=False)
    number = models.PositiveSmallIntegerField()
    tally = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["simulation", "number"], name="batch_once")]
