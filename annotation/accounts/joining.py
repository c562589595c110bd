"""What the one-time links do."""

from django.contrib.auth.models import User
from django.db import transaction

from annotation.access import may_reset
from annotation.accounts.links import SPENT, spend_link
from annotation.locks import lock_project
from annotation.log import record
from annotation.models import Link, Member
from assay.errors import InputError


@transaction.atomic
def create_first_account(*, link: Link, user: User) -> None:
    spend_link(link)
    user.is_superuser = True
    user.save()


@transaction.atomic
def reset_password(*, link: Link, user: User) -> None:
    """`user` carries the new password. Saving it ends their sessions; their tokens end with them."""
    # The account may have gained rights since the link was made.
    if link.created_by and not may_reset(link.created_by, user):
        raise InputError(SPENT)
    spend_link(link)
    user.save()
    user.api_tokens.all().delete()


@transaction.atomic
def accept_invitation(*, link: Link, user: User) -> Member:
    """`user` may be a new, unsaved account. Someone who was removed gets their earlier work back."""
    assert link.project_id is not None
    lock_project(link.project_id)
    if user.pk is None:
        user.save()
    members = Member.with_incomplete.filter(project_id=link.project_id)
    member = members.filter(user=user).first()
    if member and not member.removed_at:
        raise InputError("You are in this project already. The link still works for someone else.")
    spend_link(link)
    if link.place_id:
        if member:
            raise InputError(f"You were in this project as {member.name}. Ask for an ordinary invitation.")
        if (member := members.filter(pk=link.place_id, user=None).first()) is None:
            raise InputError("Someone else has taken this place. Ask for a new invitation.")
        member.user = user
    elif member is None:
        member = Member(project_id=link.project_id, user=user, name=free_name(link.project_id, user))
    member.role, member.removed_at = link.role, None
    member.save()
    place = f" The account {user.username} took this member's place." if link.place_id else ""
    record(member, "member_joined", f"Joined as {link.role}.{place}")
    return member


def free_name(project_id: int, user: User) -> str:
    """An imported or restored member of the same name may be someone else."""
    name = user.username
    while Member.with_incomplete.filter(project_id=project_id, name__iexact=name).exists():
        name += "+"
    return name
