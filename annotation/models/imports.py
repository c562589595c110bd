from typing import ClassVar, Self, TypeVar

from django.contrib.auth.models import User
from django.db import models

from annotation.models.projects import Project

Row = TypeVar("Row", bound=models.Model)


class Import(models.Model):
    """An uploaded file. Its rows are written in chunks and appear together, when `complete` is set."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to="imports/", max_length=300)
    options = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    complete = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class CompleteRows(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(models.Q(source=None) | models.Q(source__complete=True))


class Imported(models.Model):
    """A row that an import can make. `objects` hides it until that import is complete."""

    source = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")

    objects: ClassVar[CompleteRows[Self]] = CompleteRows()
    with_incomplete: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True
