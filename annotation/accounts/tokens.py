"""API tokens."""

from django.contrib.auth.models import User

from annotation.accounts.secrets import digest, new_secret
from annotation.models import ApiToken
from annotation.sql import find


def create_token(*, user: User, name: str) -> tuple[ApiToken, str]:
    secret = new_secret()
    return ApiToken.objects.create(user=user, name=name, digest=digest(secret)), secret


def user_with_token(secret: str) -> User | None:
    owner = "SELECT user_id FROM annotation_apitoken WHERE digest = %s"
    return find(User, f"is_active AND id = ({owner})", digest(secret))
