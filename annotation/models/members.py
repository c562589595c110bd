from django.contrib.auth.models import User
from django.db import models
from django.db.models.functions import Lower

from annotation.guards import Guard
from annotation.models.imports import Imported
from annotation.models.projects import Project


class Role(models.TextChoices):
    OWNER = "owner"
    RESEARCHER = "researcher"
    CODER = "coder"
    MODELLER = "modeller"


class Member(Imported):
    """A person in a project. An imported coder has no account, and a removed member's work stays."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="memberships")
    name = models.CharField(max_length=200)
    role = models.CharField(max_length=20, choices=Role)
    joined_at = models.DateTimeField(auto_now_add=True)
    removed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="member_once"),
            models.UniqueConstraint("project", Lower("name"), name="member_name_once"),
        ]


class Event(models.Model):
    """A line of the project's log: who changed a codebook, decided a label or exported data."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    action = models.CharField(max_length=40)
    detail = models.TextField()
    at = models.DateTimeField(auto_now_add=True)

    guards = [Guard("UPDATE", "The log does not change.")]
