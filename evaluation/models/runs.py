from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from annotation.guards import Guard
from annotation.models import Member, Project
from assay.scoring.options import Reading
from evaluation.models.gold import GoldSet


class StoredRuns(models.Manager["Run"]):
    def get_queryset(self) -> models.QuerySet[Run]:
        return super().get_queryset().exclude(file="")


class Run(models.Model):
    """One upload of predictions. It appears once its file is stored, and never changes after that."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    name = models.CharField(max_length=200)
    model = models.CharField(max_length=200, blank=True)
    version = models.CharField(max_length=200, blank=True)
    prompt = models.TextField(blank=True)
    parameters = models.JSONField(default=dict)
    date = models.DateField(null=True)
    training_units = models.JSONField(default=list)
    saw_examples = models.BooleanField(default=True)
    # Of the file and all that was said about it, so that a retry finds the same run.
    fingerprint = models.CharField(max_length=64)
    uploaded_by = models.ForeignKey(Member, models.CASCADE, related_name="+")
    uploaded_at = models.DateTimeField(auto_now_add=True)

    # Parquet, with the values as the model wrote them.
    file = models.FileField(max_length=300)
    variables = models.JSONField(default=list)
    rows = models.PositiveIntegerField(default=0)
    repetitions = models.PositiveIntegerField(default=0)
    notes = models.JSONField(default=list)

    objects = StoredRuns()
    with_unstored = models.Manager["Run"]()

    guards = [Guard("UPDATE", "A run does not change.", when="OLD.file <> ''")]

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "fingerprint"], name="run_once"),
            models.UniqueConstraint(
                fields=["project", "name"], condition=~models.Q(file=""), name="run_name_once"
            ),
        ]


class Score(models.Model):
    """A run against one version of a gold set. Another mapping of its values makes a new score."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="scores")
    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="scores")
    reading_data = models.JSONField(default=dict)
    # Gold units that the model was trained on or shown.
    seen = models.JSONField(default=list)
    # By part of the gold set, a RunScore as JSON text. `ScoreView` reads it, and keeps the seal.
    figure_data = models.JSONField()
    # How many gold sets this model has been tried on, this one included.
    look = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    guards = [Guard("UPDATE", "A score does not change.")]

    @property
    def readings(self) -> dict[str, Reading]:
        return {name: Reading(**data) for name, data in self.reading_data.items()}


class Analysis(models.Model):
    """Figures that were computed once, under a key that names all they depend on. Safe to delete."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    key = models.CharField(max_length=64, unique=True)
    # Text, since PostgreSQL's JSON would reorder the categories.
    figures = models.TextField()

    @staticmethod
    def packed_prefix(gold_set: GoldSet) -> str:
        """How the keys of a gold set's packed labels and votes start."""
        return f"gold-{gold_set.pk}-"


@receiver(pre_delete, sender=GoldSet)
def _delete_packed(instance: GoldSet, **_: object) -> None:
    Analysis.objects.filter(key__startswith=Analysis.packed_prefix(instance)).delete()
