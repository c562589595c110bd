"""API tokens."""

from django.contrib.auth.models import User

from annotation.accounts.secrets import digest, new_secret
from annotation.models import ApiToken


def create_token(*, user: User, name: str) -> tuple[ApiToken, str]:
    secret = new_secret()
    return ApiToken.objects.create(user=user, name=name, digest=digest(secret)), secret


def user_with_token(secret: str) -> User | None:
    return User.objects.filter(api_tokens__digest=digest(secret), is_active=True).first()
