"""Creating a project, changing its settings and deleting it."""

from typing import Annotated

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from pydantic import Field

from annotation.access import Can, memberships
from annotation.locks import project_turn
from annotation.log import record
from annotation.models import Member, Project, Role
from annotation.tasks.deletion import erase_project
from assay.errors import InputError
from assay.inputs import Input, Name, Prose
from assay_jobs.models import UNFINISHED, Job
from assay_jobs.queue import cancel, enqueue

Threshold = Annotated[float, Field(gt=0, lt=1)]


class NewProject(Input):
    name: Name
    description: Prose = ""
    alpha_threshold: Threshold = 0.7


class ProjectChanges(Input):
    """What is left out stays as it is."""

    name: Name | None = None
    description: Prose | None = None
    alpha_threshold: Threshold | None = None
    title_column: Prose | None = Field(default=None, description="Metadata shown above the text.")
    context_column: Prose | None = Field(default=None, description="Metadata shown as the text's context.")
    shown_columns: list[Name] | None = Field(default=None, description="Other metadata that coders see.")
    cluster_column: Prose | None = Field(default=None, description="Metadata that groups related units.")


def may_create_projects(user: User) -> bool:
    return user.is_superuser or memberships(user).filter(role__in=Can.RESEARCH.roles).exists()


def require_may_create_projects(user: User) -> None:
    if not may_create_projects(user):
        raise PermissionDenied("Only an administrator, or a researcher of another project, can create one.")


@transaction.atomic
def create_project(*, user: User, settings: NewProject) -> Member:
    """The new project's owner."""
    require_may_create_projects(user)
    project = Project.objects.create(**settings.model_dump())
    return Member.objects.create(project=project, user=user, name=user.username, role=Role.OWNER)


@transaction.atomic
def change_project(*, member: Member, changes: ProjectChanges) -> Project:
    project = member.project
    given = changes.model_dump(exclude_none=True)
    changed = {field: value for field, value in given.items() if getattr(project, field) != value}
    for field, value in changed.items():
        record(member, "settings_changed", f"Set the {field.replace('_', ' ')} to “{value}”.")
        setattr(project, field, value)
    project.save(update_fields=list(changed))
    return project


@transaction.atomic
def set_archived(*, member: Member, archived: bool) -> Project:
    project = member.project
    if archived != bool(project.archived_at):
        project.archived_at = timezone.now() if archived else None
        project.save(update_fields=["archived_at"])
        record(member, "project_archived", "Archived the project." if archived else "Reopened the project.")
    return project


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
        exclusive=project_turn(project.pk),
    )
