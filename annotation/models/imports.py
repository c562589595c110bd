from typing import ClassVar, Self

from django.contrib.auth.models import User
from django.db import models

from annotation.imports.uploads import Upload
from annotation.models.projects import Project
from assay_jobs.models import Job


class Import(models.Model):
    """An uploaded file. Its rows are written in chunks and appear together, when `complete` is set."""

    # The kind that has no file, and only hides a round while it opens or is deleted.
    OPENING = "opening"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    kind = models.CharField(max_length=20)
    # An `Upload`. The file itself is deleted once the import is complete.
    file = models.JSONField(default=dict)
    # What the user chose. The rest is guessed.
    options = models.JSONField(default=dict)
    # Null while the user looks at the preview.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    metadata_columns = models.JSONField(default=list)
    report = models.JSONField(null=True)
    complete = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def upload(self) -> Upload:
        return Upload.model_validate(self.file)

    @property
    def status(self) -> str:
        if self.complete and (self.job is None or self.job.finished):
            return "done"
        return self.job.status if self.job else "preview"

    @property
    def is_editable(self) -> bool:
        return self.status in ("preview", "failed", "cancelled")


class UnitChange(models.Model):
    """What an import adds to a unit that exists. It waits here until that import is complete."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="unit_changes")
    unit = models.ForeignKey("annotation.Unit", models.CASCADE, related_name="+")
    # Null where that part stays as it is.
    text = models.TextField(null=True)  # noqa: DJ001
    metadata = models.JSONField(null=True)


class CompleteRows[Row: models.Model](models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(models.Q(source=None) | models.Q(source__complete=True))


class Imported(models.Model):
    """A row that an import can make. `objects` hides it until that import is complete."""

    source = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")

    objects: ClassVar[CompleteRows[Self]] = CompleteRows()
    with_incomplete: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True
