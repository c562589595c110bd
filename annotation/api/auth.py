"""Who is calling: a script with a token, or a page with its session."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.security import HttpBearer, SessionAuth

from annotation.accounts.throttling import admit_token


class Token(HttpBearer):
    def __call__(self, request: HttpRequest) -> User | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        return self.authenticate(request, secret.strip()) if scheme.lower() in ("bearer", "token") else None

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := admit_token(token, request.META["REMOTE_ADDR"]):
            request.user = user
        return user


class Session(SessionAuth):
    def __call__(self, request: HttpRequest) -> object:
        # Without a session the answer is 401, not a complaint about a missing CSRF token.
        return super().__call__(request) if request.user.is_authenticated else None
