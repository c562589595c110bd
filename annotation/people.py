"""Who is in a project, and in what role."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.access import Can, may_reset, require, roles_managed_by
from annotation.accounts.links import create_link, live_links, reset_link
from annotation.codings.exposure import STEPPED_DOWN
from annotation.locks import lock_project
from annotation.log import record
from annotation.models import Link, Member, Project, Role
from annotation.rounds.staffing import release_work
from assay.errors import InputError


def open_invitations(project: Project) -> QuerySet[Link]:
    return live_links(Link.Kind.INVITATION).filter(project=project).order_by("pk")


@transaction.atomic
def invite(*, member: Member, role: Role, note: str, place: Member | None = None) -> tuple[Link, str]:
    _require_manages(member, role)
    if place:
        _require_manages(member, place.role)
        if place.user_id:
            raise InputError(f"{place.name} has an account, so nobody can take their place.")
    record(member, "member_invited", f"Made an invitation link for the role {role}.")
    return create_link(
        Link.Kind.INVITATION,
        project=member.project,
        role=role,
        note=note,
        place=place,
        created_by=member.user,
    )


@transaction.atomic
def change_role(*, member: Member, other: Member, role: Role) -> Member:
    _require_manages(member, other.role, role)
    if other.user_id is None:
        raise InputError(f"{other.name} came with imported codings and has no account.")
    if role != other.role:
        _step_down(other)
        other.role = role
        other.save(update_fields=["role"])
        if not Can.CODE.allows(other):
            release_work(other)
        record(member, "role_changed", f"Gave {other.name} the role {role}.")
    return other


@transaction.atomic
def remove(*, member: Member, other: Member) -> None:
    """Their codings stay, and their unfinished work is handed on."""
    _require_manages(member, other.role)
    if other.removed_at is None:
        _step_down(other)
        other.removed_at = timezone.now()
        other.save(update_fields=["removed_at"])
        release_work(other)
        record(member, "member_removed", f"Removed {other.name}.")


def reset_link_for(*, member: Member, other: Member) -> str:
    assert member.user is not None
    if other.user is None or other.removed_at:
        raise InputError(f"{other.name} has no account in this project.")
    if not may_reset(member.user, other.user):
        raise PermissionDenied(f"{other.name} has rights beyond yours. Ask an administrator for the link.")
    record(member, "reset_link_made", f"Made a password reset link for {other.name}.")
    return reset_link(other.user, created_by=member.user)


def _require_manages(member: Member, *roles: str) -> None:
    if not set(roles) <= set(roles_managed_by(member)):
        require(member, Can.OWN)


def _step_down(member: Member) -> None:
    # Two owners who remove each other at once must not leave none.
    lock_project(member.project_id)
    owners = Member.objects.filter(project_id=member.project_id, role=Role.OWNER, removed_at=None)
    if not owners.exclude(pk=member.pk).exists():
        raise InputError("A project needs an owner. Make someone else an owner first.")
    if Can.SEE_ANSWERS.allows(member):
        record(
            member, STEPPED_DOWN, f"Stopped being {'an owner' if Can.OWN.allows(member) else 'a researcher'}."
        )
    # A link that they kept would let them back in.
    open_invitations(member.project).filter(created_by=member.user_id).delete()
