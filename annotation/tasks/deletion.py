"""Deleting a project."""

import shutil

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import ManyToOneRel
from django.utils import timezone

from annotation.imports.leftovers import delete_in_chunks
from annotation.imports.uploads import project_folder
from annotation.models import Coding, Member, Project, Unit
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
    delete_in_chunks(Coding.objects.filter(assignment__round__project_id=project_id))
    for relation in Unit._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel):
            field = relation.field
            delete_in_chunks(field.model._base_manager.filter(**{f"{field.name}__project_id": project_id}))
    delete_in_chunks(Unit.with_incomplete.filter(project_id=project_id))
    Project.objects.filter(pk=project_id).delete()
    Job.objects.filter(project_id=project_id).delete()
    if default_storage.exists(folder := project_folder(project_id)):
        shutil.rmtree(default_storage.path(folder))
