"""One-time links, which stand in for a mail server."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from annotation.accounts.secrets import digest, new_secret
from annotation.models import Link
from assay.errors import InputError

LIFETIMES = {
    Link.Kind.SETUP: timedelta(days=1),
    Link.Kind.INVITATION: timedelta(days=14),
    Link.Kind.RESET: timedelta(days=1),
}
SPENT = "This link has been used or has expired. Ask for a new one."


def create_link(kind: Link.Kind, **fields: object) -> tuple[Link, str]:
    """The stored link, and its path on this site."""
    secret = new_secret()
    expires_at = timezone.now() + LIFETIMES[kind]
    link = Link.objects.create(kind=kind, digest=digest(secret), expires_at=expires_at, **fields)
    return link, reverse(kind.value, args=[secret])


def setup_link() -> str | None:
    """A link that creates the first account, while there is none."""
    return None if User.objects.exists() else create_link(Link.Kind.SETUP)[1]


def reset_link(user: User, *, created_by: User | None = None) -> str:
    Link.objects.filter(kind=Link.Kind.RESET, user=user).delete()
    return create_link(Link.Kind.RESET, user=user, created_by=created_by)[1]


def live_links(kind: Link.Kind) -> QuerySet[Link]:
    return Link.objects.filter(kind=kind, used_at=None, expires_at__gt=timezone.now())


def find_link(kind: Link.Kind, secret: str) -> Link | None:
    if kind == Link.Kind.SETUP and User.objects.exists():
        return None
    return live_links(kind).filter(digest=digest(secret)).first()


def spend_link(link: Link) -> None:
    """Call this in the transaction that does the link's work: of two at once, only one gets through."""
    if not live_links(Link.Kind(link.kind)).filter(pk=link.pk).update(used_at=timezone.now()):
        raise InputError(SPENT)
