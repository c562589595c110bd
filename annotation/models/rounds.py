from django.db import models
from django.utils import timezone

from annotation.guards import Guard
from annotation.models.codebooks import CodebookVersion
from annotation.models.corpus import Sample
from annotation.models.imports import Imported
from annotation.models.members import Member
from annotation.models.projects import Project


class Round(Imported):
    class Purpose(models.TextChoices):
        TRAINING = "training"
        RELIABILITY = "reliability"
        PRODUCTION = "production"
        RETEST = "retest"
        # An expert's blind check of a gold set. It gives no votes.
        AUDIT = "audit"

    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    name = models.CharField(max_length=200)
    purpose = models.CharField(max_length=20, choices=Purpose)
    sample = models.ForeignKey(Sample, models.RESTRICT, related_name="rounds")
    codebook_version = models.ForeignKey(CodebookVersion, models.RESTRICT, related_name="rounds")
    # How units are spread over coders. Empty for an imported round.
    design = models.JSONField(default=dict)
    seed = models.BigIntegerField(null=True)
    # Where the first codings of this round's retests are. Null where they are in this round itself.
    retest_of = models.ForeignKey("self", models.RESTRICT, null=True, related_name="retests")
    # The share of the researcher's answers that a coder must match to pass a training round.
    pass_mark = models.FloatField(null=True)
    # The training round that coders must pass before they code here.
    gate = models.ForeignKey("self", models.RESTRICT, null=True, related_name="gated")
    # How many of its units some coder had seen other answers to when it opened.
    exposed_units = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)
    feedback_released_at = models.DateTimeField(null=True)

    guards = [
        Guard(
            "UPDATE OF purpose, sample_id, codebook_version_id, design, seed, retest_of_id, pass_mark, "
            "gate_id, closed_at",
            "A closed round does not change.",
            when="OLD.closed_at IS NOT NULL",
        )
    ]

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @property
    def is_training(self) -> bool:
        return self.purpose == self.Purpose.TRAINING

    @property
    def is_first_come(self) -> bool:
        return bool(self.design.get("kind") == "first_come")


class RoundCoder(models.Model):
    """A member's part in a round: a blind coder or the reference, never both."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="coders")
    member = models.ForeignKey(Member, models.CASCADE, related_name="round_parts")
    is_reference = models.BooleanField(default=False)
    # Set when they hand in their work or leave. Their answers are final from then on.
    finished_at = models.DateTimeField(null=True)
    joined_at = models.DateTimeField(default=timezone.now)
    # Whether they are through the round's gate, and whether a researcher let them in without a pass.
    admitted = models.BooleanField(default=False)
    waived = models.BooleanField(default=False)
    # In a first-come round: how many places they have taken, and how far into the pool they have looked.
    places_taken = models.PositiveIntegerField(default=0)
    pool_position = models.IntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "member"], name="round_coder_once")]
