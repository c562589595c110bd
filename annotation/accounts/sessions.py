"""Django's sessions in the database, read by plain SQL: the ORM's query is a tenth of a save."""

from typing import Any

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from annotation.sql import find


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        stored = find(Session, "session_key = %s", self.session_key)
        if stored and stored.expire_date > timezone.now():
            return self.decode(stored.session_data)
        return super().load()
