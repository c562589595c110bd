from django.db import models

from annotation.guards import Guard
from annotation.models.imports import Imported
from annotation.models.projects import Project


class Unit(Imported):
    # Both indexes below start with the project.
    project = models.ForeignKey(Project, models.CASCADE, related_name="units", db_index=False)
    # The user's own id. Primary keys never leave the server in its place.
    key = models.TextField()
    # Null where codings or gold labels came without their texts.
    text = models.TextField(null=True)  # noqa: DJ001
    metadata = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="unit_key_once")]
        indexes = [models.Index(fields=["project", "id"], name="corpus_order")]


class Sample(Imported):
    """Units drawn from the corpus. Enlarging one makes a new sample, since the probabilities change."""

    class Design(models.TextChoices):
        CENSUS = "census", "All units"
        RANDOM = "random", "Random"
        STRATIFIED = "stratified", "Stratified"
        LIST = "list", "A given list, not random"

    project = models.ForeignKey(Project, models.CASCADE, related_name="samples")
    name = models.CharField(max_length=200)
    design = models.CharField(max_length=20, choices=Design)
    options = models.JSONField(default=dict)
    seed = models.BigIntegerField(null=True)
    size = models.PositiveIntegerField()
    frame_size = models.PositiveIntegerField()
    # Units with a higher primary key came later, and are outside the frame.
    frame_last_unit = models.BigIntegerField()
    enlarges = models.ForeignKey("self", models.RESTRICT, null=True, related_name="enlargements")
    for_training = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    guards = [Guard("UPDATE OF design, seed, size, frame_size", "A drawn sample does not change.")]

    @property
    def is_random(self) -> bool:
        return self.design != self.Design.LIST


class SampleUnit(models.Model):
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="units", db_index=False)
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="samples")
    stratum = models.TextField(blank=True)
    # Null in a sample that is not random.
    probability = models.FloatField(null=True)

    guards = [Guard("UPDATE", "A drawn sample does not change.")]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sample", "unit"], name="sample_unit_once")]


class SampleFrame(models.Model):
    """What a random sample was drawn from: a packed `assay.sampling.frame.Frame`."""

    sample = models.OneToOneField(Sample, models.CASCADE, related_name="frame")
    packed = models.BinaryField()


class SampleBalance(models.Model):
    """A stored `Balance`. It takes a pass over the whole corpus, so a job computes it once."""

    sample = models.OneToOneField(Sample, models.CASCADE, related_name="+")
    figures = models.JSONField()
