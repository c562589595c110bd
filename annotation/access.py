"""The one permission check, for pages and API alike."""

from enum import Enum

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from annotation.models import Member, Role, Round
from annotation.sql import find

_RESEARCHERS = frozenset({Role.OWNER, Role.RESEARCHER})


class Can(Enum):
    """What a request needs: its wording in a refusal, and the roles that have it."""

    ENTER = ("open this project", frozenset(Role))
    CODE = ("code units", _RESEARCHERS | {Role.CODER})
    MODEL = ("work with runs and scores", _RESEARCHERS | {Role.MODELLER})
    RESEARCH = ("manage this study", _RESEARCHERS)
    # Codings, gold labels or predictions of single units. Also refused while the member codes blind.
    SEE_ANSWERS = ("see answers", _RESEARCHERS)
    OWN = ("do what only an owner may", frozenset({Role.OWNER}))

    def __init__(self, wording: str, roles: frozenset[Role]) -> None:
        self.wording = wording
        self.roles = roles

    def allows(self, member: Member) -> bool:
        return member.role in self.roles


def user_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def memberships(user: User) -> QuerySet[Member]:
    return Member.with_incomplete.filter(user=user, removed_at=None).select_related("project")


def enter(request: HttpRequest, project_id: int, can: Can, *, even_archived: bool = False) -> Member:
    """The caller as a member of the project. An outsider gets 404, and the wrong role 403."""
    belongs = "user_id = %s AND project_id = %s AND removed_at IS NULL"
    user = user_of(request)
    if project_id >= 2**63 or not (member := find(Member, belongs, user.pk, project_id, along="project")):
        raise Http404
    require(member, can)
    if member.project.archived_at and request.method not in ("GET", "HEAD") and not even_archived:
        raise PermissionDenied("This project is archived. An owner can reopen it in its settings.")
    return member


def require(member: Member, can: Can) -> None:
    if not can.allows(member):
        raise PermissionDenied(f"As a {member.role} you cannot {can.wording}.")
    if can is Can.SEE_ANSWERS:
        refuse_if_blind(member)


def roles_managed_by(member: Member) -> list[Role]:
    """Researchers manage coders and modellers. Owners manage everyone."""
    if not Can.RESEARCH.allows(member):
        return []
    return [Role.CODER, Role.MODELLER, *([Role.RESEARCHER, Role.OWNER] if Can.OWN.allows(member) else [])]


def may_reset(maker: User, account: User) -> bool:
    """A reset link opens the whole account, so its maker must manage it in every project that it is in."""
    if maker.is_superuser or account.is_superuser:
        return maker.is_superuser
    managed = {(own.project_id, role) for own in memberships(maker) for role in roles_managed_by(own)}
    return all((theirs.project_id, theirs.role) in managed for theirs in memberships(account))


def blind_rounds(member: Member) -> QuerySet[Round]:
    """The rounds in which the member's own answers are not yet final."""
    return Round.objects.filter(
        closed_at=None, coders__member=member, coders__is_reference=False, coders__finished_at=None
    )


def refuse_if_blind(member: Member, round_: Round | None = None) -> None:
    """With a round, refuse only its own blind coders: its live figures would give answers away."""
    rounds = blind_rounds(member)
    if blind := (rounds.filter(pk=round_.pk) if round_ else rounds).first():
        raise PermissionDenied(
            f"You are coding “{blind.name}” blind. This opens once you hand in your work or the round closes."
        )
