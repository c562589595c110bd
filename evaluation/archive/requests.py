"""Asking for an archive to be written or restored."""

from django.contrib.auth.models import User
from django.db import transaction

from annotation.imports.uploads import Upload
from annotation.locks import project_turn
from annotation.log import record
from annotation.models import Member, Project
from assay_jobs.models import Job
from assay_jobs.queue import enqueue
from evaluation.archive.keys import reserve_keys
from evaluation.tasks.archive import restore_project_archive, write_project_archive


@transaction.atomic
def request_archive(member: Member) -> Job:
    record(member, "exported", "Asked for an archive of the whole project.")
    return enqueue(
        write_project_archive.given(project_id=member.project_id),
        title="Write the project archive",
        project_id=member.project_id,
        user=member.user,
        key=f"archive:{member.project_id}",
        # Deleting the project waits for this, and so leaves no archive behind.
        exclusive=project_turn(member.project_id),
    )


@transaction.atomic
def request_restore(*, user: User, upload: Upload, name: str | None) -> Job:
    (project_id,) = reserve_keys(Project, 1)
    call = restore_project_archive.given(project_id=project_id, user_id=user.pk, upload=upload, name=name)
    return enqueue(call, title="Restore a project", user=user)
