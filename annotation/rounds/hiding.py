"""Hiding a round while it is written or deleted in chunks, so that coders keep saving."""

from django.db import transaction

from annotation.models import Import, Project, Round, Sample
from annotation.tasks.rounds import discard_hidden_round
from assay_jobs.models import Job, Status
from assay_jobs.queue import enqueue

# By then a round that is still hidden was left by a process that died.
SECONDS_HIDDEN = 300


class Hiding:
    """Rows with this `source` are hidden as those of an import are."""

    def __init__(self, project: Project) -> None:
        self._project, self._logged = project, project.events.count()
        with transaction.atomic():
            self.source = Import.objects.create(project=project, kind=Import.OPENING)
            job = enqueue(
                discard_hidden_round.given(import_id=self.source.pk),
                title="Discard a hidden round",
                delay=SECONDS_HIDDEN,
            )
        self._clean_up = Job.objects.filter(pk=job.pk, status=Status.QUEUED, attempts=0)

    def reveal(self) -> bool:
        """Under the project's lock. False if its log has grown: the round's checks may no longer hold."""
        if self._project.events.count() != self._logged or not self._clean_up.delete()[0]:
            return False
        for model in (Round, Sample):
            model.with_incomplete.filter(source=self.source).update(source=None)
        Import.objects.filter(pk=self.source.pk).delete()
        return True

    def discard(self) -> None:
        discard_hidden_round.function(import_id=self.source.pk)
        self._clean_up.delete()
