from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from annotation import projects
from annotation.access import Can, enter, memberships, user_of
from annotation.log import events_of
from annotation.models import Event, Project
from annotation.projects import NewProject, ProjectChanges
from assay.inputs import Input, Name

router = Router(tags=["Projects"])


class ProjectOut(Schema):
    id: int
    name: str
    description: str
    alpha_threshold: float
    title_column: str
    context_column: str
    shown_columns: list[str]
    cluster_column: str
    created_at: datetime
    archived_at: datetime | None


class Confirmation(Input):
    name: Name = Field(description="The project's name.")


class EventOut(Schema):
    at: datetime
    member: str = Field(validation_alias="member.name")
    action: str
    detail: str


@router.get("/projects/", response=list[ProjectOut])
@paginate
def list_projects(request: HttpRequest) -> QuerySet[Project]:
    return Project.objects.filter(members__in=memberships(user_of(request))).order_by("pk")


@router.post("/projects/", response={201: ProjectOut})
def create_project(request: HttpRequest, settings: NewProject) -> Project:
    return projects.create_project(user=user_of(request), settings=settings).project


@router.get("/projects/{int:project_id}/", response=ProjectOut)
def get_project(request: HttpRequest, project_id: int) -> Project:
    return enter(request, project_id, Can.ENTER).project


@router.patch("/projects/{int:project_id}/", response=ProjectOut)
def change_project(request: HttpRequest, project_id: int, changes: ProjectChanges) -> Project:
    return projects.change_project(member=enter(request, project_id, Can.RESEARCH), changes=changes)


@router.delete("/projects/{int:project_id}/", response={204: None})
def delete_project(request: HttpRequest, project_id: int, confirmation: Confirmation) -> None:
    """The project is gone at once, for everyone. A job then erases its data. This cannot be undone."""
    member = enter(request, project_id, Can.OWN, even_archived=True)
    projects.request_deletion(member=member, name=confirmation.name)


@router.get("/projects/{int:project_id}/log/", response=list[EventOut])
@paginate
def list_events(request: HttpRequest, project_id: int) -> QuerySet[Event]:
    """Newest first."""
    return events_of(enter(request, project_id, Can.RESEARCH).project)


@router.put("/projects/{int:project_id}/archived/", response=ProjectOut)
def archive_project(request: HttpRequest, project_id: int) -> Project:
    """An archived project can be read but not changed."""
    member = enter(request, project_id, Can.OWN, even_archived=True)
    return projects.set_archived(member=member, archived=True)


@router.delete("/projects/{int:project_id}/archived/", response=ProjectOut)
def reopen_project(request: HttpRequest, project_id: int) -> Project:
    member = enter(request, project_id, Can.OWN, even_archived=True)
    return projects.set_archived(member=member, archived=False)
