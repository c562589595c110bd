from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port

from annotation.access import Can, roles_managed_by
from annotation.models import Member
from annotation.people import open_invitations
from frontend.pages import project_page, show


def people(request: HttpRequest, member: Member) -> HttpResponse:
    everyone = list(member.project.members.order_by("pk"))
    return show(
        request,
        member,
        "people/list.html",
        active=[other for other in everyone if other.user_id and not other.removed_at],
        without_access=[other for other in everyone if not other.user_id or other.removed_at],
        invitations=open_invitations(member.project),
        managed=roles_managed_by(member),
        is_local=split_domain_port(request.get_host())[0] in settings.LOOPBACK_HOSTS,
    )


urlpatterns = [project_page("people/", people, Can.RESEARCH, "people")]
