from functools import cached_property, lru_cache

from django.db import models

from annotation.guards import Guard
from annotation.models.imports import Imported
from annotation.models.members import Member
from annotation.models.projects import Project
from assay.codebook import Codebook


class CodebookDraft(models.Model):
    """What the editor holds. It may be unfinished, so it is checked only when it is published."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="codebook_draft")
    content = models.JSONField()
    revision = models.PositiveIntegerField(default=0)


class CodebookVersion(Imported):
    project = models.ForeignKey(Project, models.CASCADE, related_name="codebook_versions")
    number = models.PositiveIntegerField()
    note = models.TextField(blank=True)
    content = models.TextField()
    published_by = models.ForeignKey(Member, models.CASCADE, related_name="+")
    published_at = models.DateTimeField(auto_now_add=True)

    guards = [Guard("UPDATE", "A published codebook does not change.")]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="codebook_number_once")]

    @cached_property
    def codebook(self) -> Codebook:
        return _parse(self.content)


# Every saved coding is checked against its codebook, and parsing 200 categories costs more than the save.
@lru_cache(maxsize=32)
def _parse(content: str) -> Codebook:
    return Codebook.model_validate_json(content)
