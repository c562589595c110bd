"""Django's accounts, read by plain SQL for each request: the ORM's query is a fifth of a save."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User

from annotation.sql import find

BACKEND = "annotation.accounts.backend.Accounts"


class Accounts(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return find(User, "id = %s AND is_active", user_id)
