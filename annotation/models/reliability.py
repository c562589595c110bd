from django.db import models

from annotation.models.corpus import Unit
from annotation.models.members import Member
from annotation.models.rounds import Round


class StoredFigures(models.Model):
    """What the dashboard reads. It can always be computed again from the codings."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="stored_figures", db_index=False)
    # Empty for the summary of all variables. What else is stored has a name that starts with a space.
    variable = models.CharField(max_length=200, blank=True)
    # Stands for everything that the figures were computed from.
    stamp = models.CharField(max_length=64)
    content = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "variable"], name="stored_figures_once")]


class Discussion(models.Model):
    """What the team said about a unit. It is no coding, and no later coding of the unit is independent."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="discussions", db_index=False)
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="discussions")
    variable = models.CharField(max_length=200)
    # Null where the team agreed on no answer.
    agreed = models.JSONField(null=True)
    note = models.TextField(blank=True)
    is_example = models.BooleanField(default=False)
    recorded_by = models.ForeignKey(Member, models.CASCADE, related_name="+")
    discussed_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "unit", "variable"], name="discussion_once")]
