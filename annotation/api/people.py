from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from annotation import people
from annotation.access import Can, enter
from annotation.models import Link, Member, Role
from assay.inputs import Id, Input, Prose

router = Router(tags=["People"])
MEMBERS = "/projects/{int:project_id}/members/"
INVITATIONS = "/projects/{int:project_id}/invitations/"


class MemberOut(Schema):
    id: int
    name: str
    role: Role
    has_account: bool
    joined_at: datetime
    removed_at: datetime | None

    @staticmethod
    def resolve_has_account(member: Member) -> bool:
        return member.user_id is not None


class RoleChange(Input):
    role: Role


class NewInvitation(Input):
    role: Role = Role.CODER
    note: Prose = Field(default="", max_length=200, description="Whom it is for. Only researchers see it.")
    place: Id | None = Field(default=None, description="A member with no account, whose work they take over.")


class InvitationOut(Schema):
    id: int
    role: Role
    note: str
    expires_at: datetime


class LinkOut(Schema):
    url: str = Field(description="Works once, and is never shown again.")


def _pair(request: HttpRequest, project_id: int, member_id: int) -> tuple[Member, Member]:
    # Access can be withdrawn from an archived project too.
    member = enter(request, project_id, Can.RESEARCH, even_archived=True)
    return member, get_object_or_404(member.project.members, pk=member_id)


@router.get(MEMBERS, response=list[MemberOut])
@paginate
def list_members(request: HttpRequest, project_id: int) -> QuerySet[Member]:
    return enter(request, project_id, Can.RESEARCH).project.members.order_by("pk")


@router.patch(MEMBERS + "{int:member_id}/", response=MemberOut)
def change_role(request: HttpRequest, project_id: int, member_id: int, change: RoleChange) -> Member:
    member, other = _pair(request, project_id, member_id)
    return people.change_role(member=member, other=other, role=change.role)


@router.delete(MEMBERS + "{int:member_id}/", response={204: None})
def remove_member(request: HttpRequest, project_id: int, member_id: int) -> None:
    """Their codings stay, and their unfinished work is handed on."""
    member, other = _pair(request, project_id, member_id)
    people.remove(member=member, other=other)


@router.post(MEMBERS + "{int:member_id}/reset-link/", response={201: LinkOut})
def create_reset_link(request: HttpRequest, project_id: int, member_id: int) -> LinkOut:
    member, other = _pair(request, project_id, member_id)
    return LinkOut(url=request.build_absolute_uri(people.reset_link_for(member=member, other=other)))


@router.get(INVITATIONS, response=list[InvitationOut])
@paginate
def list_invitations(request: HttpRequest, project_id: int) -> QuerySet[Link]:
    """Those that can still be used."""
    return people.open_invitations(enter(request, project_id, Can.RESEARCH).project)


@router.post(INVITATIONS, response={201: LinkOut})
def create_invitation(request: HttpRequest, project_id: int, invitation: NewInvitation) -> LinkOut:
    member = enter(request, project_id, Can.RESEARCH)
    place = get_object_or_404(member.project.members, pk=invitation.place) if invitation.place else None
    _, path = people.invite(member=member, role=invitation.role, note=invitation.note, place=place)
    return LinkOut(url=request.build_absolute_uri(path))


@router.delete(INVITATIONS + "{int:invitation_id}/", response={204: None})
def revoke_invitation(request: HttpRequest, project_id: int, invitation_id: int) -> None:
    project = enter(request, project_id, Can.RESEARCH, even_archived=True).project
    get_object_or_404(people.open_invitations(project), pk=invitation_id).delete()
