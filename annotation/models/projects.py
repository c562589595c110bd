from django.db import models


class Project(models.Model):
    """One study. Every request loads this row, so nothing large belongs here."""

    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    alpha_threshold = models.FloatField(default=0.7)
    created_at = models.DateTimeField(auto_now_add=True)
    archived_at = models.DateTimeField(null=True)

    # Names of metadata columns. Coders see a unit's text and these, and nothing else of it.
    title_column = models.TextField(blank=True)
    context_column = models.TextField(blank=True)
    shown_columns = models.JSONField(default=list)
    # Units that share a value here, such as the sentences of an article, are resampled together.
    cluster_column = models.TextField(blank=True)
