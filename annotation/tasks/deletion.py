"""Deleting a project."""

import shutil

from django.core.files.storage import default_storage
from django.db.models import ManyToOneRel

from annotation.bulk import delete_in_chunks
from annotation.imports.uploads import project_folder
from annotation.models import Coding, Project, Unit
from assay_jobs.models import Job
from assay_jobs.registry import task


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
