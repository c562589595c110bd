from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.access import Can, memberships, user_of
from annotation.models import Member
from annotation.projects import may_create_projects
from frontend.pages import project_page, show, signed_in_page
from frontend.study_path import next_step, study_path


def projects(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    members = sorted(
        memberships(user), key=lambda member: (bool(member.project.archived_at), -member.project_id)
    )
    return render(
        request, "projects/list.html", {"members": members, "may_create": may_create_projects(user)}
    )


def overview(request: HttpRequest, member: Member) -> HttpResponse:
    steps = study_path(member) if Can.RESEARCH.allows(member) else []
    return show(request, member, "projects/overview.html", steps=steps, next_step=next_step(steps))


urlpatterns = [
    signed_in_page("", projects, "projects"),
    project_page("", overview, Can.ENTER, "project"),
]
