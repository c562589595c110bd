"""Deleting a project."""

import shutil

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import RESTRICT, Exists, ManyToOneRel, OuterRef, QuerySet
from django.utils import timezone

from annotation.bulk import CHUNK_ROWS
from annotation.imports.uploads import project_folder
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
        _unreferenced(Unit.with_incomplete.filter(project_id=project_id)),
    ):
        while chunk := list(rows.values_list("pk", flat=True)[:CHUNK_ROWS]):
            rows.model._base_manager.filter(pk__in=chunk).only("pk").delete()
    Project.objects.filter(pk=project_id).delete()
    Job.objects.filter(project_id=project_id).delete()
    if default_storage.exists(folder := project_folder(project_id)):
        shutil.rmtree(default_storage.path(folder))


def _unreferenced(units: QuerySet[Unit]) -> QuerySet[Unit]:
    """Units that a gold set holds can go only with it."""
    for relation in Unit._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.on_delete is RESTRICT:
            units = units.exclude(
                Exists(relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("pk")}))
            )
    return units
