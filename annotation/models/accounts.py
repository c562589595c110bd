from django.contrib.auth.models import User
from django.db import models

from annotation.models.members import Member, Role
from annotation.models.projects import Project


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Link(models.Model):
    """A link that works once, and expires."""

    class Kind(models.TextChoices):
        SETUP = "setup"
        INVITATION = "invitation"
        RESET = "reset"

    kind = models.CharField(max_length=20, choices=Kind)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    # An invitation:
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role, blank=True)
    note = models.CharField(max_length=200, blank=True)
    # The imported or restored member whose name and work the newcomer takes over.
    place = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    # A password reset:
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
