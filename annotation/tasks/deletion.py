"""Deleting a project."""

from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import FileField
from django.db.models.deletion import Collector
from django.utils import timezone

from annotation.bulk import CHUNK_ROWS
from annotation.models import Assignment, Coding, Member, Project, SampleUnit, Unit
from assay.errors import InputError
from assay_jobs.models import UNFINISHED, Job
from assay_jobs.queue import cancel, enqueue
from assay_jobs.registry import task


@transaction.atomic
def request_deletion(*, member: Member, name: str) -> None:
    project = member.project
    if name != project.name:
        raise InputError(f"To delete the project, type its name: {project.name}")
    Member.with_incomplete.filter(project=project).update(removed_at=timezone.now())
    project.invitations.all().delete()
    for job in Job.objects.filter(project_id=project.pk, status__in=UNFINISHED):
        cancel(job)
    enqueue(
        erase_project.given(project_id=project.pk),
        title="Delete a project",
        project_id=None,
        exclusive=f"import:{project.pk}",
    )


@task(lane="long")
def erase_project(*, project_id: int) -> None:
    # The large tables go in chunks, so that other projects' coders keep saving.
    for rows in (
        Coding.objects.filter(assignment__round__project_id=project_id),
        Assignment.objects.filter(round__project_id=project_id),
        SampleUnit.objects.filter(sample__project_id=project_id),
        Unit.with_incomplete.filter(project_id=project_id),
    ):
        while chunk := list(rows.values_list("pk", flat=True)[:CHUNK_ROWS]):
            rows.model._base_manager.filter(pk__in=chunk).only("pk").delete()
    rest = Collector(DEFAULT_DB_ALIAS)
    rest.collect(list(Project.objects.filter(pk=project_id)))
    for name in _stored_files(rest):
        default_storage.delete(name)
    rest.delete()
    Job.objects.filter(project_id=project_id).delete()


def _stored_files(collected: Collector) -> list[str]:
    groups = [*collected.data.items(), *((rows.model, rows) for rows in collected.fast_deletes)]
    return [
        stored.name
        for model, rows in groups
        for field in model._meta.fields
        if isinstance(field, FileField)
        for row in rows
        if (stored := getattr(row, field.name))
    ]
