from django.http import HttpRequest, HttpResponse

from annotation.access import Can
from annotation.imports.columns import metadata_columns
from annotation.log import events_of
from annotation.models import Member
from frontend.pages import paginate, project_page, show


def settings(request: HttpRequest, member: Member) -> HttpResponse:
    return show(request, member, "projects/settings.html", columns=metadata_columns(member.project))


def log(request: HttpRequest, member: Member) -> HttpResponse:
    return show(request, member, "projects/log.html", page=paginate(request, events_of(member.project)))


urlpatterns = [
    project_page("settings/", settings, Can.RESEARCH, "settings"),
    project_page("log/", log, Can.RESEARCH, "log"),
]
