from django.db import models

from annotation.imports.uploads import project_folder
from annotation.models import Project
from assay_jobs.models import Job
from evaluation.models.gold import GoldSet
from evaluation.models.runs import Run


class Report(models.Model):
    """The files of one report, as the study stood when they were written."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="+")
    # Null until the best run is chosen, and where no run has a score.
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    texts = models.BooleanField(default=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    methods = models.TextField(blank=True)
    # When the figures were read. Null until the files are stored.
    as_of = models.DateTimeField(null=True)

    def path(self, extension: str) -> str:
        return f"{project_folder(self.project_id)}/reports/{self.pk}.{extension}"
