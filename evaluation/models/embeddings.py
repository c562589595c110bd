from typing import get_args

from django.db import models

from annotation.guards import Guard
from annotation.models import Project
from assay.analogies.options import Training
from assay.analogies.questions import Question, read_questions
from assay.analogies.results import Answers, ModelComparison, Outcome

EXTENSIONS = ("bin", "txt", "bin.gz", "txt.gz")


class Fingerprinted(models.Model):
    """Made from a request. Its fingerprint covers all that the request depends on, so a retry finds it."""

    fingerprint = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["project", "fingerprint"], name="%(class)s_once")]


class AnalogySet(Fingerprinted):
    project = models.ForeignKey(Project, models.CASCADE, related_name="analogy_sets")
    name = models.TextField()
    text = models.TextField()
    size = models.PositiveIntegerField()

    guards = [Guard("UPDATE", "An analogy set does not change.")]

    def questions(self) -> list[Question]:
        return read_questions(self.text.encode(), self.name, "utf-8")


class Embedding(Fingerprinted):
    """A model of word vectors, uploaded or trained here."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="embeddings")
    name = models.TextField()
    words = models.PositiveIntegerField()
    dimensions = models.PositiveIntegerField()
    tokens = models.BigIntegerField(null=True)
    # Where it came from, as a phrase.
    origin = models.TextField()
    training_data = models.JSONField(null=True)

    @property
    def training(self) -> Training | None:
        return Training(**self.training_data) if self.training_data else None


class EmbeddingFile(models.Model):
    """A trained model has one for each seed."""

    embedding = models.ForeignKey(Embedding, models.CASCADE, related_name="files")
    file = models.FileField(max_length=300)
    extension = models.CharField(max_length=6, choices=[(each, each) for each in EXTENSIONS])

    class Meta:
        ordering = ["pk"]


class AnalogyCheck(Fingerprinted):
    """Models against one analogy set. It keeps their answers, so it outlives their files."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="analogy_checks")
    name = models.TextField()
    analogy_set = models.ForeignKey(AnalogySet, models.RESTRICT, related_name="checks")
    outcome = models.CharField(max_length=30, choices=[(each, each) for each in get_args(Outcome)])
    # Text, since PostgreSQL's JSON would reorder the sections.
    figure_data = models.TextField()

    guards = [Guard("UPDATE", "An analogy check does not change.")]

    @property
    def figures(self) -> ModelComparison:
        return ModelComparison.model_validate_json(self.figure_data)


class CheckedModel(models.Model):
    analogy_check = models.ForeignKey(AnalogyCheck, models.CASCADE, related_name="checked")
    name = models.TextField()
    origin = models.TextField()
    answer_data = models.JSONField()

    def answers(self) -> list[Answers]:
        return [Answers(**seed) for seed in self.answer_data]
